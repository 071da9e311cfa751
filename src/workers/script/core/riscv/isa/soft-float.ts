// IEEE 754 in whole numbers: slow, and exact in every rounding mode, with the flags that RISC-V raises.

export const [NEAREST_EVEN, TOWARD_ZERO, DOWN, UP, NEAREST_AWAY, DYNAMIC] = [0, 1, 2, 3, 4, 7];
export const [INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID] = [1, 2, 4, 8, 16];

/** A finite one is `size * 2 ** exponent`. */
export interface Real {
  readonly kind: "finite" | "infinite" | "quiet" | "signalling";
  readonly isNegative: boolean;
  readonly size: bigint;
  readonly exponent: number;
}

export const finite = (isNegative: boolean, size: bigint, exponent = 0): Real => ({
  kind: "finite",
  isNegative,
  size,
  exponent,
});
export const negated = (a: Real): Real => ({ ...a, isNegative: !a.isNegative });
export const isNan = ({ kind }: Real): boolean => kind === "quiet" || kind === "signalling";
export const isZero = ({ kind, size }: Real): boolean => kind === "finite" && size === 0n;
const infinite = (isNegative: boolean): Real => ({ kind: "infinite", isNegative, size: 1n, exponent: 0 });
const NAN: Real = { kind: "quiet", isNegative: false, size: 1n, exponent: 0 };
/** More than a double's bits and the two that rounding looks at. */
const SPARE_BITS = 128;

export class FloatFormat {
  readonly sign: bigint;
  readonly infinity: bigint;
  readonly nan: bigint;
  /** The value of a 1 in the exponent field. */
  readonly unit: bigint;
  /** The exponent of the last bit of a subnormal. */
  readonly leastExponent: number;

  constructor(
    readonly fractionBits: number,
    exponentBits: number,
  ) {
    this.unit = 1n << BigInt(fractionBits);
    this.sign = this.unit << BigInt(exponentBits);
    this.infinity = this.sign - this.unit;
    this.nan = this.infinity | (this.unit >> 1n);
    this.leastExponent = 2 - 2 ** (exponentBits - 1) - fractionBits;
  }

  unpack(bits: bigint): Real {
    const [isNegative, magnitude] = [bits >= this.sign, bits % this.sign];
    if (magnitude === this.infinity) return infinite(isNegative);
    if (magnitude > this.infinity) return { ...NAN, kind: magnitude >= this.nan ? "quiet" : "signalling" };
    const field = Number(magnitude / this.unit);
    const size = (magnitude % this.unit) + (field ? this.unit : 0n);
    return finite(isNegative, size, this.leastExponent + Math.max(0, field - 1));
  }
}

export const SINGLE = new FloatFormat(23, 8);
export const DOUBLE = new FloatFormat(52, 11);

/** One instruction's arithmetic. Results are exact, or have a last bit that stands for the rest, until `pack`. */
export class SoftFloat {
  flags = 0;

  constructor(private readonly mode: number) {}

  add(a: Real, b: Real): Real {
    if (this.hasNan(a, b)) return NAN;
    if (a.kind === "infinite")
      return b.kind === "infinite" && a.isNegative !== b.isNegative ? this.invalid() : a;
    if (b.kind === "infinite") return b;
    const exponent = Math.min(a.exponent, b.exponent);
    const sum = scaled(a, exponent) + scaled(b, exponent);
    if (sum !== 0n) return finite(sum < 0n, sum < 0n ? -sum : sum, exponent);
    return finite(a.isNegative === b.isNegative ? a.isNegative : this.mode === DOWN, 0n);
  }

  multiply(a: Real, b: Real): Real {
    if (this.hasNan(a, b)) return NAN;
    const isNegative = a.isNegative !== b.isNegative;
    if (a.kind === "finite" && b.kind === "finite")
      return finite(isNegative, a.size * b.size, a.exponent + b.exponent);
    return isZero(a) || isZero(b) ? this.invalid() : infinite(isNegative);
  }

