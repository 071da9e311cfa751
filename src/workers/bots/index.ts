// The bots' process of `skein load`. It runs in Deno, which has WebTransport, or else in Node.

import { messageOf } from "../../shared/errors.ts";
import type { BotAnswer, BotOrder, BotProcessReading } from "../../shared/load/contract.ts";
import { perform } from "../../shared/load/controls.ts";
import { type Bot, now } from "./bot.ts";
import { type Game, PeerBot } from "./peer-bot.ts";
import { ZoneBot } from "./zone-bot.ts";

/** The part of it that Node and Deno share. */
declare const process: {
  stdout: { write(text: string): void };
  cpuUsage(): { user: number; system: number };
  memoryUsage(): { rss: number };
  on(signal: "SIGINT", listener: () => void): void;
  exit(code: number): never;
};

const LAG_CHECK_MS = 20;
/** Lets the goodbyes leave, so that the server need not wait out each bot's silence. */
const GOODBYE_MS = 100;

/** Follows orders until their stream ends, as it does however the command ends. With a game, bots are its peers. */
export async function serveBots(lines: AsyncIterable<string>, game?: Game): Promise<void> {
  const bots = new Map<number, Bot>();
  const lagMs = watchLag();

  function obey(order: BotOrder): unknown {
    if (order.type === "read") {
      const { user, system } = process.cpuUsage();
      return {
        bots: Array.from(bots, ([number, bot]) => [number, bot.read()]),
        lagMs: lagMs.splice(0),
        cpuSeconds: (user + system) / 1e6,
        memoryBytes: process.memoryUsage().rss,
      } satisfies BotProcessReading;
    }
    if (order.type === "act") return perform(bots.get(order.bot)!, order.action);
    if (order.type === "start") {
      bots.set(order.bot, game ? new PeerBot(game, order.seat) : new ZoneBot(order.bot, order.seat));
    } else {
      bots.get(order.bot)?.close();
      bots.delete(order.bot);
    }
    return undefined;
  }

  // Deno rejects promises of its own when a connection breaks. One bot must not end the others.
  globalThis.addEventListener?.("unhandledrejection", (event) => event.preventDefault());
  // Ctrl-C reaches this process too, and the command still wants a last reading.
  process.on("SIGINT", () => {});

  for await (const line of lines) {
    const order: BotOrder & { id: number } = JSON.parse(line);
    const answer: BotAnswer = { id: order.id };
    try {
      answer.value = obey(order);
    } catch (error) {
      answer.error = messageOf(error);
    }
    process.stdout.write(`${JSON.stringify(answer)}\n`);
  }
  for (const bot of bots.values()) bot.close();
  setTimeout(() => process.exit(0), GOODBYE_MS);
}

/** The list fills with how late each check ran, and with what the checks that a stall swallowed would have seen. */
function watchLag(): number[] {
  const lagMs: number[] = [];
  let dueAt = now();
  const check = () => {
    const late = Math.max(0, Math.round(now() - dueAt));
    for (let waited = late; waited >= 0; waited -= LAG_CHECK_MS) lagMs.push(waited);
    dueAt = now() + LAG_CHECK_MS;
    setTimeout(check, LAG_CHECK_MS);
  };
  check();
  return lagMs;
}
