import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import { isInWorld, KIND_COUNT } from "../../../shared/channel/record.ts";
import type { PoseRow } from "../../../shared/channel/row.ts";
import type { PoseWriter } from "../../../shared/channel/writer.ts";
import type { SkeinError } from "../../../shared/errors.ts";
import { headingOf } from "../../../shared/heading.ts";
import type { ZoneStats } from "../../../shared/net-contract.ts";
import { DatagramOpener } from "../../../shared/wire/datagram.ts";
import { badPosition } from "../../../shared/wire/describe.ts";
import { RECORD_BYTES, WireRecord } from "../../../shared/wire/record.ts";
import { swingTwistToQuat } from "../../../shared/wire/swing-twist.ts";
import { type DialectChoice, TICKS_PER_SECOND, type ZoneEntity } from "../../../shared/zone-terms.ts";
import { ChangeLog } from "./change-log.ts";
import { EntityClocks } from "./entity-clocks.ts";
import { RecordStore } from "./record-store.ts";
import { VelocityCheck } from "./velocity-check.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;
/** After a longer gap, or further than this from where it could be, an entity jumps instead of gliding. */
const LONGEST_BLEND_GAP_MS = 1000;
const LONGEST_BLEND_METRES = 8;

/** Turns datagrams into changes of a pose channel. It allocates nothing for each record. */
export class Ingest {
  readonly stats: ZoneStats = {
    dialect: null,
    datagrams: 0,
    bytes: 0,
    records: 0,
    rejected: 0,
    outdated: 0,
    refused: 0,
  };
  /** By class: 1 turns an entity along its velocity, where the dialect has no rotation. */
  readonly facesVelocity = new Uint8Array(KIND_COUNT);
  changes: ChangeLog | undefined;

  private opener = new DatagramOpener("auto");
  private readonly clocks = new EntityClocks();
  private readonly store = new RecordStore();
  private readonly velocityCheck = new VelocityCheck();
  private readonly warned = new Set<SkeinError["code"]>();
  private readonly record = new WireRecord();
  private readonly vector = { x: 0, y: 0, z: 0 };
  private readonly rotation = { x: 0, y: 0, z: 0, w: 1 };
  /** Whole milliseconds. */
  private now = 0;

  constructor(
    private readonly writer: PoseWriter,
    private readonly warn: (error: SkeinError) => void,
  ) {}

  startLink(dialect: DialectChoice): void {
    this.opener = new DatagramOpener(dialect);
    this.clocks.forgetTicks();
  }

  receive(bytes: Uint8Array, now: number): void {
    const { opener, stats } = this;
    stats.datagrams++;
    stats.bytes += bytes.length;
    const fault = opener.open(bytes);
    if (fault !== null) {
      stats.rejected++;
      if (this.isFirst("bad-datagram")) this.warn(opener.explain(fault, bytes.length));
      return;
    }
    if (opener.count === 0) return;

    const { dialect } = opener;
    const dialectCode = RecordStore.codeOf(dialect);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    stats.dialect = dialect.name;
    this.now = now | 0;
    this.writer.setTime(now);
    for (let at = opener.start; at < bytes.length; at += RECORD_BYTES) {
      dialect.read(view, at, this.record);
      const slot = this.admit();
      if (slot === NO_SLOT) continue;
      this.writePose(this.writer.edit(slot), dialect.hasRotation);
      this.store.keep(slot, dialectCode, view, at);
      stats.records++;
    }
    this.writer.commit();
  }

  /** Removes the entities that have been silent for `expiryMs`. */
  expire(now: number, expiryMs: number): void {
    this.now = now | 0;
    for (let slot = 0; slot < this.writer.slotCount; slot++) {
      if (this.store.has(slot) && this.clocks.silentFor(slot, this.now) > expiryMs) this.remove(slot);
    }
    this.writer.commit();
  }

  checkVelocities(): void {
    const mismatch = this.velocityCheck.verdict();
    if (mismatch !== undefined && this.isFirst(mismatch.code)) this.warn(mismatch);
  }

  watchChanges(enabled: boolean): void {
    const changes = enabled ? new ChangeLog() : undefined;
    this.changes = changes;
    if (changes === undefined) return;
    for (const slot of this.liveSlots()) changes.spawn(this.store.idOf(slot), this.writer.peek(slot).kind);
  }

  inspect(id: number): ZoneEntity | null {
    const slot = this.writer.find(id);
    return slot === NO_SLOT ? null : this.store.describe(slot);
  }

  inspectAll(): ZoneEntity[] {
    return Array.from(this.liveSlots(), (slot) => this.store.describe(slot));
  }

  private *liveSlots(): Generator<number> {
    for (let slot = 0; slot < this.writer.slotCount; slot++) if (this.store.has(slot)) yield slot;
  }

  /** The slot that the current record goes to, or `NO_SLOT` to skip it. */
  private admit(): number {
    const { record, clocks, writer, now } = this;
    if (!isInWorld(record)) {
      this.stats.rejected++;
      if (this.isFirst("bad-record")) this.warn(badPosition(record.id, [record.x, record.y, record.z]));
      return NO_SLOT;
    }
    const slot = writer.find(record.id);
    if (slot === NO_SLOT) return this.spawn();

    const ticks = clocks.ticksAhead(slot, record.tick);
    if (ticks < 0 && !clocks.isJump(slot, record.tick, now)) {
      this.stats.outdated++;
      return NO_SLOT;
    }
    const last = writer.peek(slot);
    if (last.kind !== record.class) {
      // A page of slots holds one class.
      this.remove(slot);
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

  private writePose(row: PoseRow, hasRotation: boolean): void {
    const { record, rotation, vector: data } = this;
    row.setMotion(record);
    row.setColor(record.color);
    // A float holds 24 bits of the id exactly, which is plenty for a shader to tell entities apart.
    data.x = record.id & 0xffffff;
    data.y = record.owner;
    data.z = record.flags;
    row.setData(data);
    if (hasRotation) swingTwistToQuat(record, rotation);
    if (hasRotation || (this.facesVelocity[record.class] === 1 && headingOf(record, rotation))) {
      row.setRotation(rotation);
    }
  }

  private spawn(): number {
    const { record, writer } = this;
    if (!writer.hasRoomFor(record.class)) {
      this.stats.refused++;
      if (this.isFirst("entity-limit")) this.warn(writer.limitError());
      return NO_SLOT;
    }
    const slot = writer.spawn(record.id, record.class);
    this.store.reserve(writer.slotCount);
    this.clocks.start(slot, record.tick, this.now);
    this.changes?.spawn(record.id, record.class);
    return slot;
  }

  private remove(slot: number): void {
    this.changes?.remove(this.store.idOf(slot));
    this.store.forget(slot);
    this.writer.remove(slot);
  }

  /** Each kind of fault is reported once; the counters tell the rest. */
  private isFirst(code: SkeinError["code"]): boolean {
    if (this.warned.has(code)) return false;
    this.warned.add(code);
    return true;
  }
}
