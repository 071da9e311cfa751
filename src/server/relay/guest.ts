import type { Clock } from "../../shared/clock.ts";
import { readPeerMessage } from "../../shared/lockstep/check-message.ts";
import {
  encodeMessage,
  MAX_TRANSFER_BYTES,
  type PeerMessage,
  type RelayMessage,
} from "../../shared/lockstep/messages.ts";
import { BULK, type Lane, Stream, URGENT } from "../../shared/lockstep/stream.ts";
import { TokenBucket } from "../../shared/token-bucket.ts";
import { PROBE_BYTES } from "../../shared/wire/datagram.ts";
import { isPacket, PacketType, typeOf } from "../../shared/wire/packed/envelope.ts";
import type { Line } from "../zone/peer.ts";
import { MAX_BACKLOG_BYTES, MAX_MESSAGE_BYTES, MAX_MESSAGES_PER_SECOND } from "./limits.ts";

/** One connection to the relay. It hands on only checked messages, and shows out a peer that breaks a limit. */
export class Guest {
  onMessage: (message: PeerMessage, parts: Uint8Array[]) => void = () => {};
  onEnd: () => void = () => {};
  /** How many snapshots it has been asked for and has not sent. Nothing else may be large. */
  snapshotsOwed = 0;
  /** When it must be gone by, if it has no seat. */
  deadline: number;
  heardAt: number;
  /** When the last piece of a snapshot came. */
  transferAt = 0;
  private readonly stream: Stream;
  private readonly allowance = new TokenBucket(MAX_MESSAGES_PER_SECOND);
  private hasEnded = false;

  constructor(
    private readonly line: Line,
    private readonly clock: Clock,
    private readonly patienceMs: number,
  ) {
    this.heardAt = clock.now();
    this.deadline = this.heardAt + patienceMs;
    this.stream = new Stream(clock, {
      transmit: (packet) => line.send([packet]),
      deliver: (bytes) => this.take(bytes),
      limit: (lane) =>
        lane === BULK && this.snapshotsOwed > 0 ? MAX_TRANSFER_BYTES + MAX_MESSAGE_BYTES : MAX_MESSAGE_BYTES,
    });
  }

  get isReceivingSnapshot(): boolean {
    return this.stream.backlog(BULK) > 0;
  }

  receive(packet: Uint8Array): boolean {
    const isProbe = packet.length === PROBE_BYTES;
    if (this.hasEnded || !(isProbe || (isPacket(packet) && typeOf(packet) === PacketType.stream)))
      return false;
    this.heardAt = this.clock.now();
    if (isProbe) return true;
    const before = this.stream.segmentsReceived(BULK);
    const isSound = this.stream.receive(packet);
    if (this.stream.segmentsReceived(BULK) > before) this.transferAt = this.heardAt;
    if (!isSound) this.expel("it sent a malformed packet, or a message over the limit of size");
    return isSound;
  }

  tell(message: RelayMessage): void {
    this.send(encodeMessage(message));
  }

  send(bytes: Uint8Array, lane: Lane = URGENT): void {
    if (!this.hasEnded) this.stream.send(bytes, lane);
  }

  tick(now: number): void {
    if (this.stream.backlog(URGENT) > MAX_BACKLOG_BYTES) this.expel("it does not take its turns");
    else if (now > this.deadline || now - this.heardAt > this.patienceMs) this.close();
  }

  close(): void {
    this.line.close();
    this.end();
  }

  end(): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.stream.close();
    this.onEnd();
  }

  private take(bytes: Uint8Array): void {
    const read = readPeerMessage(bytes);
    if (!this.allowance.take(this.clock.now()))
      this.expel(`it sent over ${MAX_MESSAGES_PER_SECOND} messages a second`);
    else if (read === undefined) this.expel("it sent a message that makes no sense");
    else this.onMessage(read.message, read.parts);
  }

  private expel(reason: string): void {
    this.line.refuse("connection-refused", reason);
    this.end();
  }
}
