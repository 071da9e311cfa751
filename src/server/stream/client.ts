import type { WebSocket } from "ws";
import { decodeInput, type StreamInput } from "../../shared/stream/input.ts";
import { TokenBucket } from "../../shared/token-bucket.ts";
import type { Catalog } from "./catalog.ts";
import type { StreamClient } from "./stream-client.ts";

interface ClientListener {
  /** It may have room for a frame again. */
  onReady(): void;
  onInput(input: StreamInput): void;
  onEnd(): void;
}

/** Frames that may be overdue: on their way for longer than the link's own round trip. */
const MOST_OVERDUE = 2;
const MOST_IN_FLIGHT = 32;
const INPUTS_PER_SECOND = 2000;
const MOST_KEYS = 32;

/**
 * Paces one client. A socket's own buffers would hide seconds of small frames, so a ping follows each frame,
 * and its answer, which every WebSocket gives, shows that the frame has been read.
 */
export class Client implements StreamClient {
  width = 1280;
  height = 720;
  readonly keys = new Set<string>();
  framesSent = 0;
  framesDropped = 0;
  /** The resources that it has been sent. */
  holdings: Catalog | undefined;

  private isOwed = false;
  /** When each unanswered ping was sent, oldest first, and the number of the next. */
  private readonly pings: number[] = [];
  private nextPing = 0;
  private roundTripMs: number | undefined;
  private readonly allowance = new TokenBucket(INPUTS_PER_SECOND);

  constructor(
    private readonly socket: WebSocket,
    private readonly listener: ClientListener,
  ) {
    socket.on("message", (bytes: Buffer) => this.hear(bytes));
    socket.on("pong", (bytes) => this.acknowledge(bytes));
    // One answer at a time, or a client that pings but never reads would queue them without bound.
    let isAnswering = false;
    socket.on("ping", (bytes) => {
      if (isAnswering) return;
      isAnswering = true;
      socket.pong(bytes, false, () => {
        isAnswering = false;
      });
    });
    socket.on("close", () => listener.onEnd());
    // `ws` closes the socket itself after a protocol error.
    socket.on("error", () => {});
    // With nothing before it, this one times the link alone.
    this.ping();
  }

  get wantsFrame(): boolean {
    const { socket, pings, roundTripMs = 0 } = this;
    if (!this.isOwed || socket.readyState !== socket.OPEN || socket.bufferedAmount > 0) return false;
    const dueBy = performance.now() - roundTripMs;
    return pings.length < MOST_IN_FLIGHT && (pings[MOST_OVERDUE - 1] ?? Infinity) > dueBy;
  }

  /** There is a new frame, in place of any that it has not been sent. */
  owe(): void {
    if (this.isOwed) this.framesDropped++;
    this.isOwed = true;
  }

  send(frame: Uint8Array): void {
    this.isOwed = false;
    this.framesSent++;
    this.socket.send(frame);
    this.ping();
  }

  close(): void {
    this.socket.terminate();
  }

  private ping(): void {
    this.pings.push(performance.now());
    this.socket.ping(String(this.nextPing++), false, () => this.listener.onReady());
  }

  /** A client may answer only the last of several pings. */
  private acknowledge(bytes: Buffer): void {
    const answered = Number.parseInt(bytes.toString(), 10) - (this.nextPing - this.pings.length) + 1;
    if (!(answered >= 1 && answered <= this.pings.length)) return;
    const sentAt = this.pings.splice(0, answered).at(-1)!;
    this.roundTripMs = Math.min(this.roundTripMs ?? Infinity, performance.now() - sentAt);
    this.listener.onReady();
  }

  private hear(bytes: Uint8Array): void {
    const input = this.allowance.take(performance.now()) ? decodeInput(bytes) : undefined;
    if (input === undefined) return;
    if (input.type === "resize") [this.width, this.height] = [input.width, input.height];
    else if (input.type === "keyup") this.keys.delete(input.code);
    else if (input.type === "keydown" && this.keys.size < MOST_KEYS) this.keys.add(input.code);
    this.listener.onInput(input);
  }
}
