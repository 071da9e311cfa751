import { checkInteger, SkeinError } from "../../shared/errors.ts";
import type {
  RelayLinkStats,
  RelayNetApi,
  RelayNetNotice,
  SeatClaim,
} from "../../shared/lockstep/messages.ts";
import type { LinkSettings, Transport } from "../../shared/net-contract.ts";
import {
  type Mismatch,
  SimulationBoard,
  type SimulationNotice,
  type SimulationStatus,
} from "../../shared/simulation/contract.ts";
import { MAX_NAME_LENGTH } from "../../shared/simulation/module.ts";
import { MAX_SEED } from "../../shared/simulation/random.ts";
import { describeDifference, inputText, MAX_INPUTS_PER_SECOND } from "../../shared/simulation/terms.ts";
import { TokenBucket } from "../../shared/token-bucket.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { openFeed } from "../entity-feed.ts";
import { type LinkOptions, linkSettings } from "../net/link-settings.ts";
import type { Runtime } from "../runtime.ts";
import type { WorkerHandle } from "../workers/start-worker.ts";
import { type FeedEvents, type ModulePlace, SimulationFeed } from "./simulation-feed.ts";

/** For `openSimulation`. */
export interface SimulationOptions extends ModulePlace, LinkOptions {
  /** A relay's address, or its shard list: `/relay/shards` under `skein dev`. Without one, it is played alone. */
  relay?: string | URL;
  /** Peers of one module that give the same name play together. Default `main`. */
  room?: string;
  /** For a game that is played alone. Default: a random one. A relay picks its own. */
  seed?: number;
  /** Records from the first step. Default false. */
  record?: boolean;
  /** Starts Skein's net worker, where a bundler does not find it. */
  netWorker?: () => Worker;
}

/** What a game tells its page of. */
export interface SimulationEvents extends FeedEvents<SimulationStatus> {
  /** A peer, perhaps this one, was out of step and has been repaired. */
  mismatch: Mismatch;
}

/** How late a game's inputs take effect. */
export interface SimulationStats {
  /** Null unless it has a live link to a relay. */
  transport: Transport | null;
  /** From `send` until the step that took it, for the last input. */
  inputDelayMs: number;
  /** The part of that which rides out the link's jitter. It adapts. */
  bufferMs: number;
  /** Steps that have arrived and have not been played. */
  stepsBehind: number;
}

const createNetWorker = () =>
  new Worker(new URL("../../workers/net/relay.ts", import.meta.url), { type: "module", name: "net" });

/** Runs a simulation module and draws it. With a relay, it resolves before it has joined: await `whenPlaying`. */
export function openSimulation<State = unknown, Data = unknown>(
  runtime: Runtime,
  options: SimulationOptions,
): Promise<Simulation<State, Data>> {
  return openFeed(
    runtime,
    () => new Simulation<State, Data>(runtime),
    (simulation) => simulation.open(options ?? {}),
  );
}

/** A game that is being played, alone or in lockstep. The page changes it only through `send`. */
export class Simulation<State = unknown, Data = unknown> extends SimulationFeed<
  SimulationStatus,
  SimulationEvents,
  State
