import type { Quat, Vec3 } from "../vectors.ts";
import { highBits, isNear, isNearFloat, toMetres, toUnits } from "./fixed-point.ts";
import { bitsToHalf, fromHalf, HALF_ONE, toHalf } from "./half.ts";
import {
  ALIVE,
  COLOR,
  DATA,
  HAS_LOOK,
  IDENTITY,
  IS_FAR,
  IS_LOOK,
  KIND_SHIFT,
  MOTION,
  PLACE,
  PLACE_HIGH,
  RECORD_WORDS,
  SHAPE,
  SLOT_MASK,
  SNORM_ONE,
  STAMPS_PER_SECOND,
  stampsBetween,
  TIME,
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

/** A `Motion` in an array, in the order of its fields. */
export const MOTION_FLOATS = 9;
const LOWER_HALF = 0xffff;

/**
 * A cursor over one entity's two records. Setters take objects, not numbers, because V8 boxes each
 * fraction that it passes to a function it has not inlined.
 */
export class PoseRow {
  /** The motion record's first word. */
  at = 0;
  /** The time that `setPosition` and `setMotion` write. */
  stamp = 0;
  /** How many entities this cursor has flagged with `HAS_LOOK`. */
  changedLooks = 0;
  floats: Float32Array;

  constructor(
    public words: Int32Array,
    /** How many words after a motion record its look record starts. */
    readonly lookGap = RECORD_WORDS,
  ) {
    this.floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  }

  get alive(): boolean {
    return this.words[this.at + IDENTITY]! < 0;
  }

  get slot(): number {
    return this.words[this.at + IDENTITY]! & SLOT_MASK;
  }

  get kind(): number {
    return this.words[this.at + this.lookGap + COLOR]! >>> KIND_SHIFT;
  }

  get color(): number {
    return this.words[this.at + this.lookGap + COLOR]! & 0xffffff;
  }

  get time(): number {
    return this.words[this.at + TIME]!;
  }

  /** At rest at the origin, unturned, of scale 1 and white. */
  reset(kind: number): void {
    const { words, at } = this;
    const look = at + this.lookGap;
    for (let axis = 0; axis < 3; axis++) {
      words[at + PLACE + axis] = words[at + MOTION + axis] = words[look + DATA + axis] = 0;
      words[look + SHAPE + axis] = HALF_ONE << 16;
    }
    words[at + TIME] = this.stamp;
    words[look + COLOR] = (kind << KIND_SHIFT) | 0xffffff;
    this.setHighBits(0);
    this.flagLook();
  }

  setPosition(position: Vec3): void {
    const { words, at } = this;
    const x = toUnits(position.x);
    const y = toUnits(position.y);
    const z = toUnits(position.z);
    if (!isNear(x, y, z) || words[at + IDENTITY]! & IS_FAR) this.setHighBits(highBits(position));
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

  /**
   * `setMotion` for this entity and its neighbours, from nine floats each, which `bits` views too. It stops
   * at one that is dead or far out, and returns how many it wrote.
   */
  setNearMotions(motions: Float32Array, bits: Int32Array, first: number, count: number): number {
    const { words, stamp } = this;
    let from = MOTION_FLOATS * first;
    let at = this.at;
    for (let done = 0; done < count; done++, from += MOTION_FLOATS, at += RECORD_WORDS) {
      const isNearby =
        isNearFloat(bits[from]!) && isNearFloat(bits[from + 1]!) && isNearFloat(bits[from + 2]!);
      if (!isNearby || (words[at + IDENTITY]! & (ALIVE | IS_FAR)) !== ALIVE) return done;
      words[at + PLACE] = toUnits(motions[from]!);
      words[at + PLACE + 1] = toUnits(motions[from + 1]!);
      words[at + PLACE + 2] = toUnits(motions[from + 2]!);
      words[at + MOTION] = bitsToHalf(bits[from + 3]!) | (bitsToHalf(bits[from + 6]!) << 16);
      words[at + MOTION + 1] = bitsToHalf(bits[from + 4]!) | (bitsToHalf(bits[from + 7]!) << 16);
      words[at + MOTION + 2] = bitsToHalf(bits[from + 5]!) | (bitsToHalf(bits[from + 8]!) << 16);
      words[at + TIME] = stamp;
    }
    return count;
  }

  /** Stores the unit quaternion's stereographic projection: three numbers, equally precise everywhere. */
  setRotation(rotation: Quat): void {
    const scale = SNORM_ONE / (rotation.w + (rotation.w < 0 ? -1 : 1));
    this.setLook(SHAPE, LOWER_HALF, Math.floor(rotation.x * scale + 0.5));
    this.setLook(SHAPE + 1, LOWER_HALF, Math.floor(rotation.y * scale + 0.5));
    this.setLook(SHAPE + 2, LOWER_HALF, Math.floor(rotation.z * scale + 0.5));
  }

  setScale(scale: Vec3): void {
    this.setLook(SHAPE, ~LOWER_HALF, toHalf(scale.x) << 16);
    this.setLook(SHAPE + 1, ~LOWER_HALF, toHalf(scale.y) << 16);
    this.setLook(SHAPE + 2, ~LOWER_HALF, toHalf(scale.z) << 16);
  }

  /** `0xRRGGBB`, in sRGB. */
  setColor(color: number): void {
    this.setLook(COLOR, 0xffffff, color);
  }

  setData(data: Vec3): void {
    const { floats } = this;
    const at = this.at + this.lookGap + DATA;
    const x = Math.fround(data.x);
    const y = Math.fround(data.y);
    const z = Math.fround(data.z);
    if (floats[at] === x && floats[at + 1] === y && floats[at + 2] === z) return;
    floats[at] = x;
    floats[at + 1] = y;
    floats[at + 2] = z;
    this.flagLook();
  }

  getPosition(out: Vec3): void {
    const { words, at } = this;
    const high = words[at + IDENTITY]! & IS_FAR ? words[at + this.lookGap + PLACE_HIGH]! : 0;
    out.x = toMetres(words[at + PLACE]!, high, 0);
    out.y = toMetres(words[at + PLACE + 1]!, high, 1);
    out.z = toMetres(words[at + PLACE + 2]!, high, 2);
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
    this.getHalves(this.lookGap + SHAPE, 16, out);
  }

  getRotation(out: Quat): void {
    const { words } = this;
    const at = this.at + this.lookGap + SHAPE;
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
    const at = this.at + this.lookGap + DATA;
    out.x = this.floats[at]!;
    out.y = this.floats[at + 1]!;
    out.z = this.floats[at + 2]!;
  }

  /** Writing what is there already costs the ring nothing. */
  private setLook(word: number, mask: number, value: number): void {
    const at = this.at + this.lookGap + word;
    const difference = (this.words[at]! ^ value) & mask;
    if (difference === 0) return;
    this.words[at]! ^= difference;
    this.flagLook();
  }

  private flagLook(): void {
    const identity = this.words[this.at + IDENTITY]!;
    if (identity & HAS_LOOK) return;
    this.words[this.at + IDENTITY] = identity | HAS_LOOK;
    this.changedLooks++;
  }

  private setHighBits(high: number): void {
    const { words, at } = this;
    words[at + IDENTITY] = (words[at + IDENTITY]! & ~IS_FAR) | (high === 0 ? 0 : IS_FAR);
    this.setLook(PLACE_HIGH, ~IS_LOOK, high);
  }

  private getHalves(quad: number, shift: number, out: Vec3): void {
    const at = this.at + quad;
    out.x = fromHalf(this.words[at]! >> shift);
    out.y = fromHalf(this.words[at + 1]! >> shift);
    out.z = fromHalf(this.words[at + 2]! >> shift);
  }
}
