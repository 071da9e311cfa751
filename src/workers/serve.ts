// The worker's half of `startWorker`.

import { expose } from "comlink";
import { emitted } from "../shared/capture/tap.ts";
import { capturedAlready, type TapeFrame } from "../shared/capture/taping.ts";
import { SkeinError } from "../shared/errors.ts";
import { TraceWriter } from "../shared/trace/trace-ring.ts";
import { tracer } from "../shared/trace/tracer.ts";
import {
  packError,
  resultOf,
  unwrapResult,
  type WorkerShell,
  type WorkerSignal,
} from "../shared/worker-contract.ts";
import { type Methods, Outside } from "./outside.ts";

/**
 * A worker takes its time, its timers and all that arrives from here, and puts `captured` around what it reads
 * of shared memory. It can then be captured from its start, and rerun alone. To be captured in mid-run too, it
 * has two more methods: `snapshot()` stops it and returns the arguments with which `resume` starts it again.
 */
export type WorkerContext<Notice> = Pick<
  Outside,
  "now" | "after" | "arrival" | "port" | "conceal" | "isRerun"
> & {
  notify(notice: Notice): void;
};

/** A worker that is in the middle of something has no snapshot to give, and is asked again. */
const SNAPSHOT_RETRY_MS = 5;
const SNAPSHOT_PATIENCE_MS = 20_000;
let stock: string | undefined;

/** For the entry files of Skein's own workers, whose captures can then be rerun without naming a file. */
export function declareStock(name: string): void {
  stock = name;
}

/** Call once, from a worker's entry file. The page's `startWorker` resolves when `create` has. */
export function serveWorker<Api extends object, Notice = never>(
  create: (context: WorkerContext<Notice>) => Api | Promise<Api>,
): void {
  const signal = (message: WorkerSignal<Notice>) => postMessage(message);
  function crash(thrown: unknown): void {
    outside.flushTape();
    signal({ skein: "crashed", error: packError(thrown) });
  }
  addEventListener("unhandledrejection", (event) => crash(event.reason));
  addEventListener("error", (event) => {
    // Reported from here, the error keeps its stack and code; the page's own event has only a message.
    event.preventDefault();
    crash(event.error ?? event.message);
  });

  const lock = `skein ${Math.random()}`;
  // There are no locks where storage is forbidden, or for a rerun in Node. Only a throw is noticed there.
  const locks = "WorkerGlobalScope" in globalThis ? navigator.locks : undefined;
  locks?.request(lock, () => new Promise(() => signal({ skein: "locked", lock }))).catch(() => {});

  const outside = new Outside(crash);
  function notify(notice: Notice): void {
    emitted(notice);
    if (!outside.isRerun) signal({ skein: "notice", notice });
  }

  Promise.resolve(create(Object.assign(outside, { notify }))).then((api) => {
    outside.methods = api as Methods;
    const shell: WorkerShell = {
      readClock: () => ({ origin: performance.timeOrigin, now: performance.now() }),
      attach(clockOffset, busyCounter) {
        tracer.clockOffset = clockOffset;
        outside.busyMicroseconds = busyCounter;
      },
      call: (method, parameters) => outside.call(method, parameters),
      trace(buffer) {
        tracer.writer = buffer === null ? undefined : new TraceWriter(buffer);
      },
      startCapture: (port) => resultOf(() => startCapture(outside, port as MessagePort)),
      stopCapture: () => outside.stopTaping(),
      rerun: (...given) => resultOf(() => outside.startRerun(...given)),
    };
    expose(shell);
    signal({ skein: "ready" });
  });
}

async function startCapture(outside: Outside, port: MessagePort) {
  const send = (frame: TapeFrame) => port.postMessage(frame, [frame.bytes.buffer]);
  if (outside.isTaping) throw capturedAlready();
  if (!outside.hasBeenCalled) {
    outside.startTaping(send);
    return { start: "start-up", stock };
  }

  const { snapshot } = outside.methods;
  if (snapshot === undefined) {
    const problem = "This thread is running, and has no snapshot to start a capture from.";
    throw new SkeinError("bad-argument", problem, "Ask for its capture before it is opened.");
  }
  let saved = snapshot();
  for (const began = performance.now(); saved === undefined; saved = snapshot()) {
    if (performance.now() - began > SNAPSHOT_PATIENCE_MS) {
      const problem = `This thread was too busy to give a snapshot within ${SNAPSHOT_PATIENCE_MS / 1000} seconds.`;
      throw new SkeinError("worker-timeout", problem, "Try again, or capture it from its start-up.");
    }
    await new Promise((resolve) => setTimeout(resolve, SNAPSHOT_RETRY_MS));
    if (outside.isTaping) throw capturedAlready();
  }
  const resumed = (await outside.startTaping(send, saved as unknown[]))!;
  if ("error" in resumed) outside.stopTaping();
  unwrapResult(resumed);
  return { start: "snapshot", stock };
}
