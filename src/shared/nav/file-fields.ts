// The kinds of field that a nav file is made of. All are little-endian, and padded to four bytes.

import { withRoom } from "../grow.ts";
import { viewOf } from "../parts.ts";
import type { Triple } from "../vectors.ts";

/** Something that the baker never writes. The message completes "The file is corrupt: ...". */
export class Damage extends Error {}

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Damage(otherwise);
}

export const MAX_NAME_LENGTH = 256;

const padded = (length: number): number => 4 * Math.ceil(length / 4);

export class FieldWriter {
  #bytes = new Uint8Array(1024);
  #length = 0;

  get written(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice(0, this.#length);
  }

  integer(value: number): void {
    viewOf(this.#append(4)).setUint32(0, value, true);
  }

  numbers(...values: number[]): void {
    for (const value of values) viewOf(this.#append(8)).setFloat64(0, value, true);
  }

  block(bytes: Uint8Array): void {
    this.integer(bytes.length);
    this.#append(bytes.length).set(bytes);
  }

  name(text: string): void {
    this.integer(text.length);
    const view = viewOf(this.#append(2 * text.length));
    for (let unit = 0; unit < text.length; unit++) view.setUint16(2 * unit, text.charCodeAt(unit), true);
  }

  list<Item>(items: readonly Item[], write: (item: Item) => void): void {
    this.integer(items.length);
    for (const item of items) write(item);
  }

  #append(length: number): Uint8Array {
    const at = this.#length;
    this.#length += padded(length);
    this.#bytes = withRoom(this.#bytes, this.#length);
    return this.#bytes.subarray(at, at + length);
  }
}

/** Throws `Damage` rather than read past the end. */
export class FieldReader {
  readonly #view: DataView;
  #at = 0;

  constructor(private readonly bytes: Uint8Array) {
    this.#view = viewOf(bytes);
  }

  get isFinished(): boolean {
    return this.#at === this.bytes.length;
  }

  integer(): number {
    return this.#view.getUint32(this.#take(4), true);
  }

  flag(): boolean {
    const value = this.integer();
    demand(value <= 1, "a flag is neither 0 nor 1");
    return value === 1;
  }

  number(): number {
    const value = this.#view.getFloat64(this.#take(8), true);
    demand(Number.isFinite(value), "a number is not finite");
    return value;
  }

  point(): Triple {
    return [this.number(), this.number(), this.number()];
  }

  block(): Uint8Array {
    const length = this.integer();
    const at = this.#take(length);
    return this.bytes.subarray(at, at + length);
  }

  name(): string {
    const length = this.integer();
    demand(length > 0 && length <= MAX_NAME_LENGTH, "a name is empty or too long");
    const at = this.#take(2 * length);
    return String.fromCharCode(
      ...Array.from({ length }, (_, unit) => this.#view.getUint16(at + 2 * unit, true)),
    );
  }

  list<Item>(what: string, most: number, read: () => Item): Item[] {
    const length = this.integer();
    demand(length <= most, `it lists ${length} ${what}, and the most is ${most}`);
    return Array.from({ length }, read);
  }

  #take(length: number): number {
    const at = this.#at;
    this.#at += padded(length);
    demand(this.#at <= this.bytes.length, "a field runs past the end");
    return at;
  }
}
