const SLICE_MS = 4;

/** Cuts long work on the main thread into short tasks, and ends it once `signal` has aborted. */
export class Pacer {
  private sliceEnd = performance.now() + SLICE_MS;

  constructor(readonly signal = new AbortController().signal) {}

  /** Runs `work` to its end. Where it yields, the page may draw. */
  async run<Result>(work: Generator<void, Result>): Promise<Result> {
    for (;;) {
      const { done, value } = work.next();
      if (done) return value;
      await this.step();
    }
  }

  /** Await it between steps. */
  step(): Promise<void> | undefined {
    this.signal.throwIfAborted();
    return performance.now() < this.sliceEnd ? undefined : this.rest();
  }

  /** Goes on in a new task. A timer would take a second in a hidden tab. */
  async rest(): Promise<void> {
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    this.signal.throwIfAborted();
    this.sliceEnd = performance.now() + SLICE_MS;
  }
}

/** Settles with `promise`, or rejects as soon as `signal` aborts. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Does work that could be paced in one go, for a caller that cannot wait. */
export function runAtOnce<Result>(work: Generator<void, Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
