import { NO_SLOT } from "../../../../shared/channel/id-index.ts";
import { isInWorld } from "../../../../shared/channel/record.ts";
import { headingOf } from "../../../../shared/heading.ts";
import { BONE_COUNT, RECORDS_PER_AVATAR, ROOT } from "../../../../shared/humanoid/contract.ts";
import { Rotation } from "../../../../shared/humanoid/quat.ts";
import { clampShare, ROOT_RANGES, tripletToAngles } from "../../../../shared/humanoid/ranges.ts";
import { swingTwistToQuat } from "../../../../shared/swing-twist.ts";
import { BitReader } from "../../../../shared/wire/packed/bits.ts";
import { bodyEnd } from "../../../../shared/wire/packed/envelope.ts";
import { SKELETONS } from "../../../../shared/wire/packed/packets.ts";
import { NO_ROTATION, UNTURNED, unpackRotation } from "../../../../shared/wire/packed/rotation.ts";
import { AXIS_ONE, readSkeleton, SkeletonRecord } from "../../../../shared/wire/packed/skeletons.ts";
import {
  FIRST_ASSET_ID,
  FIRST_BONE_ID,
  FIRST_PLAYER_ID,
  TRIPLET_ONE,
  WireRecord,
} from "../../../../shared/wire/record.ts";
import type { Skeleton } from "./skeleton.ts";
import type { Troupe } from "./troupe.ts";

/** Brings class 4 records and skeleton packets to the troupe's skeletons. */
export class BoneReader {
  private readonly bits = new BitReader();
  private readonly packed = new SkeletonRecord();
  private readonly motion = new WireRecord();
  private readonly triplet = new Rotation();
  private readonly rotation = new Rotation();

  constructor(readonly troupe: Troupe) {}

  /** Gives a class 4 record the angles of the triplet in payload words 1 and 2. */
  readTriplet(record: WireRecord, first: number, second: number): void {
    const { triplet } = this;
    triplet.x = clampShare(((first << 16) >> 16) / TRIPLET_ONE);
    triplet.y = clampShare((first >> 16) / TRIPLET_ONE);
    triplet.z = clampShare(((second << 16) >> 16) / TRIPLET_ONE);
    tripletToAngles(this.troupe.plan.bones[boneOf(record)] ?? ROOT_RANGES, triplet, record);
  }

  /** False if this class 4 record is no part of a person, and so stays an entity. */
  readRecord(record: WireRecord, now: number): boolean {
    const { troupe } = this;
    const bone = boneOf(record);
    if (bone > ROOT || !isInWorld(record)) return false;
    const player = isNumbered(record) ? ((record.id - FIRST_BONE_ID) / RECORDS_PER_AVATAR) | 0 : record.owner;
    const isBent = record.twist !== 0 || record.swingY !== 0 || record.swingZ !== 0;
    // Games use the class for other things, so it takes a root or a bent bone to make a person.
    const skeleton = troupe.find(player) ?? (isBent || bone === ROOT ? troupe.add(player) : undefined);
    if (skeleton === undefined) return false;

    skeleton.hearTick(record.tick, now);
    if (bone !== ROOT) skeleton.bend(bone, record);
    else skeleton.isTurned ||= isBent;
    if (skeleton.takeAnchor(bone)) this.place(skeleton, record);
    return true;
  }

  /** False if the packet is malformed; the records before the fault stand. */
  readPacket(packet: Uint8Array, now: number): boolean {
    const { bits, packed, troupe } = this;
    const header = SKELETONS.read(packet);
    if (header === undefined) return false;
    bits.open(packet, SKELETONS.tailAt, bodyEnd(packet));
    for (let left = header.records; left > 0; left--) {
      if (!readSkeleton(bits, packed) || !isInWorld(packed.position)) return false;
      const skeleton = troupe.find(packed.player) ?? (packed.isWhole ? troupe.add(packed.player) : undefined);
      if (skeleton === undefined) continue;
      if (skeleton.hearTick(header.tick, now)) this.unpack(skeleton);
      else troupe.roster.stats.outdated++;
    }
    return true;
  }

  private unpack(skeleton: Skeleton): void {
    const { packed, triplet, rotation, motion: angles } = this;
    const { axes } = skeleton;
    if (packed.isWhole) axes.fill(0);
    for (let at = 0; at < packed.count; at++)
      axes[packed.axes[at]!] = Math.max(-AXIS_ONE, packed.values[at]!);
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      triplet.x = axes[3 * bone]! / AXIS_ONE;
      triplet.y = axes[3 * bone + 1]! / AXIS_ONE;
      triplet.z = axes[3 * bone + 2]! / AXIS_ONE;
      tripletToAngles(this.troupe.plan.bones[bone]!, triplet, angles);
      skeleton.bend(bone, angles);
    }
    skeleton.moveTo(packed.position);
    unpackRotation(packed.rotation === NO_ROTATION ? UNTURNED : packed.rotation, rotation);
    skeleton.turnTo(rotation);
    this.troupe.roster.stats.records++;
  }

  private place(skeleton: Skeleton, record: WireRecord): void {
    const { motion, rotation, triplet: velocity } = this;
    const { plan, roster } = this.troupe;
    const { anchor } = skeleton;
    // Some servers leave every bone at the origin, and move only the player's own entity.
    const isUnplaced = anchor !== ROOT || (record.x === 0 && record.y === 0 && record.z === 0);
    const slot = isUnplaced ? roster.writer.find(FIRST_PLAYER_ID + skeleton.player) : NO_SLOT;
    if (slot === NO_SLOT) {
      motion.x = record.x;
      motion.y = record.y - (plan.bones[anchor]?.joint?.height ?? 0);
      motion.z = record.z;
    } else {
      roster.writer.peek(slot).getPosition(motion);
      roster.writer.peek(slot).getVelocity(velocity);
    }
    skeleton.moveTo(motion);

    motion.vx = slot === NO_SLOT ? record.vx : velocity.x;
    motion.vz = slot === NO_SLOT ? record.vz : velocity.z;
    if (skeleton.isTurned && anchor === ROOT) swingTwistToQuat(record, rotation);
    else if (!headingOf(motion, rotation)) return;
    skeleton.turnTo(rotation);
  }
}

/** Then its id names the player and the bone. Otherwise its owner and flags do. */
const isNumbered = ({ id }: WireRecord) => id >= FIRST_BONE_ID && id < FIRST_ASSET_ID;

const boneOf = (record: WireRecord) =>
  isNumbered(record) ? (record.id - FIRST_BONE_ID) % RECORDS_PER_AVATAR : record.flags >> 2;
