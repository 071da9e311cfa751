import { SkeinError } from "../errors.ts";

/** After this long on one event, a rerun counts as hung. */
export const HUNG_SECONDS = 60;

interface Timers<Timer> {
  setInterval(action: () => void, milliseconds: number): Timer;
  clearInterval(timer: NoInfer<Timer>): void;
}

/** Settles as `rerun` does, but rejects once the pulse that it is handed has stood still for `seconds`. */
export function unlessHung<Result, Timer>(
  timers: Timers<Timer>,
  seconds: number,
  rerun: (pulse: Int32Array) => Promise<Result>,
): Promise<Result> {
  const pulse = new Int32Array(new SharedArrayBuffer(4));
  let last = 0;
  let stillFor = 0;
  let timer: Timer;
  return new Promise<Result>((resolve, reject) => {
    timer = timers.setInterval(() => {
      const now = Atomics.load(pulse, 0);
      stillFor = now === last ? stillFor + 1 : 0;
      last = now;
      if (stillFor < seconds) return;
      const problem = `The rerun hung: one event took over ${seconds} s.`;
      const fix = "Check that this is the code that was captured, or capture it again.";
      reject(new SkeinError("worker-timeout", problem, fix));
    }, 1000);
    rerun(pulse).then(resolve, reject);
  }).finally(() => timers.clearInterval(timer));
}
