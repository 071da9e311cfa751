import { SkeinError } from "../errors.ts";
import type { Quat, Vec3 } from "../vectors.ts";
import { fromHalf, HALF_ONE, toHalf } from "./half.ts";
import {
  DATA,
  HIGH_BITS,
  IDENTITY,
  isInWorld,
  KIND_SHIFT,
  LOOK,
  MOTION,
  PLACE,
  PLACE_HIGH,
  SHAPE,
  SLOT_MASK,
  SNORM_ONE,
  STAMPS_PER_SECOND,
  stampsBetween,
  TIME,
  UNITS_PER_METRE,
  WORLD_RADIUS,
} from "./record.ts";

/** Position, velocity and acceleration in one flat object, which hot loops fill and reuse. */
export interface Motion extends Vec3 {
  vx: number;
  vy: number;
  vz: number;
  ax: number;
  ay: number;
  az: number;
}

const WORD = 2 ** 32;
const HIGH_MASK = (1 << HIGH_BITS) - 1;
const UPPER_HALF = ~0xffff;

/**
 * A cursor over one pose record. Setters take objects, not numbers, because V8 boxes each fraction
 * that it passes to a function it has not inlined.
 */
export class PoseRow {
  /** The record's first word. */
  at = 0;
  /** The time that `setPosition` and `setMotion` write. */
  stamp = 0;

  constructor(
    public words: Int32Array,
    public floats: Float32Array = new Float32Array(words.buffer, words.byteOffset, words.length),
  ) {}

  get alive(): boolean {
    return this.words[this.at + IDENTITY]! < 0;
  }

  get slot(): number {
    return this.words[this.at + IDENTITY]! & SLOT_MASK;
  }

  get kind(): number {
    return this.words[this.at + LOOK]! >>> KIND_SHIFT;
  }

  get color(): number {
    return this.words[this.at + LOOK]! & 0xffffff;
  }

  get time(): number {
    return this.words[this.at + TIME]!;
  }

  /** At rest at the origin, unturned, of scale 1 and white. The identity word is the caller's to set. */
  reset(kind: number): void {
    const { words, at } = this;
    for (let axis = 0; axis < 3; axis++) {
      words[at + PLACE + axis] = words[at + MOTION + axis] = words[at + DATA + axis] = 0;
      words[at + SHAPE + axis] = HALF_ONE << 16;
    }
    words[at + PLACE_HIGH] = 0;
    words[at + TIME] = this.stamp;
    words[at + LOOK] = (kind << KIND_SHIFT) | 0xffffff;
  }

  setPosition(position: Vec3): void {
    const { words, at } = this;
    const x = Math.floor(position.x * UNITS_PER_METRE + 0.5);
    const y = Math.floor(position.y * UNITS_PER_METRE + 0.5);
    const z = Math.floor(position.z * UNITS_PER_METRE + 0.5);
    // Within 131 km of the origin, the low words hold it all.
    words[at + PLACE_HIGH] = (x | 0) === x && (y | 0) === y && (z | 0) === z ? 0 : highBits(position);
    words[at + PLACE] = x;
    words[at + PLACE + 1] = y;
    words[at + PLACE + 2] = z;
    words[at + TIME] = this.stamp;
  }

  setMotion(motion: Motion): void {
    this.setPosition(motion);
    const { words, at } = this;
    words[at + MOTION] = toHalf(motion.vx) | (toHalf(motion.ax) << 16);
    words[at + MOTION + 1] = toHalf(motion.vy) | (toHalf(motion.ay) << 16);
    words[at + MOTION + 2] = toHalf(motion.vz) | (toHalf(motion.az) << 16);
  }

  /** Stores the unit quaternion's stereographic projection: three numbers, equally precise everywhere. */
  setRotation(rotation: Quat): void {
    const { words } = this;
    const at = this.at + SHAPE;
    const scale = SNORM_ONE / (rotation.w + (rotation.w < 0 ? -1 : 1));
    words[at] = (words[at]! & UPPER_HALF) | (Math.floor(rotation.x * scale + 0.5) & 0xffff);
    words[at + 1] = (words[at + 1]! & UPPER_HALF) | (Math.floor(rotation.y * scale + 0.5) & 0xffff);
    words[at + 2] = (words[at + 2]! & UPPER_HALF) | (Math.floor(rotation.z * scale + 0.5) & 0xffff);
  }

