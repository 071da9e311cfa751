// Whole messages, in order and without loss, over packets that may be lost or reordered. There are two
// lanes, so that a snapshot never holds up a turn. A packet's body, little-endian:
//
//   u32 x 2   for each lane, how many segments have arrived without a gap
//   u8        how many further acknowledgements follow; each is a u32 label
//   ...       segments: a u32 label, a u16 length whose top bit ends a message, and the bytes
//
// A label is a segment's number in its lane, doubled, plus the lane.

import type { Clock } from "../clock.ts";
import {
  BODY_AT,
  bodyEnd,
  CHECKSUM_BYTES,
  MAX_CLIENT_PACKET_BYTES,
  PacketType,
  seal,
} from "../wire/packed/envelope.ts";
import { Inbox, Outbox, SEGMENT_BYTES } from "./lanes.ts";

export const URGENT = 0;
export const BULK = 1;
export type Lane = typeof URGENT | typeof BULK;

const ACKS_AT = BODY_AT + 8;
const LABEL_BYTES = 4;
const SEGMENT_HEADER_BYTES = 6;
const ENDS_MESSAGE = 0x8000;
const PACKET_END = MAX_CLIENT_PACKET_BYTES - CHECKSUM_BYTES;
const MOST_ACKS = Math.floor((PACKET_END - ACKS_AT - 1 - SEGMENT_HEADER_BYTES - SEGMENT_BYTES) / LABEL_BYTES);

const FLUSH_MS = 10;
const PACKETS_PER_MS = 1.5;
const LARGEST_BURST = 32;
/** An urgent segment is sent again this soon, unasked, since waiting to learn of its loss takes a round trip. */
const EARLY_REPEAT_MS = 15;

interface StreamEnds {
  transmit(packet: Uint8Array): void;
  deliver(message: Uint8Array<ArrayBuffer>, lane: Lane): void;
  /** The longest message that the other end may send on a lane now. */
  limit(lane: Lane): number;
}

