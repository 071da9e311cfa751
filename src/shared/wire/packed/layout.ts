import { BODY_AT, bodyEnd, CHECKSUM_BYTES, seal } from "./envelope.ts";

const SIZES = { Uint8: 1, Uint16: 2, Uint32: 4, Float32: 4, Float64: 8 };
type NumberType = keyof typeof SIZES;

interface Field<Name> {
  name: Name;
  at: number;
  get: DataView["getUint32"];
  set: DataView["setUint32"];
}

/** The little-endian numbers with which a packet's body starts, declared once for writer and reader. */
export class Layout<Name extends string> {
  /** Where the rest of the body starts. */
  readonly tailAt: number = BODY_AT;
  private readonly fields: Field<Name>[] = [];

  constructor(
    readonly type: number,
    types: Record<Name, NumberType>,
  ) {
    for (const name in types) {
      const type: NumberType = types[name];
      const [get, set] = [DataView.prototype[`get${type}`], DataView.prototype[`set${type}`]];
      this.fields.push({ name, at: this.tailAt, get, set });
      this.tailAt += SIZES[types[name]];
    }
  }

  /** Undefined if the packet is too short, or a number is not finite. */
  read(packet: Uint8Array): Record<Name, number> | undefined {
    if (bodyEnd(packet) < this.tailAt) return undefined;
    const view = new DataView(packet.buffer, packet.byteOffset, packet.length);
    const values = {} as Record<Name, number>;
    for (const { name, at, get } of this.fields) {
      values[name] = get.call(view, at, true);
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
    for (const { name, at, set } of this.fields) set.call(view, at, values[name], true);
    bytes.set(tail, this.tailAt);
    return seal(bytes, this.type, end);
  }
}

export type ValuesOf<Given> = Given extends Layout<infer Name> ? Record<Name, number> : never;
