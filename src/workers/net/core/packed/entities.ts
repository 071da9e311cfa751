import { NO_SLOT } from "../../../../shared/channel/id-index.ts";
import { isInWorld, STAMPS_PER_SECOND, toStamp } from "../../../../shared/channel/record.ts";
import type { PoseRow } from "../../../../shared/channel/row.ts";
import { withRoom } from "../../../../shared/grow.ts";
import { headingOf } from "../../../../shared/heading.ts";
import { FieldColumns } from "../../../../shared/wire/packed/field-columns.ts";
import type { StateHeader } from "../../../../shared/wire/packed/packets.ts";
import {
  ACCELERATION,
  advance,
  MOTION_SIZE,
  RecordKind,
  VELOCITY,
} from "../../../../shared/wire/packed/records.ts";
import { NO_ROTATION, UNTURNED, unpackRotation } from "../../../../shared/wire/packed/rotation.ts";
import type { StateReader } from "../../../../shared/wire/packed/state-reader.ts";
import { TICK_BITS, WireRecord } from "../../../../shared/wire/record.ts";
import {
  ENTITY_CLASSES,
  PACKED_HORIZON_SECONDS,
  TICKS_PER_SECOND,
  type ZoneEntity,
} from "../../../../shared/zone-terms.ts";
import type { BoneReader } from "../avatars/bone-reader.ts";
import { LONGEST_BLEND_METRES, type Roster } from "../roster.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;

/**
 * Applies packed records to the pose channel. The channel holds each motion exactly, so it is also what
 * changes are measured from, and little else is kept for an entity.
 */
export class PackedEntities {
  /** The entity whose motion is predicted, and so is not taken from records. */
  predictedId = -1;

  // By handle.
  /** One more than the slot, so that 0 is none. */
  private slots = new Int32Array(0);
  /** The tick of the last packet that named it. */
  private heardAt = new Int32Array(0);
  /** The tick at which its motion was true. */
  private movedAt = new Int32Array(0);
  private readonly fields = new FieldColumns();
  private handlesBySlot = new Int32Array(0);
  private readonly boneHandles = new Set<number>();

  private tick = 0;
  private unitsPerMetre = 1;
  private predictedSlot = NO_SLOT;
  private readonly expected = new Float64Array(MOTION_SIZE);
  private readonly motion = new WireRecord();
  private readonly vector = { x: 0, y: 0, z: 0 };
  private readonly rotation = { x: 0, y: 0, z: 0, w: 1 };

  constructor(private readonly roster: Roster) {}

  /** `epoch` is the stamp of tick 0. False if a record is malformed; those before it stand. */
  apply(reader: StateReader, header: StateHeader, epoch: number): boolean {
    const { writer, stats } = this.roster;
    const tick = header.tick | 0;
    this.tick = tick;
    this.unitsPerMetre = 2 ** header.precision;
    this.predictedSlot = this.predictedId < 0 ? NO_SLOT : writer.find(this.predictedId);
    let stampedAge = -1;
    let left = header.records;
    for (; left > 0 && reader.next(); left--) {
      const { handle, age } = reader;
      if (handle >= this.slots.length) this.grow(handle + 1);
      if (this.heardAt[handle]! >= tick) {
        stats.outdated++;
        continue;
      }
      if (age !== stampedAge) writer.setTime(epoch + (tick - age) * TICK_MS);
      stampedAge = age;
      if (reader.kind === RecordKind.removal) this.vacate(handle);
      else if (!(reader.kind === RecordKind.change ? this.change(reader) : this.replace(reader))) break;
      this.heardAt[handle] = tick;
      stats.records++;
    }
    writer.commit();
    return left === 0;
  }

  describe(slot: number): ZoneEntity {
    const entity = this.roster.describe(slot);
    const handle = this.handlesBySlot[slot]!;
    entity.tick = this.movedAt[handle]! & (2 ** TICK_BITS - 1);
    entity.payload = entity.payload.map((word, at) => (at === 0 ? word : this.fields.get(handle, at) >>> 0));
    return entity;
  }

  /**
   * Once a tick, for a zone that sends bones as entities instead of skeleton packets. Their records are what
   * changes are measured from, so those that belong to an avatar stay in the channel, with no size.
   */
  showBones(bones: BoneReader | undefined, now: number, delay: number): void {
    const { roster, motion, vector, fields } = this;
    for (const handle of this.boneHandles) {
      const slot = this.slots[handle]! - 1;
      const row = roster.writer.peek(slot);
      row.getPositionAt(toStamp(now - delay), PACKED_HORIZON_SECONDS * STAMPS_PER_SECOND, motion);
      row.getVelocity(vector);
      motion.vx = vector.x;
      motion.vz = vector.z;
      row.getData(vector);
      motion.id = roster.idOf(slot);
      motion.owner = vector.y;
      motion.flags = vector.z;
      bones?.readTriplet(motion, fields.get(handle, 1), fields.get(handle, 2));
      roster.setHidden(slot, bones?.readRecord(motion, now) ?? false);
    }
    roster.writer.commit();
  }