  setScale(scale: Vec3): void {
    const { words } = this;
    const at = this.at + SHAPE;
    words[at] = (words[at]! & 0xffff) | (toHalf(scale.x) << 16);
    words[at + 1] = (words[at + 1]! & 0xffff) | (toHalf(scale.y) << 16);
    words[at + 2] = (words[at + 2]! & 0xffff) | (toHalf(scale.z) << 16);
  }

  /** `0xRRGGBB`, in sRGB. */
  setColor(color: number): void {
    const at = this.at + LOOK;
    this.words[at] = (this.words[at]! & ~0xffffff) | (color & 0xffffff);
  }

  setData(data: Vec3): void {
    const { floats } = this;
    const at = this.at + DATA;
    floats[at] = data.x;
    floats[at + 1] = data.y;
    floats[at + 2] = data.z;
  }

  getPosition(out: Vec3): void {
    const { words, at } = this;
    const high = words[at + PLACE_HIGH]!;
    const spare = 32 - HIGH_BITS;
    out.x = (((high << spare) >> spare) * WORD + words[at + PLACE]!) / UNITS_PER_METRE;
    out.y = (((high << (spare - HIGH_BITS)) >> spare) * WORD + words[at + PLACE + 1]!) / UNITS_PER_METRE;
    out.z = (((high << (spare - 2 * HIGH_BITS)) >> spare) * WORD + words[at + PLACE + 2]!) / UNITS_PER_METRE;
  }

  /** Where its velocity and acceleration take it by `stamp`, going at most `horizon` stamps either way. */
  getPositionAt(stamp: number, horizon: number, out: Vec3): void {
    this.getPosition(out);
    const { words, at } = this;
    const seconds =
      Math.max(-horizon, Math.min(horizon, stampsBetween(this.time, stamp))) / STAMPS_PER_SECOND;
    const x = words[at + MOTION]!;
    const y = words[at + MOTION + 1]!;
    const z = words[at + MOTION + 2]!;
    out.x += (fromHalf(x) + 0.5 * fromHalf(x >> 16) * seconds) * seconds;
    out.y += (fromHalf(y) + 0.5 * fromHalf(y >> 16) * seconds) * seconds;
    out.z += (fromHalf(z) + 0.5 * fromHalf(z >> 16) * seconds) * seconds;
  }

  getVelocity(out: Vec3): void {
    this.getHalves(MOTION, 0, out);
  }

  getAcceleration(out: Vec3): void {
    this.getHalves(MOTION, 16, out);
  }

  getScale(out: Vec3): void {
    this.getHalves(SHAPE, 16, out);
  }

  getRotation(out: Quat): void {
    const { words } = this;
    const at = this.at + SHAPE;
    const x = ((words[at]! << 16) >> 16) / SNORM_ONE;
    const y = ((words[at + 1]! << 16) >> 16) / SNORM_ONE;
    const z = ((words[at + 2]! << 16) >> 16) / SNORM_ONE;
    const scale = 2 / (1 + x * x + y * y + z * z);
    out.x = x * scale;
    out.y = y * scale;
    out.z = z * scale;
    out.w = scale - 1;
  }

  getData(out: Vec3): void {
    const at = this.at + DATA;
    out.x = this.floats[at]!;
    out.y = this.floats[at + 1]!;
    out.z = this.floats[at + 2]!;
  }

  private getHalves(quad: number, shift: number, out: Vec3): void {
    const at = this.at + quad;
    out.x = fromHalf(this.words[at]! >> shift);
    out.y = fromHalf(this.words[at + 1]! >> shift);
    out.z = fromHalf(this.words[at + 2]! >> shift);
  }
}

function highBits(position: Vec3): number {
  if (isInWorld(position)) {
    return (
      highPart(position.x) | (highPart(position.y) << HIGH_BITS) | (highPart(position.z) << (2 * HIGH_BITS))
    );
  }
  throw new SkeinError(
    "bad-argument",
    `(${position.x}, ${position.y}, ${position.z}) is not a position in the world.`,
    `Keep each coordinate finite and within ${WORLD_RADIUS} m of 0.`,
  );
}

/** The low word is signed, so what is left over is an exact multiple of 2^32. */
function highPart(metres: number): number {
  const units = Math.floor(metres * UNITS_PER_METRE + 0.5);
  return ((units - (units | 0)) / WORD) & HIGH_MASK;
}
