import type { Clock } from "../shared/clock.ts";
import type { WorkerContext } from "./serve.ts";

export type Meter = Pick<WorkerContext<never>, "now" | "countBusySince">;

export const UNMETERED: Meter = { now: () => performance.now(), countBusySince() {} };

/** A core's clock in a worker, in a page or in Node. What its timers run counts as the thread's busy time. */
export function hostClock(meter: Meter = UNMETERED): Clock {
  return {
    now: meter.now,
    timeOrigin: meter === UNMETERED ? performance.timeOrigin : undefined,
    after(milliseconds, action) {
      const run = metered(meter, action);
      if (milliseconds <= 0) return soon(run);
      // Timers cut off fractions, and would fire early.
      const timer = setTimeout(run, Math.ceil(milliseconds));
      return () => clearTimeout(timer);
    },
  };
}

export function metered<Value>(meter: Meter, action: (value: Value) => void): (value?: Value) => void {
  return (value) => {
    const start = meter.now();
    action(value as Value);
    meter.countBusySince(start);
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
