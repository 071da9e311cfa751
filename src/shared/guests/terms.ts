// The words that games use about guests, on the page and off it.

/**
 * What goes into a guest and comes out. `{ x, y }`, `{ x, y, z }`, `{ x, y, z, w }` and `{ r, g, b, a }` are vectors and
 * colours, and other objects are dictionaries. `{ $type: "Vector3i", value }` names a type; `{ $object }` a node.
 */
export type GuestValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Int32Array
  | BigInt64Array
  | Float32Array
  | Float64Array
  | readonly GuestValue[]
  | ReadonlyMap<GuestValue, GuestValue>
  | { readonly [key: string]: GuestValue };

/** A number here is a float to the guest, and a bigint an int. Each keeps the type that it starts with. */
export type GuestProperties = Record<string, GuestValue>;

/** The properties of a guest's own node: those that its entity is drawn with, and the game's. */
export type GuestNode = GuestProperties & {
  position: { x: number; y: number; z: number };
  quaternion: { x: number; y: number; z: number; w: number };
  scale: { x: number; y: number; z: number };
  color: { r: number; g: number; b: number; a: number };
  data: { x: number; y: number; z: number };
};

/** It takes `GuestValue`s, and returns one or nothing. */
// biome-ignore lint/suspicious/noExplicitAny: each function declares the values that it expects.
export type HostFunction = (...values: any[]) => unknown;

export interface GuestSettings {
  /** Starting values for its node. A guest can change these, and add none. */
  properties?: GuestProperties | undefined;
  /** Names of methods on its node that only send their arguments to the host. */
  messages?: readonly string[] | undefined;
  /** Grants random numbers, which then depend on this alone. */
  seed?: number | undefined;
  /** Passes every argument as a pointer to a Variant, as compiled GDScript needs. */
  boxed?: boolean | undefined;
  /** For its program, stack and heap, and as much again for its values on the host. Default 20 MiB; at most 512. */
  memoryBytes?: number | undefined;
  /** Default 1 MiB, or a quarter of `memoryBytes` if that is less. */
  stackBytes?: number | undefined;
  /** For start-up, and for each call. Default 1,000,000,000. */
  maxInstructions?: number | undefined;
  /** Printing and messages, for start-up and for each call. Default 64 KiB. */
  maxOutputBytes?: number | undefined;
}

/** The kinds of fault that stop a guest. */
export type GuestFaultCause =
  | "abort"
  | "bad-call"
  | "endless-loop"
  | "illegal-instruction"
  | "out-of-memory"
  | "output-limit"
  | "stack-overflow"
  | "thrown"
  | "wild-pointer";

/** Why a guest was stopped. Addresses are hexadecimal text, since a wild one need not fit a number. */
export interface GuestFault {
  readonly cause: GuestFaultCause;
  /** One sentence, with the function and the address of the instruction. */
  readonly message: string;
  /** The memory that the guest reached for; otherwise the same as `pc`. */
  readonly address: string;
  readonly pc: string;
  /** From the symbol table, if the file has one. After a wild jump it is the caller. */
  readonly function: string | undefined;
  /** The function that the host had called. Undefined during start-up. */
  readonly call?: string | undefined;
}

export const MOST_PROGRAM_BYTES = 64 * 2 ** 20;
