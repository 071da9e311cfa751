import { checkInteger, checkRange } from "../../shared/errors.ts";
import type { ReplayStatus } from "../../shared/simulation/contract.ts";
import { MAX_REPLAY_BYTES } from "../../shared/simulation/replay-file.ts";
import { openFeed } from "../entity-feed.ts";
import { type FileSource, type LoadOptions, readFile } from "../read-file.ts";
import type { Runtime } from "../runtime.ts";
import { type FeedEvents, type ModulePlace, SimulationFeed } from "./simulation-feed.ts";

const SLOWEST = 0.05;
const FASTEST = 100;

/** What a replay tells of. */
export interface ReplayEvents extends FeedEvents<ReplayStatus> {
  status: Readonly<ReplayStatus>;
}

/** Plays a replay file with the module that recorded it, and draws it. */
export function openReplay<State = unknown>(
  runtime: Runtime,
  source: FileSource,
  options: ModulePlace & LoadOptions,
): Promise<Replay<State>> {
  return openFeed(
    runtime,
    () => new Replay<State>(runtime),
    (replay) => replay.open(source, options ?? {}),
  );
}

/** A replay that is being played. Its `steps` count from the start of the file. */
export class Replay<State = unknown> extends SimulationFeed<ReplayStatus, ReplayEvents, State> {
  /** From 0.05 to 100 times real time. */
  async setSpeed(speed: number): Promise<void> {
    await this.line.call("setSpeed", [checkRange("The speed", speed, SLOWEST, FASTEST)]);
  }

  /** Goes to a step, or to the end if that is sooner. The checks on the way are counted. */
  async seek(step: number): Promise<void> {
    await this.line.call("seek", [checkInteger("seek's step", step, 0, Number.MAX_SAFE_INTEGER)]);
  }

  /** @internal */
  async open(source: FileSource, options: ModulePlace & LoadOptions): Promise<void> {
    const { bytes } = await readFile(source, { noun: "replay", maxBytes: MAX_REPLAY_BYTES }, options);
    await this.startModule(options);
    const settings = {
      mode: "replay",
      bytes,
      board: this.board,
      selfCheck: options.selfCheck ?? false,
    } as const;
    await this.line.call("open", [settings], [bytes.buffer]);
  }
}
