import type { Exchange } from "../exchange.ts";
import type { Objects } from "../objects.ts";
import { badCall } from "../variant.ts";

/** A function that the guest registered during start-up. */
export interface Registered {
  readonly address: number;
  /** As C declares them: `int count, double delta`. */
  readonly parameters: string;
}

/** What a host call can use besides the guest's own values. */
export interface Host {
  readonly objects: Objects;
  readonly registered: Map<string, Registered>;
  /** From 0 up to 1. Traps unless the guest was given a seed. */
  random(): number;
}

export type HostCall = (guest: Exchange, host: Host) => void;
export type HostCalls = Readonly<Record<number, HostCall>>;

export const unknownOperation = (call: string, operation: number) =>
  badCall(`asked for operation ${operation} of ${call}, which Skein does not have`);
