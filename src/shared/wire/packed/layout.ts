import { BODY_AT, bodyEnd, CHECKSUM_BYTES, seal } from "./envelope.ts";

const SIZES = { Uint8: 1, Uint16: 2, Uint32: 4, Float32: 4, Float64: 8 };
type NumberType = keyof typeof SIZES;

/** The little-endian numbers with which a packet's body starts, declared once for writer and reader. */
export class Layout<Name extends string> {
  /** Where the rest of the body starts. */
  readonly tailAt: number = BODY_AT;
  private readonly fields: { name: Name; type: NumberType; at: number }[] = [];

  constructor(
    readonly type: number,
    types: Record<Name, NumberType>,
  ) {
    for (const name in types) {
      this.fields.push({ name, type: types[name], at: this.tailAt });
      this.tailAt += SIZES[types[name]];
    }
  }

  /** Undefined if the packet is too short, or a number is not finite. */
  read(packet: Uint8Array): Record<Name, number> | undefined {
    if (bodyEnd(packet) < this.tailAt) return undefined;
    const view = new DataView(packet.buffer, packet.byteOffset, packet.length);
    const values = {} as Record<Name, number>;
    for (const { name, type, at } of this.fields) {
      values[name] = view[`get${type}`](at, true);
      if (!Number.isFinite(values[name])) return undefined;
    }
    return values;
  }

  tail(packet: Uint8Array): Uint8Array {
    return packet.subarray(this.tailAt, bodyEnd(packet));
  }

  /** A whole packet. */
  write(values: Record<Name, number>, tail: ArrayLike<number> = []): Uint8Array {
    const end = this.tailAt + tail.length;
    const bytes = new Uint8Array(end + CHECKSUM_BYTES);
    const view = new DataView(bytes.buffer);
    for (const { name, type, at } of this.fields) view[`set${type}`](at, values[name], true);
    bytes.set(tail, this.tailAt);
    return seal(bytes, this.type, end);
  }
}

export type ValuesOf<Given> = Given extends Layout<infer Name> ? Record<Name, number> : never;
