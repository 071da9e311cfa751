import { withRoom } from "../../shared/grow.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import { BitWriter } from "../../shared/wire/packed/bits.ts";
import { FieldColumns } from "../../shared/wire/packed/field-columns.ts";
import {
  ACCELERATION,
  advance,
  HORIZON_TICKS,
  MOTION_SIZE,
  PackedRecord,
  VELOCITY,
  writeChange,
} from "../../shared/wire/packed/records.ts";
import { NO_ROTATION, packRotation, UNTURNED, unpackRotation } from "../../shared/wire/packed/rotation.ts";
import { PAYLOAD_WORDS } from "../../shared/wire/record.ts";
import { TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import { Bitset } from "./bitset.ts";
import { quantise } from "./quantise.ts";

export const CHANGE_BYTES = 16;
/** A moving entity is published again a second before clients would stop extrapolating it. */
const REFRESH_TICKS = HORIZON_TICKS - TICKS_PER_SECOND;
/** How soon an entity that has stopped is put exactly in its place. */
const SETTLE_TICKS = 10;
const HALF_A_UNIT = 0.501;
/** A turn counts as the error of a point this far from the entity's centre. */
const LEVER_METRES = 0.5;
/** What a change of class, owner, flags or fields counts as. */
const IDENTITY_ERROR_METRES = 1;

/**
 * What an up-to-date client extrapolates. An entity is published anew when that goes wrong, and the change
 * is encoded there and then, once for all clients. The arrays are by handle.
 */
export class Model {
  tick = 0;
  /** In metres. */
  tolerance = 0;
  /** Who was published, added or removed in this tick. */
  readonly changed = new Bitset();
  motions = new Float64Array(0);
  publishedAt = new Int32Array(0);
  /** When the version before was published: the one that the change starts from. */
  basedOn = new Int32Array(0);
  /** How wrong that version had become, in metres. */
  errors = new Float32Array(0);
  changes = new DataView(new ArrayBuffer(0));
  /** 0 where only a whole record will do. */
  changeBits = new Uint8Array(0);
  readonly unitsPerMetre: number;

  private identities = new Int32Array(0);
  private rotations = new Int32Array(0);
  private hasFields = new Uint8Array(0);
  private readonly fields = new FieldColumns();
  private readonly record = new PackedRecord();
  private readonly expected = new Float64Array(MOTION_SIZE);
  private readonly turned = { x: 0, y: 0, z: 0, w: 1 };
  private readonly scratch = new BitWriter(new Uint8Array(128));

  constructor(readonly precision: number) {
    this.unitsPerMetre = 2 ** precision;
  }

  startTick(tick: number): void {
    this.tick = tick;
    this.changed.words.fill(0);
  }

  add(handle: number, entity: EntityState): void {
    if (handle >= this.publishedAt.length) this.grow(handle + 1);
    this.errors[handle] = IDENTITY_ERROR_METRES;
    this.publish(handle, entity, false);
  }

  remove(handle: number): void {
    this.changed.add(handle);
  }

  /** Compares the truth with what clients show. */
  observe(handle: number, entity: EntityState): void {
    const age = this.tick - this.publishedAt[handle]!;
    if (age === 0) return;
    if (!this.hasIdentity(handle, entity)) {
      this.add(handle, entity);
      return;
    }
    const { motions, unitsPerMetre } = this;
    const { position, velocity } = entity;
    const at = handle * MOTION_SIZE;
    const t = Math.min(age, HORIZON_TICKS) / TICKS_PER_SECOND;
    // The unit of acceleration is double, which is the half in a t² / 2.
    const vx = motions[at + VELOCITY]! + motions[at + ACCELERATION]! * t;
    const vy = motions[at + VELOCITY + 1]! + motions[at + ACCELERATION + 1]! * t;
    const vz = motions[at + VELOCITY + 2]! + motions[at + ACCELERATION + 2]! * t;
    const x = motions[at]! + vx * t - position.x * unitsPerMetre;
    const y = motions[at + 1]! + vy * t - position.y * unitsPerMetre;
    const z = motions[at + 2]! + vz * t - position.z * unitsPerMetre;
    let squared = (x * x + y * y + z * z) / (unitsPerMetre * unitsPerMetre);

    const { rotation } = entity;
    const isUnturned = rotation.x === 0 && rotation.y === 0 && rotation.z === 0;
    if (!isUnturned || this.rotations[handle] !== UNTURNED)
      squared = Math.max(squared, this.squaredTurnError(handle, entity));

    let isDue = squared > this.tolerance * this.tolerance;
    if (!isDue && age >= SETTLE_TICKS) {
      const isShownMoving = vx !== 0 || vy !== 0 || vz !== 0;
      const isAtRest = velocity.x === 0 && velocity.y === 0 && velocity.z === 0;
      isDue = isShownMoving && age >= REFRESH_TICKS;
      if (isAtRest && !isDue) {
        const isDisplaced = Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > HALF_A_UNIT;
        isDue = isDisplaced || this.rotations[handle] !== (isUnturned ? UNTURNED : packRotation(rotation));
      }
    }
    if (!isDue) return;
    this.errors[handle] = Math.sqrt(squared);
    this.publish(handle, entity, true);
  }

  /** The published version in full, but for its id. The record is reused. */
  load(handle: number): PackedRecord {
    const { record } = this;
    const identity = this.identities[handle]!;
    record.class = identity >>> 24;
    record.owner = (identity >>> 8) & 0xffff;
    record.flags = identity & 0xff;
    record.fieldMask = 0;
    if (this.hasFields[handle] === 1) this.fields.load(handle, record);
    for (let at = 0; at < MOTION_SIZE; at++) record.motion[at] = this.motions[handle * MOTION_SIZE + at]!;
    record.rotation = this.rotations[handle] === UNTURNED ? NO_ROTATION : this.rotations[handle]!;
    return record;
  }

  private hasIdentity(handle: number, entity: EntityState): boolean {
    if (this.identities[handle] !== identityOf(entity)) return false;
    const { payload } = entity;
    let difference = 0;
    if (this.hasFields[handle] === 0) {
      for (let word = 1; word < PAYLOAD_WORDS; word++) difference |= payload[word]!;
    } else {
      for (let word = 1; word < PAYLOAD_WORDS; word++)
        difference |= payload[word]! ^ this.fields.get(handle, word);
    }
    return difference === 0;
  }

  private squaredTurnError(handle: number, { rotation: { x, y, z, w } }: EntityState): number {
    const { turned } = this;
    unpackRotation(this.rotations[handle]!, turned);
    const dot = x * turned.x + y * turned.y + z * turned.z + w * turned.w;
    return 4 * LEVER_METRES ** 2 * (1 - (dot * dot) / (x * x + y * y + z * z + w * w));
  }

  private publish(handle: number, entity: EntityState, isChange: boolean): void {
    const { record } = this;
    quantise(entity, this.unitsPerMetre, record);
    const { rotation } = record;
    if (isChange) this.encodeChange(handle);
    else {
      this.changeBits[handle] = 0;
      this.identities[handle] = identityOf(entity);
      this.hasFields[handle] = record.fieldMask === 0 ? 0 : 1;
      this.fields.store(handle, record);
    }
    for (let at = 0; at < MOTION_SIZE; at++) this.motions[handle * MOTION_SIZE + at] = record.motion[at]!;
    this.rotations[handle] = rotation;
    this.basedOn[handle] = this.publishedAt[handle]!;
    this.publishedAt[handle] = this.tick;
    this.changed.add(handle);
  }

  private encodeChange(handle: number): void {
    const { record, expected, scratch } = this;
    for (let at = 0; at < MOTION_SIZE; at++) expected[at] = this.motions[handle * MOTION_SIZE + at]!;
    advance(expected, this.tick - this.publishedAt[handle]!);
    if (record.rotation === this.rotations[handle]) record.rotation = NO_ROTATION;
    scratch.rewind(0);
    const fits = writeChange(scratch, record, expected, this.precision) && scratch.byteLength <= CHANGE_BYTES;
    this.changeBits[handle] = fits ? scratch.length : 0;
    for (let at = 0; at < CHANGE_BYTES; at += 4)
      this.changes.setInt32(handle * CHANGE_BYTES + at, scratch.view.getInt32(at));
  }

  private grow(size: number): void {
    this.publishedAt = withRoom(this.publishedAt, size);
    const room = this.publishedAt.length;
    this.changed.reserve(room);
    this.motions = withRoom(this.motions, room * MOTION_SIZE);
    this.basedOn = withRoom(this.basedOn, room);
    this.errors = withRoom(this.errors, room);
    this.changes = new DataView(
      withRoom(new Uint8Array(this.changes.buffer), (room + 1) * CHANGE_BYTES).buffer,
    );
    this.changeBits = withRoom(this.changeBits, room);
    this.identities = withRoom(this.identities, room);
    this.rotations = withRoom(this.rotations, room);
    this.hasFields = withRoom(this.hasFields, room);
  }
}

function identityOf(entity: EntityState): number {
  return (entity.class << 24) | (entity.owner << 8) | entity.flags;
}
