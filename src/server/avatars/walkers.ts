import { boneNumber, HUMANOID_BONES } from "../../shared/humanoid/bones.ts";
import { randomAt } from "../../shared/random.ts";
import type { AvatarSource, AvatarState } from "./source.ts";

/** Above the swarm's schools, and below the zone's own players. */
const FIRST_PLAYER = 5000;
const FIRST_RADIUS = 4;
const RING_GAP = 1.3;
const SPACING = 4.5;
const SPEED = 1.25;
/** Two steps, at which the feet do not slide. */
const STRIDE_METRES = 1.3;
const ROUND_SECONDS = 13;
const WAVE_SECONDS = 4;
const BLEND_SECONDS = 0.7;
/** Those on one ring stop nearly together, so that nobody walks into a back. */
const STAGGER_SECONDS = 2;

const SIDES = ["Left", "Right"] as const;
const FINGERS = SIDES.map((side) =>
  HUMANOID_BONES.filter((name) => name.startsWith(side) && /Proximal|Intermediate|Distal/.test(name)).map(
    boneNumber,
  ),
);

interface Walker {
  radius: number;
  /** 1 or -1. */
  direction: number;
  /** Along its ring. */
  metres: number;
  seconds: number;
  wavingSide: number;
}

/** People who stroll round the middle of the floor in rings, and now and then stop to wave. */
export class Walkers implements AvatarSource {
  private readonly walkers: Walker[] = [];

  constructor(
    readonly count: number,
    seed: number,
  ) {
    for (let ring = 0; this.walkers.length < count; ring++) {
      const radius = FIRST_RADIUS + RING_GAP * ring;
      const places = Math.min(count - this.walkers.length, Math.floor((2 * Math.PI * radius) / SPACING));
      for (let place = 0; place < places; place++) {
        const random = (purpose: number) => randomAt(seed, this.walkers.length, purpose);
        this.walkers.push({
          radius,
          direction: ring % 2 === 0 ? 1 : -1,
          metres: (2 * Math.PI * radius * place) / places + random(0),
          seconds: ROUND_SECONDS * ((0.38 * ring) % 1) + STAGGER_SECONDS * random(1),
          wavingSide: random(2) < 0.2 ? 0 : 1,
        });
      }
    }
  }

  step(seconds: number): void {
    for (const walker of this.walkers) {
      walker.seconds += seconds;
      walker.metres += SPEED * (1 - wavingOf(walker)) * seconds;
    }
  }

  read(index: number, out: AvatarState): void {
    const walker = this.walkers[index]!;
    const { radius, direction, metres } = walker;
    const bearing = (direction * metres) / radius;
    const yaw = (direction > 0 ? Math.PI : 0) - bearing;
    const waving = wavingOf(walker);
    out.player = FIRST_PLAYER + index;
    out.position.x = radius * Math.cos(bearing);
    out.position.z = radius * Math.sin(bearing);
    out.rotation.y = Math.sin(yaw / 2);
    out.rotation.w = Math.cos(yaw / 2);
    walk(out, (2 * Math.PI * metres) / STRIDE_METRES, 1 - waving);
    if (waving > 0) wave(out, walker, waving);
  }
}

/** From 0, while it walks, to 1. */
function wavingOf({ seconds }: Walker): number {
  const into = seconds % ROUND_SECONDS;
  const share = Math.max(0, Math.min(1, Math.min(into, WAVE_SECONDS - into) / BLEND_SECONDS));
  return share * share * (3 - 2 * share);
}

/** Adds `weight` of a stride to the standing pose. At phase 0 the left leg swings past the right. */
function walk(out: AvatarState, phase: number, weight: number): void {
  const add = (bone: Parameters<typeof boneNumber>[0], axis: number, share: number) => {
    out.triplets[3 * boneNumber(bone) + axis]! += weight * share;
  };
  for (const [index, side] of SIDES.entries()) {
    const own = phase + Math.PI * index;
    const forwards = Math.sin(own);
    const lift = Math.max(0, Math.cos(own + 0.45)) ** 2;
    add(`${side}UpperLeg`, 2, -0.38 * forwards - 0.14 - 0.16 * lift);
    add(`${side}LowerLeg`, 2, -0.05 - 0.68 * lift);
    add(`${side}Foot`, 2, 0.2 * Math.max(0, Math.cos(own + 1)) ** 4 - 0.06);
    add(`${side}Toes`, 2, -0.4 * Math.max(0, Math.cos(own + 1.4)) ** 4);
    add(`${side}UpperArm`, 1, 0.2 * forwards);
    add(`${side}UpperArm`, 2, -0.1 * Math.max(0, forwards));
    add(`${side}LowerArm`, 2, 0.14 * forwards - 0.12);
  }
  add("Spine", 0, 0.12 * Math.sin(phase));
  add("Spine", 2, -0.06);
  add("Neck", 0, -0.1 * Math.sin(phase));
}

function wave(out: AvatarState, { seconds, wavingSide }: Walker, weight: number): void {
  const { triplets } = out;
  const side = SIDES[wavingSide]!;
  const blend = (bone: Parameters<typeof boneNumber>[0], ...shares: number[]) => {
    const at = 3 * boneNumber(bone);
    for (const [axis, share] of shares.entries())
      triplets[at + axis]! += weight * (share - triplets[at + axis]!);
  };
  const swing = Math.sin(9 * seconds);
  blend(`${side}Shoulder`, 0, 0, 0.35);
  blend(`${side}UpperArm`, 0.95, 0.05, 0.5);
  blend(`${side}LowerArm`, 0, 0, 0.1 + 0.27 * swing);
  blend(`${side}Hand`, 0, 0.3 * swing, 0.1);
  for (const finger of FINGERS[wavingSide]!) blend(finger, 0, 0.3, 0.75);
  blend("Head", 0, wavingSide === 0 ? 0.15 : -0.15, 0.1);
}
