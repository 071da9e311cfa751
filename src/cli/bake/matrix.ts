// 4 x 4 transforms, column by column, as three.js and glTF keep them.

export const IDENTITY: readonly number[] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** The transform that applies `inner` and then `outer`. */
export function multiply(outer: ArrayLike<number>, inner: ArrayLike<number>): number[] {
  return IDENTITY.map((_, at) => {
    const row = at % 4;
    let sum = 0;
    for (let term = 0; term < 4; term++) sum += outer[4 * term + row]! * inner[at - row + term]!;
    return sum;
  });
}

/** Below zero for a transform that mirrors. */
export function determinant(m: readonly number[]): number {
  return (
    m[0]! * (m[5]! * m[10]! - m[6]! * m[9]!) -
    m[4]! * (m[1]! * m[10]! - m[2]! * m[9]!) +
    m[8]! * (m[1]! * m[6]! - m[2]! * m[5]!)
  );
}
