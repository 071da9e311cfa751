// How each dialect writes the 100-byte record: the inverse of dialects.ts.

import { quatToSwingTwist } from "../swing-twist.ts";
import type { Quat, Vec3 } from "../vectors.ts";
import type { RecordDialectName } from "../zone-terms.ts";
import {
  ACCELERATION_AT,
  ADR_ACCELERATION_UNITS,
  ADR_VELOCITY_UNITS,
  CLOCK_AT,
  FABRIC_ACCELERATION_UNITS,
  FABRIC_VELOCITY_UNITS,
  ID_AT,
  PAYLOAD_AT,
  PAYLOAD_WORDS,
  POSITION_AT,
  ROTATION_AT,
  VELOCITY_AT,
  XR_ANGLE_UNITS,
  XR_POSITION_UNITS,
} from "./record.ts";

/** One entity at one tick, in metres and seconds. A single instance is filled again and again. */
export class EntityState {
  id = 0;
  /** 0 to 255. */
  class = 0;
  /** 0 to 65,535. */
  owner = 0;
  /** 0 to 255. `xr-grid` does not carry it. */
  flags = 0;
  readonly position: Vec3 = new Vector();
  readonly velocity: Vec3 = new Vector();
  /** `xr-grid` does not carry it. */
  readonly acceleration: Vec3 = new Vector();
  /** `packed` carries it, and `xr-grid` in place of payload word 2 and the low half of word 3. */
  readonly rotation: Quat = new Rotation();
  /** Words 1 to 13 are the game's own. Word 0 is sent as class, owner and flags, whatever it holds here. */
  readonly payload = new Uint32Array(PAYLOAD_WORDS);

  /** Back to how it arrives. */
  reset(id: number): void {
    const { position, velocity, acceleration, rotation, payload } = this;
    this.id = id;
    this.class = this.owner = this.flags = 0;
    position.x = position.y = position.z = 0;
    velocity.x = velocity.y = velocity.z = 0;
    acceleration.x = acceleration.y = acceleration.z = 0;
    rotation.x = rotation.y = rotation.z = 0;
    rotation.w = 1;
    for (let word = 0; word < PAYLOAD_WORDS; word++) payload[word] = 0;
  }
}

// Classes, because V8 shares the layout of `{ x, y, z }` literals with unrelated code, which can box it.
class Vector {
  x = 0;
  y = 0;
  z = 0;
}

class Rotation extends Vector {
  w = 1;
}

export interface WireLimits {
  readonly maxId: number;
  /** The farthest that a coordinate can be from 0, in metres. */
  readonly maxCoordinate: number;
}

export interface RecordEncoder extends WireLimits {
  /** Whether its datagrams start with a frame header. */
  readonly framed: boolean;
  /** Writes all 100 bytes at `at`, and allocates nothing. The values must be within the limits. */
  write(view: DataView, at: number, entity: EntityState, clock: number): void;
}

/** The tick wraps at 2^24 and the counter at 256. Signed, so that V8 never boxes it. */
export function packClock(tick: number, counter: number): number {
  return (tick << 8) | (counter & 0xff);
}

const adr: RecordEncoder = {
  framed: false,
  maxId: 2 ** 31 - 1,
  maxCoordinate: Number.MAX_VALUE,
  write(view, at, entity, clock) {
    writeSharedFields(view, at, entity, clock);
    writeShorts(view, at + VELOCITY_AT, entity.velocity, ADR_VELOCITY_UNITS);
    writeShorts(view, at + ACCELERATION_AT, entity.acceleration, ADR_ACCELERATION_UNITS);
  },
};

const fabric: RecordEncoder = {
  framed: true,
  maxId: 2 ** 32 - 1,
  maxCoordinate: Number.MAX_VALUE,
  write(view, at, entity, clock) {
    writeSharedFields(view, at, entity, clock);
    writeShorts(view, at + VELOCITY_AT, entity.velocity, FABRIC_VELOCITY_UNITS);
    writeShorts(view, at + ACCELERATION_AT, entity.acceleration, FABRIC_ACCELERATION_UNITS);
  },
};

const angles = { swingY: 0, swingZ: 0, twist: 0 };

const xrGrid: RecordEncoder = {
  framed: false,
  maxId: 2 ** 32 - 1,
  maxCoordinate: Math.floor(Number.MAX_SAFE_INTEGER / XR_POSITION_UNITS),
  write(view, at, entity, clock) {
    writeIdClockAndPayload(view, at, entity, clock);
    view.setInt32(at + PAYLOAD_AT, (entity.class << 24) | entity.owner, true);
    writeMicrometres(view, at + POSITION_AT, entity.position.x);
    writeMicrometres(view, at + POSITION_AT + 8, entity.position.y);
    writeMicrometres(view, at + POSITION_AT + 16, entity.position.z);
    writeShorts(view, at + VELOCITY_AT, entity.velocity, FABRIC_VELOCITY_UNITS);
    writeShorts(view, at + ACCELERATION_AT, entity.acceleration, 0);
    quatToSwingTwist(entity.rotation, angles);
    view.setInt16(at + ROTATION_AT, toShort(angles.swingY * XR_ANGLE_UNITS), true);
    view.setInt16(at + ROTATION_AT + 2, toShort(angles.swingZ * XR_ANGLE_UNITS), true);
    view.setInt16(at + ROTATION_AT + 4, toShort(angles.twist * XR_ANGLE_UNITS), true);
  },
};

export const ENCODERS: Readonly<Record<RecordDialectName, RecordEncoder>> = {
  adr,
  fabric,
  "xr-grid": xrGrid,
};

/** What `adr` and `fabric` write alike. */
function writeSharedFields(view: DataView, at: number, entity: EntityState, clock: number): void {
  writeIdClockAndPayload(view, at, entity, clock);
  view.setInt32(at + PAYLOAD_AT, (entity.class << 24) | (entity.owner << 8) | entity.flags, true);
  view.setFloat64(at + POSITION_AT, entity.position.x, true);
  view.setFloat64(at + POSITION_AT + 8, entity.position.y, true);
  view.setFloat64(at + POSITION_AT + 16, entity.position.z, true);
}

function writeIdClockAndPayload(view: DataView, at: number, entity: EntityState, clock: number): void {
  view.setInt32(at + ID_AT, entity.id, true);
  view.setInt32(at + CLOCK_AT, clock, true);
  for (let word = 1; word < PAYLOAD_WORDS; word++) {
    view.setUint32(at + PAYLOAD_AT + 4 * word, entity.payload[word]!, true);
  }
}

function writeShorts(view: DataView, at: number, vector: Vec3, units: number): void {
  view.setInt16(at, toShort(vector.x * units), true);
  view.setInt16(at + 2, toShort(vector.y * units), true);
  view.setInt16(at + 4, toShort(vector.z * units), true);
}

/** Truncates towards zero and clamps, as the V-Sekai server does. */
function toShort(value: number): number {
  return Math.max(-32767, Math.min(32767, value)) | 0;
}

function writeMicrometres(view: DataView, at: number, metres: number): void {
  const micrometres = Math.round(metres * XR_POSITION_UNITS);
  view.setInt32(at, micrometres | 0, true);
  view.setInt32(at + 4, Math.floor(micrometres / 2 ** 32), true);
}
