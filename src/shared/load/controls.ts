import type { Action, Controls } from "./contract.ts";

export function perform(controls: Controls, [name, ...parameters]: Action): unknown {
  return (controls[name] as (...given: unknown[]) => unknown)(...parameters);
}

/** A zone's messages are bytes, and a script's are text or JSON. */
export function messageText(data: unknown): string {
  return typeof data === "string" ? data : JSON.stringify(data);
}

export function needsZone(): never {
  throw new Error("Only a player in a zone has an avatar. In a lockstep game, use send.");
}
