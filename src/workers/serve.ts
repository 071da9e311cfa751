// The worker's half of `startWorker`.

import { expose } from "comlink";
import { packError, type WorkerShell, type WorkerSignal } from "../shared/worker-contract.ts";

export interface WorkerContext<Notice> {
  /** Milliseconds on the page's `performance.now()` clock. */
  now(): number;
  notify(notice: Notice): void;
  /** Adds the time since `start`, a value of `now()`, to this thread's busy time. */
  countBusySince(start: number): void;
}

/** Call once, from a worker's entry file. The page's `startWorker` resolves when `create` has. */
export function serveWorker<Api extends object, Notice = never>(
  create: (context: WorkerContext<Notice>) => Api | Promise<Api>,
): void {
  const signal = (message: WorkerSignal<Notice>) => postMessage(message);
  const crash = (thrown: unknown) => signal({ skein: "crashed", error: packError(thrown) });
  addEventListener("unhandledrejection", (event) => crash(event.reason));
  addEventListener("error", (event) => {
    // Reported from here, the error keeps its stack and code; the page's own event has only a message.
    event.preventDefault();
    crash(event.error ?? event.message);
  });

  const clock = { offset: 0 };
  let busyMicroseconds: Int32Array = new Int32Array(1);
  const context: WorkerContext<Notice> = {
    now: () => performance.now() + clock.offset,
    notify: (notice) => signal({ skein: "notice", notice }),
    countBusySince(start) {
      busyMicroseconds[0]! += Math.round(1000 * (context.now() - start));
    },
  };

  Promise.resolve(create(context)).then((api) => {
    const methods = api as Record<string, (...parameters: unknown[]) => unknown>;
    const shell: WorkerShell = {
      readClock: () => ({ origin: performance.timeOrigin, now: performance.now() }),
      attach(clockOffset, busyCounter) {
        clock.offset = clockOffset;
        busyMicroseconds = busyCounter;
      },
      async call(method, parameters) {
        try {
          return { value: await methods[method]!(...parameters) };
        } catch (thrown) {
          // After a trap, the module's memory cannot be trusted for any later call.
          if (thrown instanceof WebAssembly.RuntimeError) crash(thrown);
          return { error: packError(thrown) };
        }
      },
    };
    expose(shell);
    signal({ skein: "ready" });
  });
}