  private change({ handle, age, record }: StateReader): boolean {
    const slot = this.slots[handle]! - 1;
    if (slot === NO_SLOT || slot === this.predictedSlot) return true;
    this.expect(slot, this.tick - age - this.movedAt[handle]!);
    for (let at = 0; at < MOTION_SIZE; at++) record.motion[at]! += this.expected[at]!;
    if (!this.convert(record.motion)) return false;
    this.movedAt[handle] = this.tick - age;
    this.place(this.glide(slot, record.motion), record.rotation);
    return true;
  }

  private replace({ handle, age, record }: StateReader): boolean {
    const { roster, vector: data } = this;
    const { writer } = roster;
    if (!this.convert(record.motion)) return false;
    let slot = writer.find(record.id);
    if (slot !== NO_SLOT) {
      // An id that left and came back has another handle, and the two records may arrive in either order.
      const holder = this.handlesBySlot[slot]!;
      if (holder !== handle && this.heardAt[holder]! > this.tick) {
        // Outdated as it is, the record still ends whoever had its handle.
        this.vacate(handle);
        return true;
      }
      if (holder !== handle || writer.peek(slot).kind !== record.class) {
        this.vacate(holder);
        slot = NO_SLOT;
      }
    }

    const isNew = slot === NO_SLOT;
    if (isNew) slot = this.occupy(handle, record.id >>> 0, record.class);
    if (slot === NO_SLOT) return true;
    if (slot !== this.predictedSlot) {
      if (!isNew) this.expect(slot, this.tick - age - this.movedAt[handle]!);
      const row = isNew ? writer.edit(slot) : this.glide(slot, record.motion);
      this.place(row, record.rotation === NO_ROTATION ? UNTURNED : record.rotation);
    }
    // A float holds 24 bits of the id exactly, which is plenty for a shader to tell entities apart.
    data.x = record.id & 0xffffff;
    data.y = record.owner;
    data.z = record.flags;
    writer.edit(slot).setData(data);
    this.fields.store(handle, record);
    this.movedAt[handle] = this.tick - age;
    return true;
  }

  /** Fills `expected` with the slot's motion, `ticks` on. */
  private expect(slot: number, ticks: number): void {
    const { expected, vector, unitsPerMetre } = this;
    const row = this.roster.writer.peek(slot);
    row.getPosition(vector);
    this.toUnits(0, unitsPerMetre);
    row.getVelocity(vector);
    this.toUnits(VELOCITY, unitsPerMetre);
    row.getAcceleration(vector);
    this.toUnits(ACCELERATION, unitsPerMetre / 2);
    advance(expected, ticks);
  }

  private toUnits(at: number, units: number): void {
    const { expected, vector } = this;
    expected[at] = vector.x * units;
    expected[at + 1] = vector.y * units;
    expected[at + 2] = vector.z * units;
  }

  /** Fills `motion`, in metres. False if it is outside the world. */
  private convert(units: Float64Array): boolean {
    const { motion } = this;
    const unit = 1 / this.unitsPerMetre;
    motion.x = units[0]! * unit;
    motion.y = units[1]! * unit;
    motion.z = units[2]! * unit;
    motion.vx = units[VELOCITY]! * unit;
    motion.vy = units[VELOCITY + 1]! * unit;
    motion.vz = units[VELOCITY + 2]! * unit;
    motion.ax = units[ACCELERATION]! * 2 * unit;
    motion.ay = units[ACCELERATION + 1]! * 2 * unit;
    motion.az = units[ACCELERATION + 2]! * 2 * unit;
    return isInWorld(motion);
  }

  /** The slot's row, set to jump if `units` is far from what was expected. */
  private glide(slot: number, units: Float64Array): PoseRow {
    const { expected } = this;
    const x = units[0]! - expected[0]!;
    const y = units[1]! - expected[1]!;
    const z = units[2]! - expected[2]!;
    const isNear = x * x + y * y + z * z < (LONGEST_BLEND_METRES * this.unitsPerMetre) ** 2;
    return isNear ? this.roster.writer.edit(slot) : this.roster.writer.teleport(slot);
  }

  private place(row: PoseRow, packedRotation: number): void {
    const { motion, rotation } = this;
    row.setMotion(motion);
    if (this.roster.facesVelocity[row.kind] === 1) {
      if (headingOf(motion, rotation)) row.setRotation(rotation);
    } else if (packedRotation !== NO_ROTATION) {
      unpackRotation(packedRotation, rotation);
      row.setRotation(rotation);
    }
  }

  private occupy(handle: number, id: number, entityClass: number): number {
    this.vacate(handle);
    const slot = this.roster.spawn(id, entityClass);
    if (slot === NO_SLOT) return NO_SLOT;
    this.handlesBySlot = withRoom(this.handlesBySlot, slot + 1);
    this.handlesBySlot[slot] = handle;
    this.slots[handle] = slot + 1;
    if (entityClass === ENTITY_CLASSES.bone) this.boneHandles.add(handle);
    return slot;
  }

  private vacate(handle: number): void {
    if (this.slots[handle] === 0) return;
    this.roster.remove(this.slots[handle]! - 1);
    this.boneHandles.delete(handle);
    this.slots[handle] = 0;
  }

  private grow(size: number): void {
    this.slots = withRoom(this.slots, size);
    this.heardAt = withRoom(this.heardAt, this.slots.length);
    this.movedAt = withRoom(this.movedAt, this.slots.length);
  }
}
