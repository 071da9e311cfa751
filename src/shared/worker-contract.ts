// What every worker and the page agree on, whatever the worker's job.

import { type ErrorCode, SkeinError } from "./errors.ts";

/** An error as plain data. Structured cloning and comlink both drop its `code`. */
export interface PackedError {
  name: string;
  message: string;
  stack?: string;
  skein?: { code: ErrorCode; problem: string; fix: string };
  code?: string | number;
  cause?: PackedError;
}

const MAX_CAUSE_DEPTH = 8;

export function packError(thrown: unknown, depth = 0): PackedError {
  if (!(thrown instanceof Error)) return { name: "Error", message: String(thrown) };
  const packed: PackedError = { name: thrown.name, message: thrown.message, stack: thrown.stack };
  const { code } = thrown as { code?: unknown };
  if (thrown instanceof SkeinError)
    packed.skein = { code: thrown.code, problem: thrown.problem, fix: thrown.fix };
  else if (typeof code === "string" || typeof code === "number") packed.code = code;
  if (thrown.cause !== undefined && depth < MAX_CAUSE_DEPTH)
    packed.cause = packError(thrown.cause, depth + 1);
  return packed;
}

export function unpackError({ name, message, stack, skein, code, cause }: PackedError): Error {
  const options = cause && { cause: unpackError(cause) };
  const error = skein
    ? new SkeinError(skein.code, skein.problem, skein.fix, options)
    : Object.assign(new Error(message, options), { name }, code !== undefined && { code });
  if (stack) error.stack = stack;
  return error;
}

/** Posted by a worker beside comlink's own messages, which ignores those without an `id`. */
export type WorkerSignal<Notice> =
  | { skein: "ready" }
  /** It holds this Web Lock for as long as it lives. Nothing else tells of a worker that is closed or terminated. */
  | { skein: "locked"; lock: string }
  | { skein: "crashed"; error: PackedError }
  | { skein: "notice"; notice: Notice };

export type CallResult = { value: unknown } | { error: PackedError };

/** What each worker exposes through comlink. */
export interface WorkerShell {
  readClock(): { origin: number; now: number };
  /** `clockOffset` turns the worker's `performance.now()` into the page's. */
  attach(clockOffset: number, busyMicroseconds: Int32Array): void;
  call(method: string, parameters: unknown[]): Promise<CallResult>;
  /** Writes spans and counters to this trace ring, or with null to none. */
  trace(buffer: SharedArrayBuffer | null): void;
  /** The frames of a capture file come through `port`. It gives the `start` and `stock` of its header. */
  startCapture(port: unknown): Promise<CallResult>;
  stopCapture(): void;
  /** For a worker that has had no call. It gives a `RerunReport`, and raises `pulse` while it gets on. */
  rerun(frames: Uint8Array[], isRealTime: boolean, pulse?: Int32Array): Promise<CallResult>;
}

/** An error keeps its code on the way to `unwrapResult`. */
export function resultOf(work: () => Promise<unknown>): Promise<CallResult> {
  return work().then(
    (value) => ({ value }),
    (thrown) => ({ error: packError(thrown) }),
  );
}

export function unwrapResult(result: CallResult): unknown {
  if ("error" in result) throw unpackError(result.error);
  return result.value;
}
