// The two halves of one lane of a `Stream`.

import { concat } from "../parts.ts";

/** It leaves room in a packet for 20 acknowledgements. */
export const SEGMENT_BYTES = 920;
/** How many segments may be on their way, and so how many a receiver must hold out of order. */
const WINDOW = 256;

interface OutgoingSegment {
  number: number;
  bytes: Uint8Array;
  isLast: boolean;
  tries: number;
  firstSentAt: number;
  sentAt: number;
}

export class Outbox {
  /** In the segments that are not acknowledged. */
  bytes = 0;
  private readonly waiting = new Map<number, OutgoingSegment>();
  private oldest = 0;
  private next = 0;

  add(message: Uint8Array): void {
    for (let at = 0; at < message.length; at += SEGMENT_BYTES) {
      const bytes = message.subarray(at, at + SEGMENT_BYTES);
      const isLast = at + SEGMENT_BYTES >= message.length;
      this.waiting.set(this.next, {
        number: this.next++,
        bytes,
        isLast,
        tries: 0,
        firstSentAt: 0,
        sentAt: 0,
      });
    }
    this.bytes += message.length;
  }

  /** Those never sent, and those unanswered for too long: `firstWaitMs` after one try, and then longer. */
  due(now: number, firstWaitMs: number, laterWaitMs: number): OutgoingSegment[] {
    const due: OutgoingSegment[] = [];
    for (let number = this.oldest; number < Math.min(this.next, this.oldest + WINDOW); number++) {
      const segment = this.waiting.get(number);
      if (segment === undefined) continue;
      const waitMs = segment.tries === 1 ? firstWaitMs : laterWaitMs;
      if (segment.tries === 0 || now - segment.sentAt >= waitMs) due.push(segment);
    }
    return due;
  }

  /** `learn` hears when it was first sent, and how often. */
  acknowledge(number: number, learn: (sentAt: number, tries: number) => void): void {
    const segment = this.waiting.get(number);
    if (segment === undefined || segment.tries === 0) return;
    learn(segment.firstSentAt, segment.tries);
    this.waiting.delete(number);
    this.bytes -= segment.bytes.length;
    while (this.oldest < this.next && !this.waiting.has(this.oldest)) this.oldest++;
  }

  acknowledgeBefore(count: number, learn: (sentAt: number, tries: number) => void): void {
    const end = Math.min(count, this.oldest + WINDOW);
    for (let number = this.oldest; number < end; number++) this.acknowledge(number, learn);
  }
}

export class Inbox {
  /** How many segments have arrived without a gap. */
  next = 0;
  private readonly early = new Map<number, { bytes: Uint8Array; isLast: boolean }>();
  private pieces: Uint8Array[] = [];
  private length = 0;

  /** True if it is kept beyond a gap, and so needs an acknowledgement of its own. */
  hold(number: number, bytes: Uint8Array, isLast: boolean): boolean {
    if (number < this.next || number >= this.next + WINDOW) return false;
    // A copy: a packet's bytes are only lent.
    if (!this.early.has(number)) this.early.set(number, { bytes: new Uint8Array(bytes), isLast });
    return number > this.next;
  }

  /** Delivers each message that is whole. False if one is over the limit, after which nothing more comes. */
  drain(limit: () => number, deliver: (message: Uint8Array<ArrayBuffer>) => void): boolean {
    for (let segment = this.early.get(this.next); segment; segment = this.early.get(this.next)) {
      // Each piece costs an object, so a long message may not come in crumbs.
      const isCrumb = !segment.isLast && segment.bytes.length < SEGMENT_BYTES;
      if (isCrumb || this.length + segment.bytes.length > limit()) return false;
      this.early.delete(this.next++);
      this.pieces.push(segment.bytes);
      this.length += segment.bytes.length;
      if (segment.isLast) deliver(this.takeMessage());
    }
    return true;
  }

  private takeMessage(): Uint8Array<ArrayBuffer> {
    const message = concat(this.pieces);
    this.pieces = [];
    this.length = 0;
    return message;
  }
}