  divide(a: Real, b: Real): Real {
    if (this.hasNan(a, b)) return NAN;
    const isNegative = a.isNegative !== b.isNegative;
    if (a.kind === "infinite") return b.kind === "infinite" ? this.invalid() : infinite(isNegative);
    if (b.kind === "infinite") return finite(isNegative, 0n);
    if (isZero(b)) {
      if (isZero(a)) return this.invalid();
      this.flags |= DIVIDE_BY_ZERO;
      return infinite(isNegative);
    }
    const dividend = a.size << BigInt(SPARE_BITS);
    return finite(
      isNegative,
      (dividend / b.size) | BigInt(dividend % b.size !== 0n),
      a.exponent - b.exponent - SPARE_BITS,
    );
  }

  squareRoot(a: Real): Real {
    if (this.hasNan(a)) return NAN;
    if (isZero(a)) return a;
    if (a.isNegative) return this.invalid();
    if (a.kind === "infinite") return a;
    const shift = SPARE_BITS + (a.exponent & 1);
    const square = a.size << BigInt(shift);
    let root = 1n << BigInt(Math.ceil(bitLength(square) / 2));
    for (let next = (root + square / root) >> 1n; next < root; next = (root + square / root) >> 1n)
      root = next;
    return finite(false, root | BigInt(root * root !== square), (a.exponent - shift) / 2);
  }

  /** Out of range, it is the nearest end. A NaN is the upper one. */
  toInteger(a: Real, least: bigint, most: bigint): bigint {
    if (a.kind === "finite") {
      const { size, isInexact } = this.round(a, 0);
      const whole = a.isNegative ? -size : size;
      if (whole >= least && whole <= most) {
        if (isInexact) this.flags |= INEXACT;
        return whole;
      }
    }
    this.invalid();
    return a.isNegative ? least : most;
  }

  pack(a: Real, format: FloatFormat): bigint {
    const sign = a.isNegative ? format.sign : 0n;
    if (this.hasNan(a)) return format.nan;
    if (a.kind === "infinite") return sign | format.infinity;
    if (isZero(a)) return sign;
    const unbounded = a.exponent + bitLength(a.size) - 1 - format.fractionBits;
    const exponent = Math.max(unbounded, format.leastExponent);
    const { size, isInexact } = this.round(a, exponent);
    // The leading 1, or a carry out of the fraction, adds itself to the exponent field.
    const bits = BigInt(exponent - format.leastExponent) * format.unit + size;
    if (bits >= format.infinity) {
      this.flags |= OVERFLOW | INEXACT;
      const staysFinite = this.mode === TOWARD_ZERO || this.mode === (a.isNegative ? UP : DOWN);
      return sign | (format.infinity - BigInt(staysFinite));
    }
    if (isInexact) {
      // RISC-V judges smallness after rounding, as if the exponent had no limit.
      const carry = Number(this.round(a, unbounded).size === 2n * format.unit);
      this.flags |= unbounded + carry < format.leastExponent ? INEXACT | UNDERFLOW : INEXACT;
    }
    return sign | bits;
  }

  /** Raises "invalid" for a signalling one. */
  hasNan(...operands: Real[]): boolean {
    if (operands.some(({ kind }) => kind === "signalling")) this.invalid();
    return operands.some(isNan);
  }

  invalid(): Real {
    this.flags |= INVALID;
    return NAN;
  }

  /** The size of `a` in units of `2 ** exponent`. */
  private round(a: Real, exponent: number): { size: bigint; isInexact: boolean } {
    const dropped = BigInt(exponent - a.exponent);
    const size = a.size >> dropped;
    const rest = dropped > 0n ? a.size - (size << dropped) : 0n;
    if (rest === 0n) return { size, isInexact: false };
    const half = 1n << (dropped - 1n);
    const goesUp =
      this.mode === NEAREST_EVEN
        ? rest + (size & 1n) > half
        : this.mode === NEAREST_AWAY
          ? rest >= half
          : this.mode === (a.isNegative ? DOWN : UP);
    return { size: size + BigInt(goesUp), isInexact: true };
  }
}

function scaled({ isNegative, size, exponent }: Real, to: number): bigint {
  return (isNegative ? -size : size) << BigInt(exponent - to);
}

function bitLength(size: bigint): number {
  const digits = size.toString(16);
  return 4 * digits.length + 28 - Math.clz32(Number.parseInt(digits[0]!, 16));
}
