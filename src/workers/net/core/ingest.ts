import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import { isInWorld } from "../../../shared/channel/record.ts";
import type { PoseRow } from "../../../shared/channel/row.ts";
import type { PoseWriter } from "../../../shared/channel/writer.ts";
import { messageOf, SkeinError } from "../../../shared/errors.ts";
import { headingOf } from "../../../shared/heading.ts";
import { swingTwistToQuat } from "../../../shared/swing-twist.ts";
import { DatagramOpener } from "../../../shared/wire/datagram.ts";
import { badPosition } from "../../../shared/wire/describe.ts";
import { RECORD_BYTES, TRIPLET_AT, WireRecord } from "../../../shared/wire/record.ts";
import {
  ENTITY_CLASSES,
  type RecordDialectName,
  TICKS_PER_SECOND,
  type ZoneEntity,
} from "../../../shared/zone-terms.ts";
import type { Dialect, EntitySink } from "./dialect.ts";
import { EntityClocks } from "./entity-clocks.ts";
import { RecordStore } from "./record-store.ts";
import { LONGEST_BLEND_METRES, type Roster } from "./roster.ts";
import { VelocityCheck } from "./velocity-check.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;
/** After a longer gap, an entity jumps instead of gliding. */
const LONGEST_BLEND_GAP_MS = 1000;

/** Applies records that each tell all about an entity: the 100-byte ones, or a game's own. None allocates. */
export class Ingest implements EntitySink {
  readonly record = new WireRecord();
  readonly rotation = { x: 0, y: 0, z: 0, w: 1 };

  private opener = new DatagramOpener("auto");
  private readonly writer: PoseWriter;
  private readonly clocks = new EntityClocks();
  private readonly store: RecordStore | undefined;
  private readonly velocityCheck = new VelocityCheck();
  private readonly vector = { x: 0, y: 0, z: 0 };
  private hasRotation = false;
  /** Whole milliseconds. */
  private now = 0;

  constructor(
    private readonly roster: Roster,
    keepsRecords = true,
  ) {
    this.writer = roster.writer;
    this.store = keepsRecords ? new RecordStore() : undefined;
  }

  startLink(dialect: RecordDialectName | "auto"): void {
    this.opener = new DatagramOpener(dialect);
    this.clocks.forgetTicks();
  }

  receive(bytes: Uint8Array, now: number): void {
    const { opener, record, store } = this;
    const fault = opener.open(bytes);
    if (fault !== null) {
      this.reject(bytes, opener.explain.bind(opener, fault, bytes.length));
      return;
    }
    this.count(bytes);
    if (opener.count === 0) return;

    const { dialect } = opener;
    const dialectCode = RecordStore.codeOf(dialect);
    const view = opener.viewOf(bytes);
    this.begin(dialect, now);
    for (let at = opener.start; at < bytes.length; at += RECORD_BYTES) {
      dialect.read(view, at, record);
      if (record.class === ENTITY_CLASSES.bone && this.takeAsBone(view, at)) continue;
      if (dialect.hasRotation) swingTwistToQuat(record, this.rotation);
      const slot = this.apply();
      if (slot === NO_SLOT || store === undefined) continue;
      store.reserve(this.writer.slotCount);
      store.keep(slot, dialectCode, view, at);
    }
    this.writer.commit();
  }

  /** Like `receive`, in a game's own dialect. */
  receiveAs(dialect: Dialect, bytes: Uint8Array, now: number): void {
    this.begin(dialect, now);
    try {
      dialect.decode(bytes, this);
      this.count(bytes);
    } catch (cause) {
      this.reject(bytes, () => {
        const problem = `The dialect "${dialect.name}" refused a datagram of ${bytes.length} bytes: ${messageOf(cause)}`;
        return new SkeinError("bad-datagram", problem, "Check the sender, and the dialect's decode().", {
          cause,
        });
      });
    }
    this.writer.commit();
  }

  reject(bytes: Uint8Array, explain: () => SkeinError): void {
    this.count(bytes);
    this.roster.stats.rejected++;
    if (this.roster.isFirst("bad-datagram")) this.roster.warn(explain());
  }

  put(): void {
    const { id, class: entityClass } = this.record;
    if (id >>> 0 !== id || (entityClass & 0xff) !== entityClass) {
      throw new RangeError(`The id ${id} or the class ${entityClass} is out of range.`);
    }
    this.apply();
  }

  remove(id: number): void {
    const slot = this.writer.find(id);
    if (slot !== NO_SLOT) this.roster.remove(slot);
  }

