// Reads pose records in a shader. The layout is that of shared/channel/record.ts.

import * as tsl from "three/tsl";
import { float, int, ivec3, uint, uvec3, vec2, vec3, vec4 } from "three/tsl";
import type { Node } from "three/webgpu";
import {
  EPOCH_MASK,
  HAS_LOOK,
  HIGH_BITS,
  IS_LOOK,
  KIND_SHIFT,
  SLOT_MASK,
  STAMP_BITS,
  UNITS_PER_METRE,
} from "../../shared/channel/record.ts";

export type Quad = Node<"uvec4">;

export interface MotionQuads {
  place: Quad;
  motion: Quad;
}

export interface LookQuads {
  shape: Quad;
  data: Quad;
}

// three.js leaves the results of these untyped.
const unpackHalves = (word: Node<"uint">) => tsl.unpackHalf2x16(word) as unknown as Node<"vec2">;
const unpackSnorms = (word: Node<"uint">) => tsl.unpackSnorm2x16(word) as unknown as Node<"vec2">;
const bitsToFloat = (word: Node<"uint">) => tsl.uintBitsToFloat(word) as unknown as Node<"float">;
export const floatToBits = (value: Node<"float">) => tsl.floatBitsToUint(value) as unknown as Node<"uint">;

export const identityOf = (record: MotionQuads) => record.place.w;
export const slotOf = (record: MotionQuads) => identityOf(record).bitAnd(uint(SLOT_MASK));
export const epochOf = (record: MotionQuads) => identityOf(record).bitAnd(uint(EPOCH_MASK));
export const isAlive = (record: MotionQuads) => identityOf(record).shiftRight(uint(31)).equal(uint(1));
const hasFlag = (record: MotionQuads, flag: number) =>
  identityOf(record).bitAnd(uint(flag)).notEqual(uint(0));
/** False where the quads are really those of a look record. */
export const isMotion = (record: MotionQuads) => hasFlag(record, IS_LOOK).not();
export const hasLook = (record: MotionQuads) => hasFlag(record, HAS_LOOK);
export const kindOf = (record: LookQuads) => record.data.w.shiftRight(uint(KIND_SHIFT));
export const timeOf = (record: MotionQuads) => record.motion.w;

export const velocityOf = (record: MotionQuads) => halves(record.motion, "x");
export const accelerationOf = (record: MotionQuads) => halves(record.motion, "y");
export const scaleOf = (shape: Quad) => halves(shape, "y");
export const floatsOf = (quad: Quad) => vec3(bitsToFloat(quad.x), bitsToFloat(quad.y), bitsToFloat(quad.z));

export function srgbOf({ data }: LookQuads): Node<"vec3"> {
  const byte = (shift: number) => float(data.w.shiftRight(uint(shift)).bitAnd(uint(0xff)));
  return vec3(byte(16), byte(8), byte(0)).div(255);
}

export function rotationOf(shape: Quad): Node<"vec4"> {
  const projected = vec3(unpackSnorms(shape.x).x, unpackSnorms(shape.y).x, unpackSnorms(shape.z).x);
  const scale = float(2).div(projected.dot(projected).add(1));
  return vec4(projected.mul(scale), scale.sub(1));
}

/** The inverse of `rotationOf` and `scaleOf`. */
export function packShape(rotation: Node<"vec4">, scale: Node<"vec3">): Node<"uvec3"> {
  const projected = rotation.xyz.div(rotation.w.add(rotation.w.lessThan(0).select(-1, 1)));
  const word = (axis: "x" | "y" | "z") => {
    const low = tsl.packSnorm2x16(vec2(projected[axis], 0)) as unknown as Node<"uint">;
    const high = tsl.packHalf2x16(vec2(0, scale[axis])) as unknown as Node<"uint">;
    return low.bitOr(high);
  };
  return uvec3(word("x"), word("y"), word("z"));
}

/** A fixed-point position: signed low words, and how many times 2^32 units to add to them. */
interface Place {
  low: Node<"ivec3">;
  high: Node<"vec3">;
}

export function placeOf({ place, shape }: MotionQuads & LookQuads): Place {
  const high = (axis: number) => float(signExtend(shape.w.shiftRight(uint(axis * HIGH_BITS)), HIGH_BITS));
  return { low: ivec3(place.xyz), high: vec3(high(0), high(1), high(2)) };
}

/** `to - from` by the low words alone, which is right for positions within 131 km of each other. */
export const unitsBetween = (from: Node<"ivec3"> | Node<"uvec3">, to: Node<"ivec3"> | Node<"uvec3">) =>
  vec3(ivec3(uvec3(to).sub(uvec3(from))));

/** `to - from` in metres. The subtraction is in integers, so it is exact however far out both are. */
export function metresBetween(from: Place, to: Place): Node<"vec3"> {
  const wrapped = unitsBetween(from.low, to.low);
  const carry = vec3(to.low)
    .sub(vec3(from.low))
    .sub(wrapped)
    .div(2 ** 32)
    .round();
  const words = to.high.sub(from.high).add(carry);
  return wrapped.div(UNITS_PER_METRE).add(words.mul(2 ** 32 / UNITS_PER_METRE));
}

/** Times too are subtracted as integers, so a tab that is open for weeks loses no precision. */
export const stampsBetween = (from: Node<"uint">, to: Node<"uint">) =>
  float(signExtend(to.sub(from), STAMP_BITS));
export const stampsSince = (from: Node<"uint">, to: Node<"uint">) =>
  float(to.sub(from).bitAnd(uint(2 ** STAMP_BITS - 1)));

function signExtend(word: Node<"uint">, bits: number): Node<"int"> {
  return int(word.shiftLeft(uint(32 - bits))).shiftRight(int(32 - bits));
}

function halves(quad: Quad, half: "x" | "y"): Node<"vec3"> {
  return vec3(unpackHalves(quad.x)[half], unpackHalves(quad.y)[half], unpackHalves(quad.z)[half]);
}
