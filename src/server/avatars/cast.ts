import { WORLD_RADIUS } from "../../shared/channel/record.ts";
import { SkeinError } from "../../shared/errors.ts";
import { BONES } from "../../shared/humanoid/bones.ts";
import { MAX_AVATARS, RECORDS_PER_AVATAR, ROOT } from "../../shared/humanoid/contract.ts";
import { anglesToTriplet, clampShare, ROOT_RANGES, tripletToAngles } from "../../shared/humanoid/ranges.ts";
import { isWhole } from "../../shared/is-whole.ts";
import { quatToSwingTwist, swingTwistToQuat } from "../../shared/swing-twist.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import { FIRST_ASSET_ID, FIRST_BONE_ID, TRIPLET_ONE, XR_ANGLE_UNITS } from "../../shared/wire/record.ts";
import { ENTITY_CLASSES, TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import type { Faults } from "../zone/faults.ts";
import { type AvatarSource, AvatarState } from "./source.ts";

/** The last whose bones' ids are below those of assets. */
const LAST_PLAYER = Math.floor((FIRST_ASSET_ID - FIRST_BONE_ID) / RECORDS_PER_AVATAR) - 1;
/** A client takes a root of all zeros to be saying nothing, so one that faces -Z is turned by a hair. */
const LEAST_TURN = 1.5 / XR_ANGLE_UNITS;

/** The zone's avatars in this tick, checked against what the wire can carry. */
export class AvatarCast {
  /** Only the first `count` are in use. */
  readonly states: AvatarState[] = [];
  count = 0;
  private readonly players = new Set<number>();
  private readonly angles = { swingY: 0, swingZ: 0, twist: 0 };
  private readonly triplet = { x: 0, y: 0, z: 0 };

  constructor(
    private readonly source: AvatarSource,
    private readonly faults: Faults,
    /** `xr-grid` has a rotation where the other dialects have a triplet. */
    private readonly sendsRotations: boolean,
  ) {
    this.readAll();
  }

  advance(): void {
    this.faults.guard("avatars.step()", () => this.source.step?.(1 / TICKS_PER_SECOND));
    this.readAll();
  }

  /** For the 100-byte dialects: 56 records for each avatar, all at its position. */
  readRecord(index: number, out: EntityState): void {
    const { angles, triplet } = this;
    const { player, position, rotation, triplets } = this.states[Math.floor(index / RECORDS_PER_AVATAR)]!;
    const bone = index % RECORDS_PER_AVATAR;
    out.id = FIRST_BONE_ID + RECORDS_PER_AVATAR * player + bone;
    out.class = ENTITY_CLASSES.bone;
    out.owner = player;
    out.flags = bone << 2;
    out.position.x = position.x;
    out.position.y = position.y;
    out.position.z = position.z;
    if (bone === ROOT) {
      quatToSwingTwist(rotation, angles);
      if (Math.abs(angles.swingY) < LEAST_TURN) angles.swingY = LEAST_TURN;
      anglesToTriplet(ROOT_RANGES, angles, triplet);
    } else {
      triplet.x = triplets[3 * bone]!;
      triplet.y = triplets[3 * bone + 1]!;
      triplet.z = triplets[3 * bone + 2]!;
      tripletToAngles(BONES[bone]!, triplet, angles);
    }
    if (this.sendsRotations) swingTwistToQuat(angles, out.rotation);
    else {
      out.payload[1] = toShort(triplet.x) | (toShort(triplet.y) << 16);
      out.payload[2] = toShort(triplet.z);
    }
  }

  private readAll(): void {
    const { source, faults, states, players } = this;
    const { count } = source;
    this.count = 0;
    players.clear();
    if (!isWhole(count, 0, MAX_AVATARS)) {
      const fix = `Keep it a whole number from 0 to ${MAX_AVATARS}.`;
      faults.report("avatars", () => new SkeinError("bad-source", `The avatars' count is ${count}.`, fix));
      return;
    }
    for (let index = 0; index < count; index++) {
      states[this.count] ??= new AvatarState();
      const state = states[this.count]!;
      state.reset(index);
      if (!faults.guard("avatars.read()", () => source.read(index, state))) continue;
      const fault = this.check(state);
      if (fault === undefined) {
        players.add(state.player);
        this.count++;
      } else {
        const problem = `The avatar at index ${index} cannot be sent, so it is left out.`;
        faults.report(fault, () => new SkeinError("bad-source", problem, `Make read() give it ${fault}.`));
      }
    }
  }

  /** Clamps the triplets. Returns what the avatar lacks, if anything. */
  private check({ player, position, rotation, triplets }: AvatarState): string | undefined {
    if (!Number.isInteger(player) || player < 0 || player > LAST_PLAYER || this.players.has(player))
      return `a player of its own, from 0 to ${LAST_PLAYER}`;
    if (!(Math.max(Math.abs(position.x), Math.abs(position.y), Math.abs(position.z)) < WORLD_RADIUS))
      return `a position within ${WORLD_RADIUS} m of 0`;
    const length = Math.hypot(rotation.x, rotation.y, rotation.z, rotation.w);
    if (!(length > 0 && length < Infinity)) return "a quaternion as its rotation";
    for (let axis = 0; axis < triplets.length; axis++) {
      triplets[axis] = clampShare(triplets[axis]!);
      if (Number.isNaN(triplets[axis])) return "numbers as its triplets";
    }
    return undefined;
  }
}

const toShort = (share: number) => Math.round(share * TRIPLET_ONE) & 0xffff;
