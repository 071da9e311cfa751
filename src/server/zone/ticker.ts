/** After a longer stall the time owed is dropped, so that the world does not run at speed to catch up. */
const MAX_TICKS_OWED = 5;

/** Calls `tick` on a fixed schedule, so that late timers do not add up. Returns a function that stops it. */
export function startTicker(periodMs: number, tick: () => void): () => void {
  let due = performance.now() + periodMs;
  let timer = setTimeout(run, periodMs);

  function run(): void {
    const now = performance.now();
    due = Math.max(due, now - MAX_TICKS_OWED * periodMs) + periodMs;
    timer = setTimeout(run, Math.max(0, due - now));
    tick();
  }

  return () => clearTimeout(timer);
}

/** Runs `action` now, and again `pauseMs` after each run has ended. Returns a function that stops it. */
export function repeat(pauseMs: number, action: (stopped: AbortSignal) => Promise<void>): () => void {
  const stopping = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  async function run(): Promise<void> {
    await action(stopping.signal);
    if (!stopping.signal.aborted) timer = setTimeout(run, pauseMs);
  }
  void run();
  return () => {
    stopping.abort();
    clearTimeout(timer);
  };
}
