import { randomAt } from "../../shared/random.ts";
import { ENTITY_CLASSES } from "../../shared/zone-terms.ts";
import { classOf, rankOf } from "./cast.ts";

const TURN = 2 * Math.PI;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** Homes lie on a sunflower's spiral, which keeps its density however many there are. */
const HOME_SPACING = 8.5;
const FLOOR_PATCH_RADIUS = 11;
const PLAYER_LAP_RADIUS = 9;
const PLAYER_LAPS_PER_SECOND = 0.045;
/** Bones trail their player by this much each. */
const BONE_LAG_SECONDS = 0.3;
const BUBBLE_CYCLE_SECONDS = 26;
const BUBBLE_TOP = 14;

/** One patch of sea: the path that its jellyfish follow, and the paths of its extras. */
export class School {
  /** The point that the jellyfish gather round, then its velocity. Set by `lead`. */
  readonly leader = new Float64Array(6);
  private readonly homeX: number;
  private readonly homeZ: number;
  private readonly lapRadius: number;
  /** Radians a second; the sign is the direction. */
  private readonly turnRate: number;
  private readonly phase: number;
  private readonly height: number;

  /** About how many metres across a sea of `count` schools is. */
  static worldWidth(count: number): number {
    return 2 * (HOME_SPACING * Math.sqrt(count) + FLOOR_PATCH_RADIUS);
  }

  constructor(
    number: number,
    private readonly seed: number,
  ) {
    const random = (purpose: number) => randomAt(~seed, number, purpose);
    const distance = HOME_SPACING * Math.sqrt(number === 0 ? 0 : number + 0.5);
    this.homeX = distance * Math.cos(number * GOLDEN_ANGLE);
    this.homeZ = distance * Math.sin(number * GOLDEN_ANGLE);
    this.lapRadius = 6.5 + 2.5 * random(0);
    this.turnRate = ((number % 2 === 0 ? 1 : -1) * (1.2 + 0.4 * random(1))) / this.lapRadius;
    this.phase = TURN * random(2);
    this.height = 6 + 3.5 * random(3);
  }

  /** A lap round home that rises and falls at another rate, so that it never repeats. */
  lead(time: number): void {
    const { leader, lapRadius, turnRate } = this;
    const angle = this.phase + turnRate * time;
    const swell = 0.71 * angle + this.phase;
    leader[0] = this.homeX + lapRadius * Math.cos(angle);
    leader[1] = this.height + 2 * Math.sin(swell);
    leader[2] = this.homeZ + lapRadius * Math.sin(angle);
    leader[3] = -lapRadius * turnRate * Math.sin(angle);
    leader[4] = 2 * 0.71 * turnRate * Math.cos(swell);
    leader[5] = lapRadius * turnRate * Math.cos(angle);
  }

  /** Where the extra at `index` is at `time`. */
  placeExtra(index: number, time: number, out: Float64Array): void {
    const kind = classOf(index);
    if (kind === ENTITY_CLASSES.player) this.placePlayer(time, out);
    else if (kind === ENTITY_CLASSES.bone)
      this.placePlayer(time - BONE_LAG_SECONDS * (rankOf(index) + 1), out);
    else if (kind === ENTITY_CLASSES.effect) this.placeBubble(index, time, out);
    else this.placeOnFloor(index, out);

    if (kind === ENTITY_CLASSES.prop && rankOf(index) % 2 === 1)
      out[0]! += 0.2 * Math.sin(0.8 * time + index);
  }

  /** Against the school's direction, so that the two meet head on. */
  private placePlayer(time: number, out: Float64Array): void {
    const angle = this.phase + Math.PI - Math.sign(this.turnRate) * TURN * PLAYER_LAPS_PER_SECOND * time;
    out[0] = this.homeX + PLAYER_LAP_RADIUS * Math.cos(angle);
    out[1] = this.height + 2.5 * Math.sin(0.6 * angle);
    out[2] = this.homeZ + PLAYER_LAP_RADIUS * Math.sin(angle);
  }

  /** A slow rise, then a quick eddy back to the floor: a jump would disagree with the velocity sent. */
  private placeBubble(index: number, time: number, out: Float64Array): void {
    const cycle = TURN * (time / BUBBLE_CYCLE_SECONDS + randomAt(this.seed, index, 2));
    const angle = cycle + 0.8 * Math.cos(cycle);
    this.placeOnFloor(index, out);
    out[0]! += 0.25 * Math.sin(1.3 * time + index);
    out[1] = 0.2 + (BUBBLE_TOP / 2) * (1 - Math.cos(angle));
    out[2]! += 1.5 * Math.sin(angle);
  }

  private placeOnFloor(index: number, out: Float64Array): void {
    out[0] = this.homeX + FLOOR_PATCH_RADIUS * (2 * randomAt(this.seed, index, 0) - 1);
    out[1] = 0;
    out[2] = this.homeZ + FLOOR_PATCH_RADIUS * (2 * randomAt(this.seed, index, 1) - 1);
  }
}
