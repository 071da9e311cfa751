import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { BotProcessReading, Seat } from "../../../shared/load/contract.ts";
import { type Body, type BodyListener, type Fleet, Rate, THIS_MACHINE, unhurried } from "../fleet.ts";
import type { Game } from "../game.ts";
import type { Generator } from "../generator.ts";
import type { Recorder } from "../recorder.ts";
import { BotProcess, type Program } from "./bot-process.ts";
import { botProgram } from "./program.ts";

interface BotSettings {
  game: Game | undefined;
  transport: Seat["transport"];
  recorder: Recorder;
  generator: Generator;
}

/** With this many in each, another process starts, if a core is free for it. A peer steps a whole world. */
const BOTS_PER_PROCESS = 200;
const PEERS_PER_PROCESS = 8;
/** Between two bots of a process, since a handshake costs both ends far more than a tick does. */
const START_GAP_MS = 8;

/** One process, and its bots by their numbers. */
interface Squad {
  process: BotProcess;
  listeners: Map<number, BodyListener>;
  turn: Promise<unknown>;
  poll(): Promise<void>;
}

export class BotFleet implements Fleet {
  private readonly squads = new Set<Squad>();

  static async open(settings: BotSettings): Promise<BotFleet> {
    return new BotFleet(settings, await botProgram(settings.game, settings.transport));
  }

  private constructor(
    private readonly settings: BotSettings,
    private readonly program: Program,
  ) {}

  async start(seat: Seat, listener: BodyListener): Promise<Body | null> {
    const squad = this.emptiest();
    const { process, listeners } = squad;
    const bot = listener.index;
    listeners.set(bot, listener);
    const started = squad.turn.then(async () => {
      if (listener.hasLeft) return false;
      await process.ask({ type: "start", bot, seat });
      return true;
    });
    squad.turn = started.then((isStarted) => (isStarted ? sleep(START_GAP_MS) : undefined)).catch(() => {});
    try {
      if (!(await started)) return null;
    } finally {
      if (listener.hasLeft) listeners.delete(bot);
    }
    return {
      machine: THIS_MACHINE,
      act: (action) => process.ask({ type: "act", bot, action }),
      stop() {
        listeners.delete(bot);
        process.ask({ type: "stop", bot }).catch(() => {});
      },
    };
  }

  async poll(): Promise<void> {
    await Promise.all(Array.from(this.squads, (squad) => squad.poll()));
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.squads, (squad) => squad.process.stop()));
  }

  private emptiest(): Squad {
    const [emptiest] = [...this.squads].sort((a, b) => a.listeners.size - b.listeners.size);
    const share = this.settings.game ? PEERS_PER_PROCESS : BOTS_PER_PROCESS;
    const hasFreeCore = this.squads.size < availableParallelism();
    return emptiest && (emptiest.listeners.size < share || !hasFreeCore) ? emptiest : this.addSquad();
  }

  private addSquad(): Squad {
    const { recorder, generator } = this.settings;
    const process = new BotProcess(this.program);
    const listeners = new Map<number, BodyListener>();
    const cpu = new Rate();
    const poll = unhurried(async () => {
      const { bots, lagMs, cpuSeconds, memoryBytes } = await process.ask<BotProcessReading>({ type: "read" });
      for (const [bot, reading] of bots) listeners.get(bot)?.hear(reading);
      generator.noteBotProcess(lagMs, cpu.of(100 * cpuSeconds) ?? 0);
      if (bots.length > 0) recorder.sample("memory_mb", [memoryBytes / 1e6 / bots.length], "bot");
    });
    const squad = { process, listeners, turn: Promise.resolve(), poll };
    this.squads.add(squad);
    void process.ended.then((reason) => {
      this.squads.delete(squad);
      for (const listener of listeners.values()) listener.die(reason);
    });
    return squad;
  }
}
