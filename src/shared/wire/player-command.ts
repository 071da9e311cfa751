// CH_PLAYER: a client's command, in a record laid out like CH_INTEREST's.

import { PlayerBody } from "../movement.ts";
import type { PlayerCommand } from "../zone-terms.ts";
import {
  FABRIC_VELOCITY_UNITS,
  ID_AT,
  PAYLOAD_AT,
  POSITION_AT,
  RECORD_BYTES,
  VELOCITY_AT,
} from "./record.ts";

/** The player channel, unreliable, and the length 100. */
const FRAME_HEADER = [0x07, 0x40, 0x64];
const COMMAND_TYPES = ["heartbeat", "ragdoll", "nudge", "knot", "asset"] as const;
const FIRST_AT = 48;
const SECOND_AT = 52;
const ASSET_POSITION_AT = 56;
const TRACKING_AT = 68;

interface CommandRecord {
  /** The player's number: its entity's id without the 2,000,000. */
  player: number;
  body: PlayerBody;
  command: PlayerCommand;
  /** See tracking.ts. No command uses these bytes. */
  tracking?: Uint8Array;
}

/** Framed, as servers expect over WebTransport. */
export function writeCommand({ player, body, command, tracking }: CommandRecord): Uint8Array {
  const bytes = new Uint8Array(FRAME_HEADER.length + RECORD_BYTES);
  bytes.set(FRAME_HEADER);
  if (tracking !== undefined) bytes.set(tracking, FRAME_HEADER.length + TRACKING_AT);
  const view = new DataView(bytes.buffer, FRAME_HEADER.length);
  view.setUint32(ID_AT, player, true);
  for (const [axis, metres] of [body.x, body.y, body.z].entries()) {
    view.setFloat64(POSITION_AT + 8 * axis, metres, true);
  }
  for (const [axis, speed] of [body.vx, body.vy, body.vz].entries()) {
    view.setInt16(
      VELOCITY_AT + 2 * axis,
      Math.max(-32767, Math.min(32767, speed * FABRIC_VELOCITY_UNITS)),
      true,
    );
  }
  view.setUint8(PAYLOAD_AT, COMMAND_TYPES.indexOf(command.type));
  if (command.type === "nudge") view.setUint32(FIRST_AT, command.target, true);
  else if (command.type === "knot") {
    view.setUint32(FIRST_AT, command.stroke, true);
    view.setUint32(SECOND_AT, command.color, true);
  } else if (command.type === "asset") {
    view.setUint32(FIRST_AT, Number(command.asset >> 32n), true);
    view.setUint32(SECOND_AT, Number(command.asset & 0xffffffffn), true);
    for (const [axis, metres] of command.position.entries()) {
      view.setFloat32(ASSET_POSITION_AT + 4 * axis, metres, true);
    }
  }
  return bytes;
}

/** Reads one record, framed or bare. Undefined for anything else. */
export function readCommand(bytes: Uint8Array): CommandRecord | undefined {
  const start = bytes.length - RECORD_BYTES;
  const isFramed = start === FRAME_HEADER.length && FRAME_HEADER.every((byte, at) => bytes[at] === byte);
  if (start !== 0 && !isFramed) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset + start, RECORD_BYTES);
  const body = new PlayerBody();
  body.x = view.getFloat64(POSITION_AT, true);
  body.y = view.getFloat64(POSITION_AT + 8, true);
  body.z = view.getFloat64(POSITION_AT + 16, true);
  body.vx = view.getInt16(VELOCITY_AT, true) / FABRIC_VELOCITY_UNITS;
  body.vy = view.getInt16(VELOCITY_AT + 2, true) / FABRIC_VELOCITY_UNITS;
  body.vz = view.getInt16(VELOCITY_AT + 4, true) / FABRIC_VELOCITY_UNITS;
  const command = commandIn(view);
  const tracking = bytes[start + TRACKING_AT] === 0 ? undefined : bytes.subarray(start + TRACKING_AT);
  return command && { player: view.getUint32(ID_AT, true), body, command, tracking };
}

function commandIn(view: DataView): PlayerCommand | undefined {
  const type = COMMAND_TYPES[view.getUint8(PAYLOAD_AT)];
  const first = view.getUint32(FIRST_AT, true);
  const second = view.getUint32(SECOND_AT, true);
  if (type === "nudge") return { type, target: first };
  if (type === "knot") return { type, stroke: first, color: second };
  if (type !== "asset") return type && { type };
  const coordinate = (axis: number) => view.getFloat32(ASSET_POSITION_AT + 4 * axis, true);
  const asset = (BigInt(first) << 32n) | BigInt(second);
  return { type, asset, position: [coordinate(0), coordinate(1), coordinate(2)] };
}
