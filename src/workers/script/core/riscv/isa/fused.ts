// `x * y + z` with one rounding. WebAssembly has no such operator that gives the same on every host.

import { type Code, choose, type Local } from "../wasm/assemble.ts";
import { f64, i32, i64 } from "../wasm/operators.ts";
import { floatLocal, type Operands, t0 } from "./instruction.ts";

const [product, lost, xHigh, yHigh] = [floatLocal(), floatLocal(), floatLocal(), floatLocal()];
const [sum, rest, tail, part] = [floatLocal(), floatLocal(), floatLocal(), floatLocal()];
const zero = f64.of(0);

/** A double that is the result, or that rounds to it as a single. Declines where the method does not hold. */
export function fusedSum(it: Operands, isSingle: boolean, x: Local, y: Local, z: Local): Code {
  // Two singles have an exact product as a double.
  if (isSingle) return [product.set(f64.mul(x, y)), sumRoundedToOdd(product, z)];
  const isTiny = f64.lt(f64.abs(product), f64.of(2 ** -800));
  return [
    exactProduct(x, y),
    it.declineIf(i32.and(isTiny, i32.and(f64.ne(x, zero), f64.ne(y, zero)))),
    // Boldo and Melquiond's method: the two errors are added so that the last rounding can see both.
    exactSum(product, z, xHigh, yHigh),
    tail.set(sumRoundedToOdd(yHigh, lost)),
    choose(f64.eq(tail, zero), xHigh, f64.add(xHigh, tail)),
  ];
}

/** Dekker's: `product + lost` is exactly `x * y`. An overflow on the way makes them NaN. */
function exactProduct(x: Local, y: Local): Code {
  const split = (value: Local, high: Local) => [
    high.set(f64.mul(value, f64.of(2 ** 27 + 1))),
    high.set(f64.sub(high, f64.sub(high, value))),
  ];
  const [xLow, yLow] = [f64.sub(x, xHigh), f64.sub(y, yHigh)];
  const terms = [f64.mul(xHigh, yLow), f64.mul(xLow, yHigh), f64.mul(xLow, yLow)];
  return [
    product.set(f64.mul(x, y)),
    split(x, xHigh),
    split(y, yHigh),
    lost.set(terms.reduce((total, term) => f64.add(total, term), f64.sub(f64.mul(xHigh, yHigh), product))),
  ];
}

/** Knuth's: `high + low` is exactly `a + b`. */
function exactSum(a: Local, b: Local, high: Local, low: Local): Code {
  return [
    high.set(f64.add(a, b)),
    part.set(f64.sub(high, a)),
    low.set(f64.add(f64.sub(a, f64.sub(high, part)), f64.sub(b, part))),
  ];
}

/** An inexact sum goes to the neighbour whose last bit is 1. */
function sumRoundedToOdd(a: Local, b: Local): Code {
  const wasRoundedOutward = i64.shrU(i64.xor(t0, i64.bitsOf(rest)), i64.of(63));
  return [
    exactSum(a, b, sum, rest),
    t0.set(i64.bitsOf(sum)),
    f64.fromBits(choose(f64.gt(f64.abs(rest), zero), i64.or(i64.sub(t0, wasRoundedOutward), i64.of(1)), t0)),
  ];
}
