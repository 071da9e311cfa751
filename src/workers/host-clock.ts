import type { Clock } from "../shared/clock.ts";

/** The real clock and timers of a worker, a page or Node. */
export function hostClock(): Clock {
  return {
    now: () => performance.now(),
    timeOrigin: performance.timeOrigin,
    after(milliseconds, action) {
      if (milliseconds <= 0) return soon(action);
      // Timers cut off fractions, and would fire early.
      const timer = setTimeout(action, Math.ceil(milliseconds));
      return () => clearTimeout(timer);
    },
  };
}

/** Node's own. A message channel there would keep the process alive. */
const { setImmediate } = globalThis as { setImmediate?: (action: () => void) => void };
const waiting: (() => void)[] = [];
let channel: MessageChannel | undefined;

/** A browser's timers wait at least 4 ms, which a loop that is behind cannot spare. */
function soon(action: () => void): () => void {
  let isCancelled = false;
  const run = () => isCancelled || action();
  if (setImmediate !== undefined) setImmediate(run);
  else {
    channel ??= new MessageChannel();
    channel.port1.onmessage ??= () => waiting.shift()!();
    waiting.push(run);
    channel.port2.postMessage(null);
  }
  return () => {
    isCancelled = true;
  };
}
