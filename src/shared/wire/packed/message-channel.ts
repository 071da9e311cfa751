import { SkeinError } from "../../errors.ts";
import { checkMessageSize, MAX_MESSAGE_BYTES } from "../../zone-terms.ts";
import { MESSAGE } from "./packets.ts";

/** How many messages may be on their way, and so how many a receiver must hold out of order. */
const WINDOW = 64;
const MAX_QUEUED = 1024;
/** After so many tries the oldest goes alone, since the others may be what fills the link. */
const TRIES_IN_COMPANY = 2;
const NUMBER_MASK = 0xffff;

/** One end of an ordered, reliable stream of messages over packets that may be lost or reordered. */
export class MessageChannel {
  /** How many have been delivered, modulo 2^16. The other end is told, as the acknowledgement. */
  received = 0;
  private readonly early = new Map<number, { kind: number; bytes: Uint8Array }>();
  private readonly unacknowledged: { packet: Uint8Array; sentAt: number }[] = [];
  private acknowledged = 0;
  private triesOfOldest = 0;

  constructor(private readonly deliver: (kind: number, bytes: Uint8Array) => void) {}

  get isFull(): boolean {
    return this.unacknowledged.length >= MAX_QUEUED;
  }

  queue(kind: number, bytes: Uint8Array): void {
    checkMessageSize(bytes);
    if (this.isFull) {
      throw new SkeinError(
        "message-limit",
        `${MAX_QUEUED} messages are waiting for the other side to acknowledge them.`,
        "Send fewer, or put several in one.",
      );
    }
    const number = (this.acknowledged + this.unacknowledged.length) & NUMBER_MASK;
    this.unacknowledged.push({ packet: MESSAGE.write({ number, kind }, bytes), sentAt: -Infinity });
  }

  /**
   * Up to `limit` packets to send now: new messages, and those unanswered for `patienceMs`.
   * The last may overrun `bytes`.
   */
  takeDue(now: number, patienceMs: number, limit: number, bytes = Infinity): Uint8Array[] {
    const due: Uint8Array[] = [];
    const candidates = this.unacknowledged.slice(0, this.triesOfOldest > TRIES_IN_COMPANY ? 1 : WINDOW);
    for (const message of candidates) {
      if (due.length === limit || bytes <= 0) break;
      if (now - message.sentAt < patienceMs) continue;
      message.sentAt = now;
      if (message === candidates[0]) this.triesOfOldest++;
      bytes -= message.packet.length;
      due.push(message.packet);
    }
    return due;
  }

  acknowledge(received: number): void {
    const count = (received - this.acknowledged) & NUMBER_MASK;
    if (count > Math.min(WINDOW, this.unacknowledged.length)) return;
    this.unacknowledged.splice(0, count);
    this.acknowledged = received;
    if (count > 0) this.triesOfOldest = 0;
  }

  /** False if the packet is malformed. */
  receive(packet: Uint8Array): boolean {
    const header = MESSAGE.read(packet);
    const bytes = MESSAGE.tail(packet);
    if (header === undefined || bytes.length > MAX_MESSAGE_BYTES) return false;
    if (((header.number - this.received) & NUMBER_MASK) >= WINDOW) return true;
    this.early.set(header.number, { kind: header.kind, bytes: new Uint8Array(bytes) });
    for (let next = this.early.get(this.received); next; next = this.early.get(this.received)) {
      this.early.delete(this.received);
      this.received = (this.received + 1) & NUMBER_MASK;
      this.deliver(next.kind, next.bytes);
    }
    return true;
  }
}