export class Stream {
  /** From the first sending of a segment to its acknowledgement, for the last one. */
  lastRoundTripMs: number | null = null;
  private readonly outboxes = [new Outbox(), new Outbox()] as const;
  private readonly inboxes = [new Inbox(), new Inbox()] as const;
  private readonly acks: number[] = [];
  private owesAck = false;
  private roundTripMs = 150;
  private allowance = LARGEST_BURST;
  private flushedAt = 0;
  private cancelFlush: (() => void) | undefined;
  private isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly ends: StreamEnds,
  ) {}

  /** Bytes that the other end has not acknowledged. */
  backlog(lane: Lane): number {
    return this.outboxes[lane].bytes;
  }

  segmentsReceived(lane: Lane): number {
    return this.inboxes[lane].next;
  }

  send(message: Uint8Array, lane: Lane = URGENT): void {
    this.outboxes[lane].add(message);
    this.flush();
  }

  /** Takes an undamaged packet of this type. False if it makes no sense, or a message is over the limit. */
  receive(packet: Uint8Array): boolean {
    const end = bodyEnd(packet);
    let at = ACKS_AT + 1 + LABEL_BYTES * packet[ACKS_AT]!;
    if (!(at <= end)) return false;
    const view = new DataView(packet.buffer, packet.byteOffset, end);
    this.takeAcks(view, at);

    while (at < end) {
      if (at + SEGMENT_HEADER_BYTES > end) return false;
      const label = view.getUint32(at, true);
      const size = view.getUint16(at + LABEL_BYTES, true);
      const first = at + SEGMENT_HEADER_BYTES;
      at = first + (size & ~ENDS_MESSAGE);
      if (at > end || at === first) return false;
      if (!this.takeSegment(label, packet.subarray(first, at), size >= ENDS_MESSAGE)) return false;
    }
    if (this.acks.length >= MOST_ACKS) this.flush();
    else this.flushSoon();
    return true;
  }

  close(): void {
    this.isClosed = true;
    this.cancelFlush?.();
  }

  private takeAcks(view: DataView, end: number): void {
    const now = this.clock.now();
    const learn = (sentAt: number, tries: number) => {
      this.lastRoundTripMs = now - sentAt;
      // One that was sent more often says little of the link's own delay.
      if (tries <= 2) this.roundTripMs += (now - sentAt - this.roundTripMs) / 16;
    };
    for (let at = ACKS_AT + 1; at < end; at += LABEL_BYTES) {
      const label = view.getUint32(at, true);
      this.outboxes[(label & 1) as Lane].acknowledge(label >>> 1, learn);
    }
    for (const lane of [URGENT, BULK] as const) {
      this.outboxes[lane].acknowledgeBefore(view.getUint32(BODY_AT + 4 * lane, true), learn);
    }
  }

  private takeSegment(label: number, bytes: Uint8Array, isLast: boolean): boolean {
    const lane = (label & 1) as Lane;
    const inbox = this.inboxes[lane];
    this.owesAck = true;
    if (inbox.hold(label >>> 1, bytes, isLast) && this.acks.length < 16 * MOST_ACKS) this.acks.push(label);
    return inbox.drain(
      () => this.ends.limit(lane),
      (message) => this.isClosed || this.ends.deliver(message, lane),
    );
  }

  private flushSoon(): void {
    const isIdle = !this.owesAck && this.outboxes.every(({ bytes }) => bytes === 0);
    if (isIdle || this.isClosed) return;
    this.cancelFlush ??= this.clock.after(FLUSH_MS, () => {
      this.cancelFlush = undefined;
      this.flush();
    });
  }

  private flush(): void {
    if (this.isClosed) return;
    const now = this.clock.now();
    this.allowance = Math.min(LARGEST_BURST, this.allowance + PACKETS_PER_MS * (now - this.flushedAt));
    this.flushedAt = now;
    const patienceMs = Math.min(2000, 1.25 * this.roundTripMs + 3 * FLUSH_MS);
    const due = [
      ...this.outboxes[URGENT]
        .due(now, EARLY_REPEAT_MS, patienceMs)
        .map((segment) => ({ segment, lane: URGENT })),
      ...this.outboxes[BULK].due(now, patienceMs, patienceMs).map((segment) => ({ segment, lane: BULK })),
    ];

    for (let next = 0; this.allowance >= 1 && (next < due.length || this.owesAck); this.allowance--) {
      const packet = new Uint8Array(MAX_CLIENT_PACKET_BYTES);
      const view = new DataView(packet.buffer);
      let at = this.writeAcks(view);
      for (; next < due.length; next++) {
        const { segment, lane } = due[next]!;
        if (at + SEGMENT_HEADER_BYTES + segment.bytes.length > PACKET_END) break;
        view.setUint32(at, 2 * segment.number + lane, true);
        view.setUint16(at + LABEL_BYTES, segment.bytes.length | (segment.isLast ? ENDS_MESSAGE : 0), true);
        packet.set(segment.bytes, at + SEGMENT_HEADER_BYTES);
        at += SEGMENT_HEADER_BYTES + segment.bytes.length;
        if (segment.tries++ === 0) segment.firstSentAt = now;
        segment.sentAt = now;
      }
      this.ends.transmit(seal(packet, PacketType.stream, at));
    }
    this.flushSoon();
  }

  /** Returns where the segments start. */
  private writeAcks(view: DataView): number {
    for (const lane of [URGENT, BULK] as const)
      view.setUint32(BODY_AT + 4 * lane, this.inboxes[lane].next, true);
    const labels = this.acks.splice(0, MOST_ACKS);
    this.owesAck = this.acks.length > 0;
    view.setUint8(ACKS_AT, labels.length);
    for (const [index, label] of labels.entries())
      view.setUint32(ACKS_AT + 1 + LABEL_BYTES * index, label, true);
    return ACKS_AT + 1 + LABEL_BYTES * labels.length;
  }
}
