// The 100-byte CH_INTEREST record, declared once for the decoder and the encoder. Little-endian.

import { TICKS_PER_SECOND } from "../zone-terms.ts";

export const RECORD_BYTES = 100;
export const PAYLOAD_WORDS = 14;
export const TICK_BITS = 24;

export const ID_AT = 0;
export const POSITION_AT = 4;
export const VELOCITY_AT = 28;
export const ACCELERATION_AT = 34;
export const CLOCK_AT = 40;
/** The payload's first word holds class, owner and flags. */
export const PAYLOAD_AT = 44;
/** `fabric` pen knots: `0xRRGGBBAA`. */
export const KNOT_COLOR_AT = 48;
/** Bones, in payload words 1 and 2: three i16, over `TRIPLET_ONE`. */
export const TRIPLET_AT = 48;
export const TRIPLET_ONE = 32767;
/** `xr-grid`: swing y, swing z, twist x. */
export const ROTATION_AT = 52;

// Wire units in one SI unit.
export const ADR_VELOCITY_UNITS = 100;
export const ADR_ACCELERATION_UNITS = 1000;
export const FABRIC_VELOCITY_UNITS = 65534 / TICKS_PER_SECOND;
export const FABRIC_ACCELERATION_UNITS = 32767 / TICKS_PER_SECOND ** 2;
export const XR_POSITION_UNITS = 1e6;
export const XR_ANGLE_UNITS = 32767 / Math.PI;

// Where each range of `fabric` ids starts.
export const FIRST_KNOT_ID = 1_000_000;
export const FIRST_PLAYER_ID = 2_000_000;
export const FIRST_BONE_ID = 3_000_000;
export const FIRST_ASSET_ID = 4_000_000;
const FIRST_TRACKED_ID = 6_000_000;

/** The id of a VR player's head (0), left hand (1) or right hand (2). */
export const trackedId = (playerId: number, part: number): number =>
  FIRST_TRACKED_ID + 3 * (playerId - FIRST_PLAYER_ID) + part;

/**
 * One record's fields, in metres, seconds and radians. Hot paths keep a single instance and fill it
 * again and again: V8 updates number fields in place, where it would box numbers passed as arguments.
 */
export class WireRecord {
  id = 0;
  class = 0;
  owner = 0;
  flags = 0;
  tick = 0;
  x = 0;
  y = 0;
  z = 0;
  vx = 0;
  vy = 0;
  vz = 0;
  ax = 0;
  ay = 0;
  az = 0;
  swingY = 0;
  swingZ = 0;
  twist = 0;
  /** `0xRRGGBB`. White, except for pen knots. */
  color = 0xffffff;
}
