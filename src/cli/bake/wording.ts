// Pieces of the baker's messages.

export const IF_CENTIMETRES = 'If it is in centimetres, set "model": { "scale": 0.01 } in the sidecar.';

export const rounded = (value: number, digits = 4): number => Number(value.toPrecision(digits));

export const describeSize = (size: number[]): string => `${size.map((side) => rounded(side)).join(" x ")} m`;

export const describePoint = (point: number[]): string =>
  `[${point.map((value) => rounded(value, 6)).join(", ")}]`;
