import type { Delivery } from "../../shared/stream/contract.ts";
import { Head } from "../../shared/stream/packed-frame.ts";
import { type Slot, TripleReader } from "../../shared/stream/triple-buffer.ts";

/** A streamed frame that has reached the screen. */
export interface ShownFrame {
  /** The sender's number for it. */
  readonly id: number;
  /** Its place among the good frames that have arrived, from 1. */
  readonly ordinal: number;
  readonly instances: number;
  /** How far its viewports reach, in the sender's pixels. */
  readonly width: number;
  readonly height: number;
}

/** Pairs frames, which come through shared memory, with their resources, which come by message. */
export class FrameInbox {
  shown: { -readonly [Key in keyof ShownFrame]: number } | null = null;
  private reader: TripleReader | undefined;
  private delivery: Delivery | undefined;
  private version = 0;
  /** The reader's slot has yet to be shown. */
  private isWaiting = false;

  constructor(
    private readonly resources: { apply(delivery: Delivery): void },
    private readonly onTaken: (version: number) => void,
  ) {}

  /** It is held until its frame is taken, since the frame on screen may need what it replaces. */
  receive(delivery: Delivery): void {
    this.delivery = delivery;
    if (delivery.buffer === undefined) return;
    this.reader = new TripleReader(delivery.buffer);
    this.isWaiting = false;
  }

  /** The newest frame, with its resources in place, if it is new. It is good until the next call. */
  take(): Slot | undefined {
    const { reader, delivery } = this;
    if (reader?.take()) this.isWaiting = true;
    if (reader === undefined || !this.isWaiting) return undefined;
    const { words } = reader.slot;
    // Shared memory is quicker than a message.
    if (words[Head.version] !== (delivery?.version ?? this.version)) return undefined;

    if (delivery !== undefined) {
      this.delivery = undefined;
      this.version = delivery.version;
      this.resources.apply(delivery);
      this.onTaken(delivery.version);
    }
    this.isWaiting = false;
    this.shown ??= { id: 0, ordinal: 0, instances: 0, width: 0, height: 0 };
    this.shown.id = words[Head.id]!;
    this.shown.ordinal = words[Head.ordinal]!;
    this.shown.instances = words[Head.instances]!;
    this.shown.width = words[Head.width]!;
    this.shown.height = words[Head.height]!;
    return reader.slot;
  }

  /** Its worker has died. The frame on screen stays until the next worker's first. */
  forgetSender(): void {
    this.reader = this.delivery = undefined;
    this.version = 0;
  }

  /** Has `take` give the last frame again. */
  repeat(): void {
    this.isWaiting = this.reader !== undefined;
  }
}
