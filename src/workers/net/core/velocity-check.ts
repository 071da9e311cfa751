import { SkeinError } from "../../../shared/errors.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import { ADR_VELOCITY_UNITS, FABRIC_VELOCITY_UNITS, type WireRecord } from "../../../shared/wire/record.ts";

const SAMPLES = 64;
const SLOWEST_USEFUL = 0.01;
const FABRIC_READ_AS_ADR = FABRIC_VELOCITY_UNITS / ADR_VELOCITY_UNITS;

/** Notices when stated velocities are a constant multiple of the motion seen: a sign of the wrong dialect. */
export class VelocityCheck {
  private readonly factors = new Float64Array(SAMPLES);
  private count = 0;

  get wantsSamples(): boolean {
    return this.count < SAMPLES;
  }

  /** `moved` is the entity's displacement over the `milliseconds` before `record`. */
  sample(record: WireRecord, moved: Vec3, milliseconds: number): void {
    const distance = Math.sqrt(moved.x * moved.x + moved.y * moved.y + moved.z * moved.z);
    const stated = Math.sqrt(record.vx * record.vx + record.vy * record.vy + record.vz * record.vz);
    const seen = (1000 * distance) / milliseconds;
    const agreement = record.vx * moved.x + record.vy * moved.y + record.vz * moved.z;
    if (seen > SLOWEST_USEFUL && agreement > 0.9 * stated * distance)
      this.factors[this.count++] = stated / seen;
  }

  /** Judges a full set of samples, and starts on the next. */
  verdict(): SkeinError | undefined {
    if (this.wantsSamples) return undefined;
    this.count = 0;
    const sorted = this.factors.sort();
    const factor = sorted[SAMPLES / 2]!;
    const isConstant = sorted[(3 * SAMPLES) / 4]! < 1.3 * sorted[SAMPLES / 4]!;
    if (!isConstant || (factor > 0.4 && factor < 2.5)) return undefined;
    return new SkeinError(
      "velocity-mismatch",
      `Stated velocities are ${factor.toPrecision(3)} times the motion that the positions show.`,
      fixFor(factor),
    );
  }
}

function fixFor(factor: number): string {
  const isNear = (expected: number) => Math.abs(Math.log(factor / expected)) < 0.25;
  if (isNear(FABRIC_READ_AS_ADR))
    return 'These are "fabric" records read as "adr": choose the dialect "fabric".';
  if (isNear(1 / FABRIC_READ_AS_ADR))
    return 'These are "adr" velocities read as "fabric": send them bare, as "adr".';
  return "Check the dialect, and the sender's units and tick rate.";
}
