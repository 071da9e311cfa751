import type { WorkerContext } from "../serve.ts";
import type { NavCore } from "./core/nav-core.ts";
import type { SharedMemoryHost } from "./core/shared-memory-host.ts";

const POLL_MS = 4;

/** Gives the core a turn whenever it is due one, or a request arrives. Returns a function that asks for one. */
export function runTurns(
  core: NavCore,
  { requests, replies }: SharedMemoryHost,
  { now, countBusySince }: Pick<WorkerContext<unknown>, "now" | "countBusySince">,
): () => void {
  let timer: number | undefined;
  let isHurried = false;
  let isListening = false;
  // A message lets the page's calls in between turns, without the 4 ms that a timer would cost.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = turn;

  function hurry(): void {
    if (!isHurried) port2.postMessage(null);
    isHurried = true;
  }

  function turn(): void {
    const start = now();
    isHurried = false;
    clearTimeout(timer);
    const wait = core.turn();
    if (replies.backlog > 0) replies.wake();
    countBusySince(start);
    if (wait === 0) hurry();
    else sleep(wait);
  }

  function sleep(milliseconds: number): void {
    if (!isListening) {
      const woken = requests.whenWoken()?.then(() => {
        isListening = false;
        hurry();
      });
      isListening = woken !== undefined;
    }
    const wait = isListening ? milliseconds : Math.min(milliseconds, POLL_MS);
    if (Number.isFinite(wait)) timer = setTimeout(hurry, Math.ceil(wait));
  }

  hurry();
  return hurry;
}
