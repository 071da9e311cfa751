type NumberArray = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** `array` if it holds `length` items; else a copy with room for them, at least half as long again. */
export function withRoom<T extends NumberArray>(array: T, length: number): T {
  if (array.length >= length) return array;
  const Type = array.constructor as new (length: number) => T;
  const larger = new Type(Math.max(length, Math.ceil(1.5 * array.length)));
  larger.set(array);
  return larger;
}
