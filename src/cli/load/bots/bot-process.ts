import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { awaitEnd, keepStderr } from "../../../server/children.ts";
import type { BotAnswer, BotOrder } from "../../../shared/load/contract.ts";
import { Calls } from "../calls.ts";

const KEPT_STDERR_CHARACTERS = 300;
const STOP_MS = 1500;

export interface Program {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** One process of bots. It ends by itself when its standard input closes, so it never outlives the command. */
export class BotProcess {
  /** Resolves with the reason. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly calls = new Calls();

  constructor({ command, args, env }: Program) {
    // Not detached: Linux shares the CPU out by session, and the bots must not outweigh a server beside them.
    this.child = spawn(command, args, { env: { ...process.env, ...env }, windowsHide: true });
    const stderr = keepStderr(this.child, KEPT_STDERR_CHARACTERS);
    this.child.stdin.on("error", () => {});
    createInterface({ input: this.child.stdout }).on("line", (line) => {
      // A simulation module may log.
      if (!line.startsWith('{"id":')) return;
      const { id, value, error }: BotAnswer = JSON.parse(line);
      this.calls.settle(id, value, error);
    });
    this.ended = new Promise<string>((resolve) => {
      this.child.on("error", (error) => resolve(error.message));
      this.child.on("close", (code, signal) => resolve(signal ?? (stderr() || `exit code ${code}`)));
    }).then((cause) => `The bots' process ended (${cause}).`);
    void this.ended.then((reason) => this.calls.end(reason));
  }

  ask<Value>(order: BotOrder): Promise<Value> {
    return this.calls.make((id) => this.child.stdin.write(`${JSON.stringify({ id, ...order })}\n`));
  }

  async stop(): Promise<void> {
    this.child.stdin.end();
    await awaitEnd(this.child, this.ended, STOP_MS);
  }
}
