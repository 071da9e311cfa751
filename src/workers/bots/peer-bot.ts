import type { Reading, Seat } from "../../shared/load/contract.ts";
import { needsZone } from "../../shared/load/controls.ts";
import { Logbook } from "../../shared/load/logbook.ts";
import type { LinkEvent, LinkOrder } from "../../shared/lockstep/messages.ts";
import type { PhysicsEngine } from "../../shared/physics/engine.ts";
import type { PhysicsPort } from "../../shared/physics/remote/messages.ts";
import {
  type SimulationApi,
  SimulationBoard,
  type SimulationNotice,
  type SimulationStatus,
} from "../../shared/simulation/contract.ts";
import type { SimulationModule } from "../../shared/simulation/module.ts";
import { inputText } from "../../shared/simulation/terms.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { hostClock } from "../host-clock.ts";
import { RelayClient } from "../net/core/relay-client.ts";
import { simulationServer } from "../physics/core/game/simulation-server.ts";
import { type Bot, botHost, linkOf, now } from "./bot.ts";

export interface Game {
  module: SimulationModule;
  engine: PhysicsEngine;
}

/** A lockstep peer, which plays the whole game as a page's worker does. */
export class PeerBot implements Bot {
  readonly move = needsZone;
  readonly position = () => null;
  private readonly log = new Logbook(now());
  private readonly board = new Int32Array(new SharedArrayBuffer(4 * SimulationBoard.length));
  private readonly simulation: SimulationApi;
  private readonly client: RelayClient;
  private status: SimulationStatus | undefined;

  constructor({ module, engine }: Game, seat: Seat) {
    const { log } = this;
    const { after } = hostClock();
    const thenNote = (action: () => void) => () => {
      action();
      this.noteStep();
    };
    this.simulation = simulationServer(module, engine, {
      clock: { now, after: (milliseconds, action) => after(milliseconds, thenNote(action)) },
      notify: (notice) => this.hear(notice),
      adopt: (port) => port,
    });

    // The two cores share this thread, so their port is a pair of calls, put off so that neither is re-entered.
    let deliver: (event: { data: LinkEvent }) => void;
    const port: PhysicsPort = {
      postMessage: (order: LinkOrder) => queueMicrotask(() => this.client.obey(order)),
      addEventListener(_: string, listener: typeof deliver) {
        deliver = listener;
      },
      removeEventListener() {},
    };
    this.simulation.open({
      mode: "relay",
      room: seat.room,
      port,
      board: this.board,
      record: false,
      selfCheck: false,
    });
    this.client = new RelayClient(
      botHost(() => {}),
      linkOf("relay", seat),
      {
        deliver: (data) => queueMicrotask(thenNote(() => deliver({ data }))),
        notify({ status, error }) {
          if (error) log.error(unpackError(error).message);
          log.noteLink(status);
        },
      },
    );
  }

  read(): Reading {
    const { log } = this;
    if (log.hasJoined) {
      log.noteWait(now());
      log.noteRelay(0, this.client.stats(), now());
      log.noteGame(0, this.status!, this.board[SimulationBoard.inputDelayMs]!);
    }
    return log.take();
  }

  send(data: unknown): void {
    this.simulation.send(inputText(data));
  }

  takeMessages(): unknown[] {
    return this.log.takeMessages();
  }

  close(): void {
    this.simulation.close();
  }

  private noteStep(): void {
    const { log, board } = this;
    if (log.hasJoined) log.noteStep(now(), board[SimulationBoard.step]!, board[SimulationBoard.stepsBehind]!);
  }

  private hear(notice: SimulationNotice): void {
    const { log } = this;
    if (notice.type === "error") log.error(unpackError(notice.error).message);
    else if (notice.type === "news") queueMicrotask(() => this.keepNews());
    else if (notice.type === "status") {
      this.status = notice.status as SimulationStatus;
      if (this.status.state === "playing") log.join(now());
      else if (this.status.state === "refused") log.fail();
    }
  }

  private keepNews(): void {
    for (const text of this.simulation.takeNews().messages) this.log.keepMessage(JSON.parse(text));
  }
}
