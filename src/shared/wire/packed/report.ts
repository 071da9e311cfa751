// The tail of a client's report: its newest inputs, which state packets arrived, and its head and hands.

import { PlayerInput } from "../../movement.ts";
import { BitReader, BitWriter } from "./bits.ts";
import { bodyEnd, MAX_CLIENT_PACKET_BYTES } from "./envelope.ts";
import { REPORT, type ReportHeader } from "./packets.ts";

export const MAX_INPUTS = 32;
export const MAX_RUNS = 127;
const RUN_ORDER = 2;
const AXIS_ONE = 127;

export interface Report extends Omit<ReportHeader, "inputs"> {
  /** Oldest first; the last is numbered `newestInput`. */
  inputs: PlayerInput[];
  /** Counts of packets, back from `newestState`: arrived, missing, arrived, and so on. */
  runs: number[];
  /** See tracking.ts. Only while the player is in VR. */
  tracking?: Uint8Array;
}

const writer = new BitWriter(new Uint8Array(MAX_CLIENT_PACKET_BYTES));
const reader = new BitReader();

/** The value that an axis has once it has crossed the wire. */
export function roundAxis(axis: number): number {
  return Math.round(AXIS_ONE * Math.max(-1, Math.min(1, axis || 0))) / AXIS_ONE;
}

export function writeReport({ inputs, runs, tracking, ...header }: Report): Uint8Array {
  writer.rewind(0);
  for (const { x, y, z, buttons } of inputs) {
    for (const axis of [x, y, z]) writer.write(Math.round(AXIS_ONE * axis) & 0xff, 8);
    writer.write(buttons & 0xffff, 16);
  }
  writer.write(runs.length, 8);
  for (const run of runs) writer.writeUnsigned(run, RUN_ORDER);
  if (tracking !== undefined) writer.write(0, -writer.length & 7);
  for (const byte of tracking ?? []) writer.write(byte, 8);
  return REPORT.write({ ...header, inputs: inputs.length }, writer.bytes.subarray(0, writer.byteLength));
}

/** Undefined if it is malformed. */
export function readReport(packet: Uint8Array): Report | undefined {
  const header = REPORT.read(packet);
  if (header === undefined || header.inputs > MAX_INPUTS || header.viewRadius < 0) return undefined;
  reader.open(packet, REPORT.tailAt, bodyEnd(packet));
  const readAxis = () => Math.max(-1, ((reader.read(8) << 24) >> 24) / AXIS_ONE);
  const inputs = Array.from(
    { length: header.inputs },
    () => new PlayerInput(readAxis(), readAxis(), readAxis(), reader.read(16)),
  );
  const runs: number[] = [];
  for (let left = reader.read(8); left > 0 && !reader.isBroken; left--) {
    runs.push(reader.readUnsigned(RUN_ORDER));
  }
  if (reader.isBroken) return undefined;
  const report: Report = Object.assign<Omit<ReportHeader, "inputs">, Pick<Report, "inputs" | "runs">>(
    header,
    { inputs, runs },
  );
  if (reader.nextByte < bodyEnd(packet)) report.tracking = packet.subarray(reader.nextByte, bodyEnd(packet));
  return report;
}
