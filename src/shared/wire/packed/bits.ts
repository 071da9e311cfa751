// Bit strings, most significant bit first. Numbers are Exp-Golomb codes, whose order suits their usual size.

/** The most that one `read` or `write` moves, and the limit on the size of a coded number. */
const MAX_BITS = 24;
/** More than the longest record, so that a reader need only look for the end between records. */
const SLACK_BYTES = 512;

export class BitWriter {
  /** In bits. */
  length = 0;
  /** The bits of the unfinished byte are its lowest. */
  private recent = 0;

  readonly view: DataView;

  /** Writing touches up to four bytes past the end of the bits. */
  constructor(readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get byteLength(): number {
    return (this.length + 7) >> 3;
  }

  /** Goes to an earlier bit, and forgets what came after. */
  rewind(length: number): void {
    this.length = length;
    this.recent = this.bytes[length >> 3]! >> (8 - (length & 7));
    this.write(0, 0);
  }

  /** `value` must fit in `count` bits. */
  write(value: number, count: number): void {
    const recent = (this.recent << count) | value;
    this.view.setInt32(this.length >> 3, recent << (32 - (this.length & 7) - count));
    this.recent = recent & 0xff;
    this.length += count;
  }

  writeUnsigned(value: number, order: number): void {
    const shifted = value + (1 << order);
    const digits = 32 - Math.clz32(shifted);
    const zeros = digits - order - 1;
    if (zeros + digits > MAX_BITS) this.write(0, zeros);
    this.write(shifted, zeros + digits > MAX_BITS ? digits : zeros + digits);
  }

  writeSigned(value: number, order: number): void {
    this.writeUnsigned((value << 1) ^ (value >> 31), order);
  }

  /** Appends `count` bits of `from`, starting at its byte `at`. */
  append(from: DataView, at: number, count: number): void {
    for (; count > MAX_BITS; count -= MAX_BITS, at += MAX_BITS / 8)
      this.write(from.getInt32(at) >>> 8, MAX_BITS);
    this.write(from.getInt32(at) >>> (32 - count), count);
  }
}

export class BitReader {
  private bytes = new Uint8Array(0);
  private view = new DataView(this.bytes.buffer);
  private position = 0;
  private end = 0;

  /** True once it has read past the end, or met a number that is too long. */
  get isBroken(): boolean {
    return this.position > this.end;
  }

  /** The first byte of which no bit has been read. */
  get nextByte(): number {
    return (this.position + 7) >> 3;
  }

  open(bytes: Uint8Array, start: number, end: number): void {
    if (this.bytes.length < bytes.length + SLACK_BYTES) {
      this.bytes = new Uint8Array(2 * bytes.length + SLACK_BYTES);
      this.view = new DataView(this.bytes.buffer);
    }
    this.bytes.set(bytes);
    this.position = 8 * start;
    this.end = 8 * end;
  }

  /** From 1 to 24 bits. */
  read(count: number): number {
    const value = this.peek() >>> (32 - count);
    this.position += count;
    return value;
  }

  readUnsigned(order: number): number {
    const window = this.peek();
    const zeros = Math.clz32(window);
    const digits = zeros + order + 1;
    if (zeros + digits <= MAX_BITS) {
      this.position += zeros + digits;
      return (window >>> (32 - zeros - digits)) - (1 << order);
    }
    if (digits > MAX_BITS) {
      this.end = -1;
      return 0;
    }
    this.position += zeros;
    return this.read(digits) - (1 << order);
  }

  readSigned(order: number): number {
    const folded = this.readUnsigned(order);
    return (folded >> 1) ^ -(folded & 1);
  }

  private peek(): number {
    return this.view.getInt32(this.position >> 3) << (this.position & 7);
  }
}
