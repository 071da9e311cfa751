// Geometry on lists of numbers, with the same bits on every host.

import { asin, atan2, cos, sin } from "../../../../shared/simulation/math.ts";

export type Parts = readonly number[];
type Four = [number, number, number, number];

export const dot = (a: Parts, b: Parts): number => a.reduce((sum, part, index) => sum + part * b[index]!, 0);
export const lengthOf = (a: Parts): number => Math.sqrt(dot(a, a));
export const scaled = (a: Parts, factor: number): number[] => a.map((part) => part * factor);
export const difference = (a: Parts, b: Parts): number[] => a.map((part, index) => part - b[index]!);
export const mix = (a: Parts, b: Parts, share: number): number[] =>
  a.map((part, index) => part + (b[index]! - part) * share);

export function normalized(a: Parts): Parts {
  const length = lengthOf(a);
  return length === 0 ? a : a.map((part) => part / length);
}

/** Two-dimensional vectors count as lying in the plane z = 0. */
export function cross(a: Parts, b: Parts): number[] {
  const [[ax = 0, ay = 0, az = 0], [bx = 0, by = 0, bz = 0]] = [a, b];
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

/** With a sign in two dimensions. */
export function angleBetween(a: Parts, b: Parts): number {
  return atan2(a.length === 2 ? cross(a, b)[2]! : lengthOf(cross(a, b)), dot(a, b));
}

export function turned([x = 0, y = 0]: Parts, angle: number): number[] {
  return [x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle)];
}

export function quaternionProduct(a: Parts, b: Parts): number[] {
  const [aw, bw] = [a[3]!, b[3]!];
  const axis = cross(a, b).map((part, index) => part + aw * b[index]! + bw * a[index]!);
  return [...axis, aw * bw - dot(a.slice(0, 3), b)];
}

export function rotate(quaternion: Parts, vector: Parts): number[] {
  const twice = scaled(cross(quaternion, vector), 2);
  return cross(quaternion, twice).map(
    (part, index) => vector[index]! + quaternion[3]! * twice[index]! + part,
  );
}

export const aboutAxis = (axis: Parts, angle: number): number[] => [
  ...scaled(axis, sin(angle / 2)),
  cos(angle / 2),
];

/** Godot's order of Euler angles: about Y, then X, then Z. */
export function fromEuler([x = 0, y = 0, z = 0]: Parts): number[] {
  const [sx, cx, sy, cy, sz, cz] = [sin(x / 2), cos(x / 2), sin(y / 2), cos(y / 2), sin(z / 2), cos(z / 2)];
  return [
    cy * sx * cz + sy * cx * sz,
    sy * cx * cz - cy * sx * sz,
    cy * cx * sz - sy * sx * cz,
    cy * cx * cz + sy * sx * sz,
  ];
}

export function toEuler(quaternion: Parts): number[] {
  const [x, y, z, w] = quaternion as Four;
  const sine = 2 * (w * x - y * z);
  if (Math.abs(sine) > 0.9999999)
    return [Math.sign(sine) * (Math.PI / 2), atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 0];
  return [
    asin(sine),
    atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y)),
    atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z)),
  ];
}
