import { BitWriter } from "../../shared/wire/packed/bits.ts";
import { CHECKSUM_BYTES } from "../../shared/wire/packed/envelope.ts";
import { SKELETONS } from "../../shared/wire/packed/packets.ts";
import { NO_ROTATION, packRotation, UNTURNED } from "../../shared/wire/packed/rotation.ts";
import {
  AXIS_COUNT,
  AXIS_ONE,
  SkeletonRecord,
  toSkeletonUnits,
  writeSkeleton,
} from "../../shared/wire/packed/skeletons.ts";
import { TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import type { AvatarState } from "../avatars/source.ts";
import type { View } from "./spatial-index.ts";

/** An axis is sent for this many ticks after it last changed, so that two losses in a row leave nothing wrong. */
const REPEATS = 3;
const WHOLE_EVERY_TICKS = TICKS_PER_SECOND;
/** A still avatar is named this often, or clients would let it expire. */
const HEARTBEAT_TICKS = 5;
/** More than the longest record. */
const RECORD_BYTES = 256;
const NEAREST_METRES = 2;

const record = new SkeletonRecord();

/** One avatar's records in this tick. Each is encoded once, when the first client needs it. */
export class SharedSkeleton {
  tick = 0;
  readonly position = { x: 0, y: 0, z: 0 };
  private rotation = UNTURNED;
  private movedAt = 0;
  private readonly values = new Int8Array(AXIS_COUNT);
  private readonly changedAt = new Int32Array(AXIS_COUNT);
  private readonly change = new BitWriter(new Uint8Array(RECORD_BYTES));
  private readonly whole = new BitWriter(new Uint8Array(RECORD_BYTES));

  constructor(readonly player: number) {}

  observe({ position, rotation, triplets }: AvatarState, tick: number): void {
    const { values, changedAt } = this;
    const packed = packRotation(rotation);
    const hasMoved = (axis: "x" | "y" | "z") =>
      toSkeletonUnits(position[axis]) !== toSkeletonUnits(this.position[axis]);
    if (packed !== this.rotation || hasMoved("x") || hasMoved("y") || hasMoved("z")) this.movedAt = tick;
    for (let axis = 0; axis < AXIS_COUNT; axis++) {
      const value = Math.round(AXIS_ONE * triplets[axis]!);
      if (value !== values[axis]) this.movedAt = changedAt[axis] = tick;
      values[axis] = value;
    }
    Object.assign(this.position, position);
    this.rotation = packed;
    this.tick = tick;
    this.change.length = this.whole.length = 0;
  }

  /** What to send a client that was last sent it at `sentAt`, and last whole at `wholeAt`. */
  recordFor({ sentAt, wholeAt }: Told): BitWriter | undefined {
    const { tick, movedAt } = this;
    // The turns to be sent whole are spread over the players.
    const wholeDue = tick - ((tick + this.player) % WHOLE_EVERY_TICKS);
    if (wholeAt < wholeDue || (tick - sentAt > REPEATS && movedAt > sentAt && this.missesAnAxis(sentAt)))
      return this.encode(this.whole);
    const isDue = movedAt > sentAt || tick - movedAt < REPEATS || tick - sentAt >= HEARTBEAT_TICKS;
    return isDue ? this.encode(this.change) : undefined;
  }

  isWhole(bits: BitWriter): boolean {
    return bits === this.whole;
  }

  private missesAnAxis(sentAt: number): boolean {
    return this.changedAt.some((at) => at > sentAt && this.tick - at >= REPEATS);
  }

  private encode(out: BitWriter): BitWriter {
    if (out.length > 0) return out;
    const { values, changedAt, tick } = this;
    record.player = this.player;
    record.isWhole = this.isWhole(out);
    record.rotation = this.rotation === UNTURNED ? NO_ROTATION : this.rotation;
    Object.assign(record.position, this.position);
    record.count = 0;
    for (let axis = 0; axis < AXIS_COUNT; axis++) {
      if (record.isWhole ? values[axis] === 0 : tick - changedAt[axis]! >= REPEATS) continue;
      record.axes[record.count] = axis;
      record.values[record.count++] = values[axis]!;
    }
    out.rewind(0);
    writeSkeleton(out, record);
    return out;
  }
}

interface Told {
  sentAt: number;
  wholeAt: number;
}

/** The avatars that one client is sent. Where not all fit, the nearest and the longest unsent go first. */
export class SkeletonFeed {
  /** Whether the last tick had more to send than fitted. */
  isShort = false;
  private readonly told = new WeakMap<SharedSkeleton, Told>();
  private bits = new BitWriter(new Uint8Array(0));

  /** Packets of at most `maxBytes`. The last record may overrun `budgetBytes`. */
  take(skeletons: Iterable<SharedSkeleton>, view: View, budgetBytes: number, maxBytes: number): Uint8Array[] {
    if (this.bits.bytes.length < maxBytes) this.bits = new BitWriter(new Uint8Array(maxBytes + RECORD_BYTES));
    const { bits } = this;
    const due = this.dueIn(skeletons, view);
    this.isShort = due.reduce((sum, { record }) => sum + record.length, 0) > 8 * budgetBytes;
    if (this.isShort) due.sort((a, b) => b.urgency - a.urgency);

    const packets: Uint8Array[] = [];
    const room = 8 * (maxBytes - SKELETONS.tailAt - CHECKSUM_BYTES);
    for (let next = 0, left = 8 * budgetBytes; next < due.length && left > 0; ) {
      const first = next;
      bits.rewind(0);
      do {
        const { skeleton, record, told } = due[next++]!;
        bits.append(record.view, 0, record.length);
        left -= record.length;
        told.sentAt = skeleton.tick;
        if (skeleton.isWhole(record)) told.wholeAt = skeleton.tick;
      } while (next < due.length && left > 0 && bits.length + due[next]!.record.length <= room);
      const header = { tick: due[first]!.skeleton.tick, records: next - first };
      packets.push(SKELETONS.write(header, bits.bytes.subarray(0, bits.byteLength)));
    }
    return packets;
  }

  private dueIn(skeletons: Iterable<SharedSkeleton>, view: View) {
    const due = [];
    for (const skeleton of skeletons) {
      const { position, tick } = skeleton;
      const distance = Math.hypot(position.x - view.x, position.y - view.y, position.z - view.z);
      if (view.radius > 0 && distance > view.radius) continue;
      let told = this.told.get(skeleton);
      if (told === undefined) {
        told = { sentAt: tick - WHOLE_EVERY_TICKS, wholeAt: -Infinity };
        this.told.set(skeleton, told);
      }
      const record = skeleton.recordFor(told);
      // Squared, so that a far avatar still gets its turn before it expires.
      const urgency = (tick - told.sentAt) ** 2 / Math.max(NEAREST_METRES, distance);
      if (record !== undefined) due.push({ skeleton, record, told, urgency });
    }
    return due;
  }
}
