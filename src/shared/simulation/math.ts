// JavaScript lets each engine round `Math.sin` and its kin in its own way. These use only the four
// operations and the square root, which it does not. Replays depend on every bit of them.

const HALF_PI = Math.PI / 2;
// π/2 and ln 2, each in parts whose leading ones have so few bits that their multiples are exact.
const HALF_PI_PARTS = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21] as const;
const LN2_PARTS = [0.6931471803691238, 1.9082149292705877e-10] as const;
const bits = new DataView(new ArrayBuffer(8));

export const sin = (radians: number): number => wave(radians, 0);
export const cos = (radians: number): number => wave(radians, 1);
export const tan = (radians: number): number => sin(radians) / cos(radians);
export const asin = (sine: number): number => atan2(sine, Math.sqrt((1 - sine) * (1 + sine)));
export const acos = (cosine: number): number => atan2(Math.sqrt((1 - cosine) * (1 + cosine)), cosine);
export const hypot = (...sides: number[]): number =>
  Math.sqrt(sides.reduce((sum, side) => sum + side * side, 0));

/** The sine, moved on by so many quarter turns. */
function wave(radians: number, quarterTurns: number): number {
  const turns = Math.round(radians / HALF_PI);
  const rest = radians - turns * HALF_PI_PARTS[0] - turns * HALF_PI_PARTS[1] - turns * HALF_PI_PARTS[2];
  const quadrant = ((turns % 4) + 4 + quarterTurns) % 4;
  const isSine = quadrant % 2 === 0;
  let series = 1;
  for (let order = isSine ? 19 : 18; order > 1; order -= 2)
    series = 1 - (series * rest * rest) / (order * (order - 1));
  const value = isSine ? rest * series : series;
  return Math.max(-1, Math.min(1, quadrant < 2 ? value : -value));
}

export function atan(slope: number): number {
  if (Math.abs(slope) > 1) return Math.sign(slope) * HALF_PI - atan(1 / slope);
  // Halving the angle twice makes the series short.
  const half = slope / (1 + Math.sqrt(1 + slope * slope));
  const quarter = half / (1 + Math.sqrt(1 + half * half));
  return 4 * oddSeries(quarter, -quarter * quarter);
}

export function atan2(y: number, x: number): number {
  const isLeft = x < 0 || Object.is(x, -0);
  const isBelow = y < 0 || Object.is(y, -0);
  const isDiagonal = Math.abs(x) === Math.abs(y);
  const angle = atan(isDiagonal ? Math.abs(Math.sign(y)) : Math.abs(y / x));
  return (isBelow ? -1 : 1) * (isLeft ? Math.PI - angle : angle);
}

export function exp(power: number): number {
  if (Math.abs(power) > 750) return power > 0 ? Number.POSITIVE_INFINITY : 0;
  const doublings = Math.round(power / Math.LN2);
  const rest = power - doublings * LN2_PARTS[0] - doublings * LN2_PARTS[1];
  let series = 1;
  for (let order = 15; order > 0; order--) series = 1 + (series * rest) / order;
  // In two halves, since the whole factor may be out of range where the result is not.
  return series * powerOfTwo(doublings >> 1) * powerOfTwo(doublings - (doublings >> 1));
}

export function log(value: number): number {
  if (!(value > 0)) return value === 0 ? Number.NEGATIVE_INFINITY : Number.NaN;
  if (value === Number.POSITIVE_INFINITY) return value;
  if (value < 1e-300) return log(value * powerOfTwo(128)) - 128 * Math.LN2;
  bits.setFloat64(0, value / Math.SQRT2);
  const doublings = (bits.getUint16(0) >> 4) - 1022;
  const near1 = value / 4 / powerOfTwo(doublings - 2);
  const ratio = (near1 - 1) / (near1 + 1);
  return doublings * LN2_PARTS[0] + (2 * oddSeries(ratio, ratio * ratio) + doublings * LN2_PARTS[1]);
}

export function pow(base: number, power: number): number {
  if (!Number.isInteger(power)) return exp(power * log(base));
  let result = 1;
  for (let left = Math.abs(power), square = base; left > 0; left = Math.floor(left / 2), square *= square) {
    if (left % 2 === 1) result *= square;
  }
  return power < 0 ? 1 / result : result;
}

/** x (1 + s/3 + s²/5 + ...): the inverse tangent where s is -x², and the hyperbolic one where it is x². */
function oddSeries(x: number, s: number): number {
  let series = 0;
  for (let order = 25; order > 0; order -= 2) series = 1 / order + series * s;
  return x * series;
}

function powerOfTwo(exponent: number): number {
  bits.setUint32(0, (exponent + 1023) << 20);
  bits.setUint32(4, 0);
  return bits.getFloat64(0);
}
