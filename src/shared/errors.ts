/** Stable names for what can go wrong. Programs may branch on them; docs/errors.md explains each. */
export type ErrorCode =
  | "bad-argument"
  | "bad-datagram"
  | "bad-domain"
  | "bad-file"
  | "bad-frame"
  | "bad-record"
  | "bad-source"
  | "bad-token"
  | "build-failed"
  | "cancelled"
  | "connect-failed"
  | "connection-lost"
  | "connection-refused"
  | "discovery-failed"
  | "disposed"
  | "entity-limit"
  | "fetch-failed"
  | "gateway-failed"
  | "gpu-lost"
  | "guest-faulted"
  | "handshake-failed"
  | "level-too-large"
  | "listen-failed"
  | "message-limit"
  | "no-browser"
  | "no-deno"
  | "no-gpu"
  | "no-importer"
  | "no-xr"
  | "not-deterministic"
  | "not-isolated"
  | "nothing-walkable"
  | "out-of-step"
  | "physics-failed"
  | "port-in-use"
  | "queue-full"
  | "simulation-failed"
  | "stale-handle"
  | "unknown-version"
  | "unsupported-feature"
  | "velocity-mismatch"
  | "worker-crashed"
  | "worker-not-found"
  | "worker-not-isolated"
  | "worker-timeout"
  | "wrong-simulation"
  | "zone-full";

/** Skein's one error class. The message gives the cause, then the fix. */
export class SkeinError extends Error {
  override readonly name = "SkeinError";

  constructor(
    readonly code: ErrorCode,
    readonly problem: string,
    readonly fix: string,
    options?: ErrorOptions,
  ) {
    super(`${problem} ${fix}`, options);
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Its whole message, to go inside another: without its full stop. */
export function clauseOf(thrown: unknown): string {
  return messageOf(thrown).replace(/\.$/, "");
}

/** The same, but without a `SkeinError`'s fix. */
export function reasonOf(thrown: unknown): string {
  return clauseOf(thrown instanceof SkeinError ? thrown.problem : thrown);
}

/** Throws `bad-argument` unless `value` is a whole number from `min` to `max`. */
export function checkInteger(name: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new SkeinError("bad-argument", `${name} is ${value}.`, `Give a whole number from ${min} to ${max}.`);
}

/** Throws `bad-argument` unless `value` is a number from `min` to `max`. */
export function checkRange(name: string, value: number, min: number, max: number): number {
  if (typeof value === "number" && value >= min && value <= max) return value;
  throw new SkeinError("bad-argument", `${name} is ${value}.`, `Give a number from ${min} to ${max}.`);
}

/** Throws `bad-argument` unless `value` is one of `choices`. */
export function checkChoice<const Choice>(name: string, value: Choice, choices: readonly Choice[]): Choice {
  if (choices.includes(value)) return value;
  throw new SkeinError(
    "bad-argument",
    `There is no ${name} "${value}".`,
    `Use one of ${choices.join(", ")}.`,
  );
}