> {
  /** @internal For `skein load`. A game that is played alone has none. */
  linkStats: (() => Promise<RelayLinkStats>) | undefined;
  private readonly allowance = new TokenBucket(MAX_INPUTS_PER_SECOND);
  private transport: Transport | null = null;
  private refusal: SkeinError | undefined;
  private net: Promise<WorkerHandle<RelayNetApi, RelayNetNotice>> | undefined;
  /** The simulation's end of the newest channel to the net worker. */
  private port: MessagePort | undefined;
  /** With this, a worker that replaces a dead one is the same player. */
  private seat: SeatClaim | undefined;

  /** Gives every peer's module this JSON value, at the same step. False, and nothing is sent, unless it is in a game. */
  send(data: Data): boolean {
    const text = inputText(data);
    if (["connecting", "joining", "refused", "closed"].includes(this.status.state)) return false;
    if (!this.allowance.take(performance.now())) {
      const problem = `send: that is over ${MAX_INPUTS_PER_SECOND} inputs a second.`;
      throw new SkeinError("message-limit", problem, "Send fewer, or put several in one.");
    }
    this.line.tell("send", [text]);
    return true;
  }

  stats(): SimulationStats {
    const read = (word: number) => Atomics.load(this.board, word);
    return {
      transport: this.transport,
      inputDelayMs: read(SimulationBoard.inputDelayMs),
      bufferMs: read(SimulationBoard.bufferMs),
      stepsBehind: read(SimulationBoard.stepsBehind),
    };
  }

  /** Resolves when it has a game. Rejects if the relay refuses it for good, or it is closed first. */
  whenPlaying(): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = ({ state }: Readonly<SimulationStatus>) => {
        if (state === "connecting" || state === "joining") return;
        stop();
        if (state !== "refused" && state !== "closed") resolve();
        else
          reject(
            this.refusal ??
              new SkeinError("disposed", "The simulation was closed before it played.", "Open a new one."),
          );
      };
      const stop = this.on("status", check);
      check(this.status);
    });
  }

  /** From now on. It does nothing while a recording runs. */
  startRecording(): Promise<void> {
    return this.line.call("startRecording", []);
  }

  /** The bytes of a replay file. */
  stopRecording(): Promise<Uint8Array<ArrayBuffer>> {
    return this.line.call("stopRecording", []) as Promise<Uint8Array<ArrayBuffer>>;
  }

  /** @internal */
  async open(options: SimulationOptions): Promise<void> {
    const { relay, room = "main", record = false, selfCheck = false } = options;
    const common = { board: this.board, selfCheck, record };
    this.whenDisposed(() => this.status && this.setStatus({ ...this.status, state: "closed" }));
    if (relay === undefined) {
      const seed = checkInteger("seed", options.seed ?? Math.floor(Math.random() * MAX_SEED), 0, MAX_SEED);
      await this.startModule(options);
      return this.line.call("open", [{ mode: "solo", seed, ...common }]);
    }

    if (typeof room !== "string" || room.length > MAX_NAME_LENGTH)
      throw new SkeinError(
        "bad-argument",
        "The room's name is too long, or is not text.",
        `Give up to ${MAX_NAME_LENGTH} characters.`,
      );
    const link = linkSettings("relay", relay, options);
    const create = options.netWorker ?? createNetWorker;
    const join = (port: MessagePort, record: boolean) =>
      this.line.call("open", [{ mode: "relay", room, port, seat: this.seat, ...common, record }], [port]);
    const rejoin = () => {
      const { isRecording = record } = this.status ?? {};
      // It fails only if a worker ends again, which is reported by itself.
      this.wire(link, create, (port) => join(port, isRecording)).catch(() => {});
      this.setDebug(this.debug);
      this.setStatus({ ...this.status, state: "connecting" });
    };
    this.whenDisposed(() => {
      this.port?.close();
      this.runtime.withdraw(this);
    });
    await this.startModule(options, rejoin);
    await this.wire(link, create, (port) => join(port, record));
  }

  /** @internal */
  protected override hear(notice: SimulationNotice): void {
    if (notice.type === "error" && this.isFinal(notice.error.skein?.code))
      this.refusal = unpackError(notice.error) as SkeinError;
    if (notice.type === "mismatch") this.tellOf(notice.mismatch);
    else if (notice.type === "seat") this.seat = notice.seat;
    else super.hear(notice);
  }

  private tellOf(mismatch: Mismatch): void {
    if (this.hasListeners("mismatch")) this.emit("mismatch", mismatch);
    else if (mismatch.player === this.status.player) {
      const problem = `This peer went out of step ${describeDifference(mismatch)}, and has been repaired.`;
      this.runtime.report(
        new SkeinError("out-of-step", problem, "Look for the cause with the selfCheck option."),
      );
    }
  }

  private isFinal(code: string | undefined): boolean {
    return code === "wrong-simulation" || code === "unknown-version" || code === "zone-full";
  }

  /** Joins the two workers by a new channel: at first, and when either has been replaced. */
  private async wire(
    link: LinkSettings,
    create: () => Worker,
    give: (port: MessagePort) => Promise<void>,
  ): Promise<void> {
    const { runtime } = this;
    const { port1, port2 } = new MessageChannel();
    const former = this.port;
    this.port = port1;
    // The link comes last, since a relay soon shows out a peer that says nothing.
    // The former port may still be waiting for a worker to start, and a closed one cannot be sent.
    await give(port1).finally(() => former?.close());
    this.net ??= this.startOther<RelayNetApi, RelayNetNotice>({
      name: "net",
      create,
      onNotice: ({ status, error }) => {
        this.transport = status.transport;
        if (error) runtime.report(unpackError(error) as SkeinError, this);
        else runtime.withdraw(this);
      },
      onRestart: () => {
        this.transport = null;
        this.wire(link, create, (port) => this.line.call("relink", [port], [port])).catch(() => {});
      },
    });
    const net = await this.net;
    if (this.port === port1) await net.call("open", [link, port2], [port2]);
    this.linkStats = () => net.call("stats", []);
  }
}
