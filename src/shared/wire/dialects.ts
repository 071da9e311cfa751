// How each dialect reads the 100-byte record.

import { ENTITY_CLASSES, type RecordDialectName } from "../zone-terms.ts";
import {
  ADR_ACCELERATION_UNITS,
  ADR_VELOCITY_UNITS,
  CLOCK_AT,
  FABRIC_ACCELERATION_UNITS,
  FABRIC_VELOCITY_UNITS,
  FIRST_ASSET_ID,
  FIRST_KNOT_ID,
  FIRST_PLAYER_ID,
  ID_AT,
  KNOT_COLOR_AT,
  PAYLOAD_AT,
  POSITION_AT,
  ROTATION_AT,
  VELOCITY_AT,
  type WireRecord,
  XR_ANGLE_UNITS,
  XR_POSITION_UNITS,
} from "./record.ts";

export interface Dialect {
  readonly name: RecordDialectName;
  readonly hasRotation: boolean;
  /** Wire units in one SI unit. `read` multiplies by their inverses, which is faster and a last digit less exact. */
  readonly velocityUnits: number;
  readonly accelerationUnits: number;
  /** Fills every field of `out` from the record at byte `at`. Allocates nothing. */
  read(view: DataView, at: number, out: WireRecord): void;
}

const ADR_STEPS = { velocity: 1 / ADR_VELOCITY_UNITS, acceleration: 1 / ADR_ACCELERATION_UNITS };
const FABRIC_STEPS = { velocity: 1 / FABRIC_VELOCITY_UNITS, acceleration: 1 / FABRIC_ACCELERATION_UNITS };

const adr: Dialect = {
  name: "adr",
  hasRotation: false,
  velocityUnits: ADR_VELOCITY_UNITS,
  accelerationUnits: ADR_ACCELERATION_UNITS,
  read(view, at, out) {
    out.id = view.getInt32(at + ID_AT, true);
    readSharedFields(view, at, out);
    readRates(view, at, ADR_STEPS, out);
  },
};

const fabric: Dialect = {
  name: "fabric",
  hasRotation: false,
  velocityUnits: FABRIC_VELOCITY_UNITS,
  accelerationUnits: FABRIC_ACCELERATION_UNITS,
  read(view, at, out) {
    const id = view.getUint32(at + ID_AT, true);
    out.id = id;
    readSharedFields(view, at, out);
    readRates(view, at, FABRIC_STEPS, out);
    if (id >= FIRST_KNOT_ID && id < FIRST_PLAYER_ID) {
      // A pen knot's first word is its stroke's id, so only the id tells what it is.
      out.class = ENTITY_CLASSES.effect;
      out.owner = out.flags = 0;
      out.color = view.getUint32(at + KNOT_COLOR_AT, true) >>> 8;
    } else if (id >= FIRST_ASSET_ID && out.class === ENTITY_CLASSES.asset) {
      // These bits belong to the asset's id.
      out.owner = out.flags = 0;
    }
  },
};

const xrGrid: Dialect = {
  name: "xr-grid",
  hasRotation: true,
  velocityUnits: FABRIC_VELOCITY_UNITS,
  accelerationUnits: FABRIC_ACCELERATION_UNITS,
  read(view, at, out) {
    out.id = view.getUint32(at + ID_AT, true);
    out.class = view.getUint8(at + PAYLOAD_AT + 3);
    out.owner = view.getUint16(at + PAYLOAD_AT, true);
    out.flags = 0;
    out.tick = view.getUint32(at + CLOCK_AT, true) >>> 8;
    out.x = readInt64(view, at + POSITION_AT) / XR_POSITION_UNITS;
    out.y = readInt64(view, at + POSITION_AT + 8) / XR_POSITION_UNITS;
    out.z = readInt64(view, at + POSITION_AT + 16) / XR_POSITION_UNITS;
    readRates(view, at, FABRIC_STEPS, out);
    out.ax = out.ay = out.az = 0;
    out.swingY = view.getInt16(at + ROTATION_AT, true) / XR_ANGLE_UNITS;
    out.swingZ = view.getInt16(at + ROTATION_AT + 2, true) / XR_ANGLE_UNITS;
    out.twist = view.getInt16(at + ROTATION_AT + 4, true) / XR_ANGLE_UNITS;
    out.color = 0xffffff;
  },
};

export const DIALECTS: Readonly<Record<RecordDialectName, Dialect>> = { adr, fabric, "xr-grid": xrGrid };

/** What `adr` and `fabric` read alike. */
function readSharedFields(view: DataView, at: number, out: WireRecord): void {
  const identity = view.getInt32(at + PAYLOAD_AT, true);
  out.class = identity >>> 24;
  out.owner = (identity >>> 8) & 0xffff;
  out.flags = identity & 0xff;
  out.tick = view.getUint32(at + CLOCK_AT, true) >>> 8;
  out.x = view.getFloat64(at + POSITION_AT, true);
  out.y = view.getFloat64(at + POSITION_AT + 8, true);
  out.z = view.getFloat64(at + POSITION_AT + 16, true);
  out.swingY = out.swingZ = out.twist = 0;
  out.color = 0xffffff;
}

/** Velocity and acceleration lie end to end. Two numbers are read at a time, since each read checks its bounds. */
function readRates(view: DataView, at: number, steps: typeof ADR_STEPS, out: WireRecord): void {
  const first = view.getInt32(at + VELOCITY_AT, true);
  const second = view.getInt32(at + VELOCITY_AT + 4, true);
  const third = view.getInt32(at + VELOCITY_AT + 8, true);
  out.vx = ((first << 16) >> 16) * steps.velocity;
  out.vy = (first >> 16) * steps.velocity;
  out.vz = ((second << 16) >> 16) * steps.velocity;
  out.ax = (second >> 16) * steps.acceleration;
  out.ay = ((third << 16) >> 16) * steps.acceleration;
  out.az = (third >> 16) * steps.acceleration;
}

/** Exact up to 2^53, without the BigInt that `getBigInt64` would allocate. */
function readInt64(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
}
