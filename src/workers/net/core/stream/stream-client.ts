import { emitted, tapping } from "../../../../shared/capture/tap.ts";
import { crc32 } from "../../../../shared/crc32.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import { bytesOf } from "../../../../shared/parts.ts";
import type { StreamNotice, StreamSettings, StreamStats } from "../../../../shared/stream/contract.ts";
import { readFrame } from "../../../../shared/stream/deserialize.ts";
import { encodeInput, type StreamInput } from "../../../../shared/stream/input.ts";
import { type Codecs, codecsFor } from "../../../../shared/stream/layouts.ts";
import { claimsResources } from "../../../../shared/stream/outline.ts";
import { Head, wholeRows } from "../../../../shared/stream/packed-frame.ts";
import type { SceneFrame } from "../../../../shared/stream/terms.ts";
import { allocateTripleBuffer, TripleWriter } from "../../../../shared/stream/triple-buffer.ts";
import { packError } from "../../../../shared/worker-contract.ts";
import { Connection } from "../connection.ts";
import type { NetHost } from "../host.ts";
import { Inventory } from "./inventory.ts";
import { FramePacker, tooManyDraws } from "./packer.ts";

/** A sender that is wrong is wrong on every frame, so only the first few different faults are told at once. */
const PROMPT_COMPLAINTS = 16;
const COMPLAINT_EVERY_MS = 1000;

export interface Handover {
  version: number;
  stats: StreamStats;
}

/** Checks every frame that arrives and keeps its resources, and hands the newest to the page. */
export class StreamClient {
  readonly stats: StreamStats;
  private readonly connection: Connection;
  private readonly codecs: Codecs;
  private readonly packer = new FramePacker();
  private inventory: Inventory;
  private writer: TripleWriter | undefined;
  /** The newest good frame, until it is published. */
  private waiting: SceneFrame | undefined;
  private isPublishDue = false;
  private version: number;
  private isDeliveryOut = false;
  private readonly complaints = new Set<string>();
  private complainedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly host: NetHost,
    readonly settings: StreamSettings,
    private readonly notify: (notice: StreamNotice) => void,
    handover?: Handover,
  ) {
    const { url, token, layouts, maxResourceBytes } = settings;
    this.codecs = codecsFor(layouts);
    this.inventory = new Inventory(maxResourceBytes);
    this.version = handover?.version ?? 0;
    this.stats = { frames: 0, rejected: 0, bytes: 0, instances: 0, resourceBytes: 0, ...handover?.stats };
    this.connection = new Connection(
      host,
      { server: "streamer", target: { name: url, websocket: url }, transport: "websocket", token },
      {
        // Its ids may mean other things than the last streamer's. The page keeps its picture meanwhile.
        onLink: () => {
          this.publish();
          this.waiting = undefined;
          this.inventory = new Inventory(maxResourceBytes);
        },
        onDatagram: (bytes) => this.receive(bytes),
        onStatus: ({ state, failures }, error) =>
          notify({ type: "status", status: { state, failures }, error: error && packError(error) }),
      },
    );
    void this.connection.run();
  }

  /** The page has put that delivery to use. */
  taken(version: number): void {
    if (version !== this.version) return;
    this.isDeliveryOut = false;
    this.publish();
  }

  send(input: StreamInput): void {
    this.connection.send(encodeInput(input));
  }

  /** Stops, and returns what another client needs to go on with the same page. */
  handOver(): Handover {
    this.connection.close();
    return { version: this.version, stats: this.stats };
  }

  /** It keeps views of `bytes`: unlike a datagram, a WebSocket message has a buffer of its own. */
  private receive(bytes: Uint8Array): void {
    const { stats } = this;
    stats.bytes += bytes.length;
    try {
      const { frame, outline } = readFrame(bytes, this.codecs);
      this.inventory.admit(frame, outline);
      this.waiting = frame;
    } catch (error) {
      if (!(error instanceof SkeinError)) throw error;
      stats.rejected++;
      if (claimsResources(bytes)) this.inventory.firstRefusal ??= error.message;
      this.complain(error);
      return;
    }
    stats.frames++;
    stats.instances = this.waiting.groups.reduce((sum, { materials }) => sum + materials.length, 0);
    stats.resourceBytes = this.inventory.bytes;

    // After the messages that are queued already, so that a thread that is behind packs only the last of them.
    if (this.isPublishDue) return;
    this.isPublishDue = true;
    this.host.after(0, () => {
      this.isPublishDue = false;
      this.publish();
    });
  }

  private complain(error: SkeinError): void {
    const { complaints } = this;
    if (complaints.size < PROMPT_COMPLAINTS && !complaints.has(error.message)) complaints.add(error.message);
    else if (this.host.now() - this.complainedAt < COMPLAINT_EVERY_MS) return;
    this.complainedAt = this.host.now();
    this.notify({ type: "warning", error: packError(error) });
  }

  private publish(): void {
    const { waiting: frame, inventory, packer } = this;
    if (frame === undefined || (this.isDeliveryOut && inventory.hasChanges)) return;
    const words = packer.plan(frame, inventory.textureOfMaterial);
    if (packer.hasTooManyDraws) this.complain(tooManyDraws());
    const mustGrow = words > (this.writer?.slot.words.length ?? 0);
    if (this.isDeliveryOut && mustGrow) return;

    if (mustGrow) this.writer = new TripleWriter(allocateTripleBuffer(wholeRows(1.5 * words)));
    const writer = this.writer!;
    const needsDelivery = mustGrow || inventory.hasChanges;
    if (needsDelivery) this.version++;
    packer.write(writer.slot);
    writer.slot.words[Head.version] = this.version;
    writer.slot.words[Head.ordinal] = this.stats.frames;
    if (tapping.tap !== undefined) emitted(crc32(bytesOf(writer.slot.words.subarray(0, words))));
    writer.publish();
    this.waiting = undefined;
    if (!needsDelivery) return;

    this.isDeliveryOut = true;
    const buffer = mustGrow ? writer.buffer : undefined;
    this.notify({
      type: "delivery",
      delivery: { version: this.version, buffer, ...inventory.takeChanges() },
    });
  }
}
