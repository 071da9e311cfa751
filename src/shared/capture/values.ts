// Turns what crosses between threads into JSON and blobs, and back. Anything but plain JSON becomes
// `{ "$": [tag, ...] }`. Shared memory keeps only its size: what a thread reads of it is captured as it reads.

import { bytesOf } from "../parts.ts";

const VIEWS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  DataView,
};
type ViewName = keyof typeof VIEWS;
const MAX_DEPTH = 64;
const MAX_SHARED_BYTES = 256 * 2 ** 20;

export function isShared(value: object): boolean {
  return (ArrayBuffer.isView(value) ? value.buffer : value) instanceof SharedArrayBuffer;
}

/**
 * A copy, whose bytes are added to `blobs`. Left out are the text of any field named `secret`, a value that lies
 * inside itself, and what no thread could use in a rerun, such as a port.
 */
export function packValue(
  value: unknown,
  blobs: Uint8Array[],
  secret?: string,
  around: unknown[] = [],
): unknown {
  const tagged = (...parts: unknown[]) => ({ $: parts });
  const pack = (inner: unknown) => {
    around.push(value);
    const packed = packValue(inner, blobs, secret, around);
    around.pop();
    return packed;
  };
  const packAll = (values: Iterable<unknown>) => Array.from(values, pack);
  if (typeof value === "number")
    return Number.isFinite(value) && !Object.is(value, -0)
      ? value
      : tagged("number", Object.is(value, -0) ? "-0" : String(value));
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (typeof value === "bigint") return tagged("bigint", String(value));
  if (typeof value !== "object" || around.length > MAX_DEPTH || around.includes(value)) return tagged();
  if (Array.isArray(value)) return packAll(value);
  if (value instanceof SharedArrayBuffer) return tagged("shared", value.byteLength);
  if (value instanceof ArrayBuffer) return tagged("buffer", blobs.push(new Uint8Array(value.slice())) - 1);
  if (value instanceof Date) return tagged("date", pack(value.getTime()));
  if (value instanceof Map) return tagged("map", packAll(value));
  if (value instanceof Set) return tagged("set", packAll(value));

  const view =
    ArrayBuffer.isView(value) &&
    (Object.keys(VIEWS) as ViewName[]).find((name) => value instanceof VIEWS[name]);
  if (view && isShared(value)) return tagged("sharedView", value.byteLength, view);
  if (view) return tagged("view", blobs.push(new Uint8Array(bytesOf(value))) - 1, view);
  if (Object.getPrototypeOf(value) !== Object.prototype) return tagged();
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    key === secret && typeof inner === "string" ? "" : pack(inner),
  ]);
  return "$" in value ? tagged("object", entries) : Object.fromEntries(entries);
}

/** It takes each blob out of `blobs`, and throws for what `packValue` cannot have written. */
export function unpackValue(packed: unknown, blobs: (Uint8Array | undefined)[], depth = 0): unknown {
  if (typeof packed !== "object" || packed === null) return packed;
  if (depth > 2 * MAX_DEPTH) throw new RangeError("a value is nested too deep");
  const unpack = (inner: unknown) => unpackValue(inner, blobs, depth + 1);
  const objectOf = (entries: [string, unknown][]) =>
    Object.fromEntries(entries.map(([key, inner]) => [key, unpack(inner)]));
  if (Array.isArray(packed)) return packed.map(unpack);
  if (!("$" in packed)) return objectOf(Object.entries(packed));

  const [tag, content, view] = packed.$ as [string | undefined, never, ViewName];
  if (tag === undefined) return undefined;
  if (tag === "number") return Number(content);
  if (tag === "bigint") return BigInt(content);
  if (tag === "date") return new Date(unpack(content) as number);
  if (tag === "map") return new Map(unpack(content) as [unknown, unknown][]);
  if (tag === "set") return new Set(unpack(content) as unknown[]);
  if (tag === "object") return objectOf(content);
  const isSharedTag = tag === "shared" || tag === "sharedView";
  if (isSharedTag && !(content <= MAX_SHARED_BYTES))
    throw new RangeError("it asks for too much shared memory");
  const buffer = isSharedTag ? new SharedArrayBuffer(content) : takeBlob(blobs, content);
  if (tag === "shared" || tag === "buffer") return buffer;
  if (!Object.hasOwn(VIEWS, view)) throw new RangeError("a value is of no known kind");
  return new (VIEWS[view] as new (buffer: ArrayBufferLike) => ArrayBufferView)(buffer);
}

/** Each is used once, or a small file could ask for any amount of memory. */
function takeBlob(blobs: (Uint8Array | undefined)[], at: number): ArrayBuffer {
  const blob = blobs[at];
  if (!(blob instanceof Uint8Array)) throw new RangeError("a value's bytes are missing");
  blobs[at] = undefined;
  return new Uint8Array(blob).buffer;
}
