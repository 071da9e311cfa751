import { captured } from "../../shared/capture/tap.ts";
import type { WorkerContext } from "../serve.ts";
import type { NavCore } from "./core/nav-core.ts";
import type { SharedMemoryHost } from "./core/shared-memory-host.ts";

const POLL_MS = 4;

/** Gives the core a turn whenever it is due one, or a request arrives. Returns a function that asks for one. */
export function runTurns(
  core: NavCore,
  { requests, replies }: SharedMemoryHost,
  context: Pick<WorkerContext<unknown>, "after" | "arrival">,
): () => void {
  let cancelTurn = () => {};
  let isHurried = false;
  let isListening = false;
  const onWoken = context.arrival("request", () => {
    isListening = false;
    hurry();
  });

  /** Not at once, so that the page's calls get in between turns. */
  function hurry(): void {
    if (isHurried) return;
    isHurried = true;
    cancelTurn();
    context.after(0, turn);
  }

  function turn(): void {
    isHurried = false;
    const wait = core.turn();
    if (replies.backlog > 0) replies.wake();
    if (wait === 0) hurry();
    else sleep(wait);
  }

  function sleep(milliseconds: number): void {
    isListening ||= captured(requests.whenWoken()?.then(() => onWoken()) !== undefined);
    const wait = isListening ? milliseconds : Math.min(milliseconds, POLL_MS);
    if (Number.isFinite(wait)) cancelTurn = context.after(wait, turn);
  }

  hurry();
  return hurry;
}
