import { uniform } from "three/tsl";
import { Vector3 } from "three/webgpu";
import { STAMPS_PER_SECOND, toStamp, UNITS_PER_METRE } from "../../shared/channel/record.ts";
import { type FrameView, Sight } from "./sight.ts";

/**
 * One rule gives both kinds of motion. When a record arrives, the gap between what is on screen and what
 * the record says fades out: by the record's own time if that is still ahead, else over `blendSeconds`.
 */
export interface MotionRule {
  /** How far the time shown trails the clock. */
  delaySeconds: number;
  /** How long velocity and acceleration are followed. After that, an entity waits. */
  horizonSeconds: number;
  blendSeconds: number;
  /** Rotation and scale blend for at least this long. Where records are rare, that keeps turns smooth. */
  turnSeconds?: number;
}

/** For the network: show the present, and smooth over wrong guesses. */
export const EXTRAPOLATED: MotionRule = { delaySeconds: 0, horizonSeconds: 0.5, blendSeconds: 0.12 };

/** For a simulation: show the recent past, and never guess. Two steps of delay absorb a late batch. */
export function interpolated(stepSeconds: number): MotionRule {
  return { delaySeconds: 2 * stepSeconds, horizonSeconds: 0, blendSeconds: stepSeconds };
}

/** The camera may stray this far, in metres, before the origin follows. Floats are good to 0.1 mm there. */
const ORIGIN_LEASH = 1024;
const METRES_PER_WORD = 2 ** 32 / UNITS_PER_METRE;

/** What a channel's shaders know about the frame: its time, and the origin that they draw relative to. */
export class FrameUniforms {
  readonly now = uniform(0, "uint");
  readonly originLow = uniform(new Vector3(), "ivec3");
  readonly originHigh = uniform(new Vector3());
  /** In world coordinates. */
  readonly origin = new Vector3();
  readonly horizon = uniform(0, "int");
  readonly blend = uniform(1, "int");
  readonly turn = uniform(0, "int");
  readonly sight = new Sight();
  private delayMs = 0;

  constructor(rule: MotionRule) {
    this.setRule(rule);
    this.setTime({ time: performance.now() });
  }

  get horizonStamps(): number {
    return this.horizon.value;
  }

  setRule({ delaySeconds, horizonSeconds, blendSeconds, turnSeconds = 0 }: MotionRule): void {
    this.turn.value = Math.round(turnSeconds * STAMPS_PER_SECOND);
    this.delayMs = 1000 * delaySeconds;
    this.horizon.value = Math.round(horizonSeconds * STAMPS_PER_SECOND);
    this.blend.value = Math.max(1, Math.round(blendSeconds * STAMPS_PER_SECOND));
  }

  setTime(frame: { readonly time: number }): void {
    this.now.value = toStamp(frame.time - this.delayMs);
  }

  update(view: FrameView): void {
    const { frame, viewpoint } = view;
    this.setTime(frame);
    const { origin } = this;
    if (origin.distanceToSquared(viewpoint) > ORIGIN_LEASH ** 2) {
      origin.copy(viewpoint).round();
      const high = this.originHigh.value.copy(origin).divideScalar(METRES_PER_WORD).round();
      this.originLow.value
        .copy(origin)
        .addScaledVector(high, -METRES_PER_WORD)
        .multiplyScalar(UNITS_PER_METRE);
    }
    this.sight.update(view, origin);
  }
}
