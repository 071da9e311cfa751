import { SkeinError } from "../errors.ts";
import { swingTwistToQuat } from "../swing-twist.ts";
import type { Triple } from "../vectors.ts";
import type { ZoneEntity } from "../zone-terms.ts";
import type { Dialect } from "./dialects.ts";
import { PAYLOAD_AT, PAYLOAD_WORDS, WireRecord } from "./record.ts";

/** The record at byte `at` as plain data. For inspection and tools: it allocates. */
export function describeRecord(dialect: Dialect, view: DataView, at: number): ZoneEntity {
  const record = new WireRecord();
  const rotation = { x: 0, y: 0, z: 0, w: 1 };
  dialect.read(view, at, record);
  swingTwistToQuat(record, rotation);
  return {
    id: record.id,
    class: record.class,
    owner: record.owner,
    flags: record.flags,
    tick: record.tick,
    position: [record.x, record.y, record.z],
    velocity: exactly([record.vx, record.vy, record.vz], dialect.velocityUnits),
    acceleration: exactly([record.ax, record.ay, record.az], dialect.accelerationUnits),
    rotation: [rotation.x, rotation.y, rotation.z, rotation.w],
    payload: Array.from({ length: PAYLOAD_WORDS }, (_, word) =>
      view.getUint32(at + PAYLOAD_AT + 4 * word, true),
    ),
  };
}

function exactly(values: Triple, units: number): Triple {
  return values.map((value) => Math.round(value * units) / units) as Triple;
}

export function badPosition(id: number, position: readonly number[]): SkeinError {
  const fault = position.every(Number.isFinite) ? "outside the world" : "not finite";
  return new SkeinError(
    "bad-record",
    `The position of entity ${id} (${position.join(", ")}) is ${fault}, so its record was skipped.`,
    'Check the sender, and the dialect: "xr-grid" is read only when it is asked for by name.',
  );
}
