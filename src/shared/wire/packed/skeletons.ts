// The records of a skeleton packet. None depends on an earlier one, so a loss needs no repair.

import { BONE_COUNT } from "../../humanoid/contract.ts";
import type { BitReader, BitWriter } from "./bits.ts";
import { readRotation, writeRotation } from "./records.ts";

export const AXIS_COUNT = 3 * BONE_COUNT;
export const AXIS_ONE = 127;
const UNITS_PER_METRE = 256;
const BLOCK_BITS = 15;
const BLOCK = 2 ** BLOCK_BITS;
const COUNT_ORDER = 4;

/** One avatar as the wire has it. A single instance is filled again and again. */
export class SkeletonRecord {
  player = 0;
  /** Then the axes that it leaves out are 0. Otherwise they are as before. */
  isWhole = false;
  readonly position = { x: 0, y: 0, z: 0 };
  /** Packed. */
  rotation = 0;
  count = 0;
  /** Rising: three times the bone, plus 0, 1 or 2 for x, y or z. */
  readonly axes = new Uint8Array(AXIS_COUNT);
  readonly values = new Int8Array(AXIS_COUNT);
}

export const toSkeletonUnits = (metres: number): number => Math.round(metres * UNITS_PER_METRE);

export function writeSkeleton(out: BitWriter, record: SkeletonRecord): void {
  const { position, axes, values, count } = record;
  out.write(record.player, 16);
  out.write(record.isWhole ? 1 : 0, 1);
  for (const metres of [position.x, position.y, position.z]) {
    const units = toSkeletonUnits(metres);
    const blocks = Math.floor(units / BLOCK + 0.5);
    out.writeSigned(blocks, 0);
    out.write(units - blocks * BLOCK + BLOCK / 2, BLOCK_BITS);
  }
  writeRotation(out, record.rotation);
  out.writeUnsigned(count, COUNT_ORDER);
  for (let at = 0; at < count; at++) {
    out.writeUnsigned(axes[at]! - (at === 0 ? 0 : axes[at - 1]! + 1), 0);
    out.write(values[at]! & 0xff, 8);
  }
}

/** False if it is malformed. */
export function readSkeleton(bits: BitReader, record: SkeletonRecord): boolean {
  const { position, axes, values } = record;
  record.player = bits.read(16);
  record.isWhole = bits.read(1) === 1;
  position.x = readCoordinate(bits);
  position.y = readCoordinate(bits);
  position.z = readCoordinate(bits);
  record.rotation = readRotation(bits);
  record.count = bits.readUnsigned(COUNT_ORDER);
  for (let at = 0, axis = -1; at < record.count && !bits.isBroken; at++) {
    axis += 1 + bits.readUnsigned(0);
    if (axis >= AXIS_COUNT) return false;
    axes[at] = axis;
    values[at] = bits.read(8);
  }
  return !bits.isBroken;
}

function readCoordinate(bits: BitReader): number {
  return (bits.readSigned(0) * BLOCK + bits.read(BLOCK_BITS) - BLOCK / 2) / UNITS_PER_METRE;
}