  /** Removes the entities that have been silent for `expiryMs`. */
  expire(now: number, expiryMs: number): void {
    const { roster, clocks } = this;
    this.now = now | 0;
    for (let slot = 0; slot < this.writer.slotCount; slot++) {
      if (roster.has(slot) && clocks.silentFor(slot, this.now) > expiryMs) roster.remove(slot);
    }
    this.writer.commit();
  }

  checkVelocities(): void {
    const mismatch = this.velocityCheck.verdict();
    if (mismatch !== undefined && this.roster.isFirst(mismatch.code)) this.roster.warn(mismatch);
  }

  describe(slot: number): ZoneEntity {
    return (this.store?.has(slot) ? this.store : this.roster).describe(slot);
  }

  private count(bytes: Uint8Array): void {
    this.roster.stats.datagrams++;
    this.roster.stats.bytes += bytes.length;
  }

  private begin(dialect: Pick<Dialect, "name" | "hasRotation">, now: number): void {
    this.roster.stats.dialect = dialect.name;
    this.hasRotation = dialect.hasRotation === true;
    this.now = now | 0;
    this.writer.setTime(now);
  }

  /** Whether the current record went to an avatar. */
  private takeAsBone(view: DataView, at: number): boolean {
    const { record } = this;
    const { bones, stats } = this.roster;
    if (bones === undefined) return false;
    if (!this.hasRotation)
      bones.readTriplet(
        record,
        view.getInt32(at + TRIPLET_AT, true),
        view.getInt32(at + TRIPLET_AT + 4, true),
      );
    if (!bones.readRecord(record, this.now)) return false;
    this.remove(record.id);
    stats.records++;
    return true;
  }

  /** Returns the slot that the current record went to, or `NO_SLOT`. */
  private apply(): number {
    const slot = this.admit();
    if (slot === NO_SLOT) return NO_SLOT;
    this.writePose(this.writer.edit(slot));
    this.roster.stats.records++;
    return slot;
  }

  /** The slot that the current record goes to, or `NO_SLOT` to skip it. */
  private admit(): number {
    const { record, clocks, writer, now } = this;
    if (!isInWorld(record)) {
      this.roster.stats.rejected++;
      if (this.roster.isFirst("bad-record"))
        this.roster.warn(badPosition(record.id, [record.x, record.y, record.z]));
      return NO_SLOT;
    }
    const slot = writer.find(record.id);
    if (slot === NO_SLOT) return this.spawn();

    const ticks = clocks.ticksAhead(slot, record.tick);
    if (ticks < 0 && !clocks.isJump(slot, record.tick, now)) {
      this.roster.stats.outdated++;
      return NO_SLOT;
    }
    const last = writer.peek(slot);
    if (last.kind !== record.class) {
      // A page of slots holds one class.
      this.roster.remove(slot);
      return this.spawn();
    }
    const silence = clocks.silentFor(slot, now);
    const gap = ticks > 0 ? Math.min(ticks, 2 * TICKS_PER_SECOND) * TICK_MS : silence;
    if (silence > LONGEST_BLEND_GAP_MS || !this.followsOn(last, gap)) writer.teleport(slot);
    clocks.accept(slot, record.tick, now);
    return slot;
  }

  /** Whether the current record continues the motion of `last`, from `gap` milliseconds before. */
  private followsOn(last: PoseRow, gap: number): boolean {
    if (gap > LONGEST_BLEND_GAP_MS) return false;
    const { record, vector: moved, velocityCheck } = this;
    last.getPosition(moved);
    moved.x = record.x - moved.x;
    moved.y = record.y - moved.y;
    moved.z = record.z - moved.z;
    if (gap >= TICK_MS / 2 && velocityCheck.wantsSamples) velocityCheck.sample(record, moved, gap);

    const seconds = gap / 1000;
    const x = moved.x - record.vx * seconds;
    const y = moved.y - record.vy * seconds;
    const z = moved.z - record.vz * seconds;
    return x * x + y * y + z * z < LONGEST_BLEND_METRES ** 2;
  }

  private writePose(row: PoseRow): void {
    const { record, rotation, vector: data } = this;
    row.setMotion(record);
    row.setColor(record.color);
    // A float holds 24 bits of the id exactly, which is plenty for a shader to tell entities apart.
    data.x = record.id & 0xffffff;
    data.y = record.owner;
    data.z = record.flags;
    row.setData(data);
    if (this.hasRotation || (this.roster.facesVelocity[record.class] === 1 && headingOf(record, rotation))) {
      row.setRotation(rotation);
    }
  }

  private spawn(): number {
    const { record } = this;
    const slot = this.roster.spawn(record.id, record.class);
    if (slot !== NO_SLOT) this.clocks.start(slot, record.tick, this.now);
    return slot;
  }
}
