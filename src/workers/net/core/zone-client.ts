import type { ChannelBuffer } from "../../../shared/channel/header.ts";
import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import { PoseWriter, type WriterOptions } from "../../../shared/channel/writer.ts";
import { SkeinError } from "../../../shared/errors.ts";
import type { SkeletonPlan } from "../../../shared/humanoid/contract.ts";
import { type Movement, swim } from "../../../shared/movement.ts";
import { Board } from "../../../shared/net-board.ts";
import type { NetNotice, NetSettings, PackedChanges, ZoneAddress } from "../../../shared/net-contract.ts";
import {
  isPacket,
  PACKED_VERSION,
  PacketType,
  typeOf,
  unknownVersion,
  versionOf,
} from "../../../shared/wire/packed/envelope.ts";
import { MessageChannel } from "../../../shared/wire/packed/message-channel.ts";
import { MessageKind, readRefusal } from "../../../shared/wire/packed/packets.ts";
import { packError } from "../../../shared/worker-contract.ts";
import { type DialectChoice, TICKS_PER_SECOND, type ZoneEntity } from "../../../shared/zone-terms.ts";
import { BoneReader } from "./avatars/bone-reader.ts";
import { Troupe } from "./avatars/troupe.ts";
import { ChangeLog } from "./change-log.ts";
import { Connection } from "./connection.ts";
import type { Dialect } from "./dialect.ts";
import type { NetHost } from "./host.ts";
import { Ingest } from "./ingest.ts";
import { PackedLink } from "./packed/packed-link.ts";
import { Pilot } from "./pilot.ts";
import { Roster } from "./roster.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;
const TICKS_PER_SWEEP = 5;
/** A gap this long between ticks means that this thread stood still, not the zone. */
const STALL_MS = 1000;
const MAX_TICKS_OWED = 4;

/** What a game can put in the net worker. */
export interface NetExtensions {
  /** Reads every datagram, in place of Skein's own dialects. */
  dialect?: Dialect;
  /** The same function as the zone's `source.movement`. */
  movement?: Movement;
}

export type Handover = ReturnType<ZoneClient["handOver"]>;

/** One zone, from socket to pose channel. */
export class ZoneClient {
  readonly roster: Roster;
  readonly pilot: Pilot;
  private readonly ingest: Ingest;
  private readonly connection: Connection;
  /** The link whose entities are in the channel, if those are packed. It outlives its connection until they expire. */
  private packed: PackedLink | undefined;
  private choice: DialectChoice = "auto";
  private isLinkPacked = false;
  /** A link counts as live after a short silence, which on a slow one is before the zone's offer has come. */
  private mayBePacked = false;
  private messages = this.openMessages();
  private isLive = false;
  private heardAt = 0;
  private reported = { dialect: null as string | null, avatar: null as number | null, hasChanges: false };
  private tickDue: number;
  private ticksUntilSweep = TICKS_PER_SWEEP;
  private cancelTick: () => void;

  constructor(
    private readonly host: NetHost,
    private readonly settings: NetSettings,
    private readonly notify: (notice: NetNotice) => void,
    private readonly extensions: NetExtensions = {},
    { writer: emptied, isUnread }: Pick<WriterOptions, "isUnread"> & { writer?: PoseWriter } = {},
  ) {
    const announce = (buffer: ChannelBuffer) => notify({ type: "buffer", buffer });
    const writer = emptied ?? new PoseWriter({ maxEntities: settings.maxEntities, announce, isUnread });
    this.roster = new Roster(writer, (error) => notify({ type: "warning", error: packError(error) }));
    this.ingest = new Ingest(this.roster, settings.keepRecords);
    this.pilot = new Pilot(settings.board, extensions.movement ?? swim);
    this.connection = new Connection(host, settings, {
      onLink: (address) => this.startLink(address),
      onDatagram: (bytes) => this.receive(bytes),
      onStatus: (status, error) => {
        this.isLive = status.state === "live";
        notify({ type: "status", status, error: error && packError(error) });
      },
    });
    this.tickDue = host.now() + TICK_MS;
    this.cancelTick = host.after(TICK_MS, this.tick);
    void this.connection.run();
  }

  inspect(id: number): ZoneEntity | null {
    const slot = this.roster.writer.find(id);
    return slot === NO_SLOT ? null : this.describe(slot);
  }

  inspectAll(): ZoneEntity[] {
    return Array.from(this.roster.liveSlots(), (slot) => this.describe(slot));
  }

  takeChanges(): PackedChanges {
    this.reported.hasChanges = false;
    return (this.roster.changes ?? new ChangeLog()).take();
  }

  sendMessage(bytes: Uint8Array): void {
    if (this.isLive && this.mayBePacked) this.messages.queue(MessageKind.game, bytes);
    else {
      const problem = this.isLive ? "This zone's dialect has no messages." : "The zone is not live.";
      throw new SkeinError("bad-argument", problem, "Send messages to a packed zone, after `whenLive`.");
    }
  }

  poseAvatars(plan: SkeletonPlan | undefined, writer?: PoseWriter): void {
    this.roster.bones = plan && new BoneReader(new Troupe(plan, this.roster, this.notify, writer));
  }

  close(): void {
    this.cancelTick();
    this.connection.close();
  }

  /** Closes, and empties the channel. Returns all that the page has asked for or is owed, for `takeOver`. */
  handOver() {
    const { roster, settings } = this;
    this.close();
    roster.clear();
    roster.writer.rewind();
    roster.bones?.troupe.writer.rewind();
    const { stats, facesVelocity, changes } = roster;
    return {
      timing: Array.from(settings.board.subarray(Board.epoch, Board.isTracked)),
      settings,
      stats,
      facesVelocity,
      removed: changes?.take().removed,
      request: this.pilot.requestFromHere(),
      plan: roster.bones?.troupe.plan,
    };
  }

  takeOver({ timing, stats, facesVelocity, removed, request, plan }: Handover, former?: ZoneClient): void {
    const { roster } = this;
    this.settings.board.set(timing, Board.epoch);
    roster.writer.setTime(this.host.now());
    Object.assign(roster.stats, stats);
    roster.facesVelocity.set(facesVelocity);
    roster.watchChanges(removed !== undefined);
    for (const id of removed ?? []) roster.changes!.remove(id);
    this.pilot.play(request);
    this.poseAvatars(plan, former?.roster.bones?.troupe.writer);
  }

  private describe(slot: number): ZoneEntity {
    return (this.packed?.entities ?? this.ingest).describe(slot);
  }

  private readonly send = (bytes: Uint8Array): void => this.connection.send(bytes);

  private openMessages(): MessageChannel {
    return new MessageChannel((kind, bytes) => {
      if (kind === MessageKind.game) this.notify({ type: "message", bytes });
    });
  }

  private startLink({ dialect }: ZoneAddress): void {
    // The automatic choice cannot detect `xr-grid`, but a shard list can name it.
    this.choice = this.settings.dialect === "auto" ? (dialect ?? "auto") : this.settings.dialect;
    this.isLinkPacked = false;
    this.mayBePacked = !this.extensions.dialect && (this.choice === "auto" || this.choice === "packed");
    this.messages = this.openMessages();
    this.pilot.forgetAvatar();
    // A packed zone names no removals from before this link, so nothing of the last may stay.
    if (this.packed !== undefined) this.dropPacked();
    this.ingest.startLink(this.choice === "packed" ? "auto" : this.choice);
    this.extensions.dialect?.open?.(this.send);
  }

  private receive(bytes: Uint8Array): void {
    const { choice } = this;
    const now = this.host.now();
    this.heardAt = now;
    if (this.extensions.dialect) this.ingest.receiveAs(this.extensions.dialect, bytes, now);
    else if (typeOf(bytes) === PacketType.refusal && isPacket(bytes))
      this.connection.fail(readRefusal(bytes));
    else if (this.isLinkPacked) this.packed?.receive(bytes, now);
    else if (typeOf(bytes) === PacketType.offer && isPacket(bytes)) this.answerOffer(bytes, now);
    else if (choice === "packed") this.ingest.reject(bytes, () => wrongDialect("does not offer", "packed"));
    else {
      this.mayBePacked = false;
      this.ingest.receive(bytes, now);
    }
    // Only `packed` has a clock, so other records are as fresh as their arrival.
    if (!this.mayBePacked) this.settings.board[Board.freshAt] = now;
  }

  private answerOffer(offer: Uint8Array, now: number): void {
    const { roster, pilot, send, choice, messages } = this;
    if (choice !== "auto" && choice !== "packed") this.connection.fail(wrongDialect("speaks", choice));
    else if (versionOf(offer) !== PACKED_VERSION)
      this.connection.fail(unknownVersion("zone", versionOf(offer)));
    else {
      roster.clear();
      roster.stats.dialect = "packed";
      pilot.forgetAvatar();
      this.reportChanges();
      this.packed = new PackedLink({ roster, pilot, board: this.settings.board, send, messages });
      this.isLinkPacked = this.mayBePacked = true;
      this.packed.flush(now);
    }
  }

  private dropPacked(): void {
    this.packed = undefined;
    this.roster.clear();
    this.roster.stats.roundTripMs = this.roster.stats.bufferMs = null;
  }

  private readonly tick = (): void => {
    const { host, pilot, packed } = this;
    const now = host.now();
    // After a stall, live entities get the time to be heard again before the silent ones go.
    if (now - this.tickDue > STALL_MS) this.ticksUntilSweep = 2 * TICKS_PER_SWEEP;
    if (--this.ticksUntilSweep === 0) this.sweep(now);

    this.tickDue = Math.max(this.tickDue, now - MAX_TICKS_OWED * TICK_MS);
    if (this.isLive && packed !== undefined) {
      pilot.predict(this.roster, this.tickDue);
      // Each report holds all that those before it would, so a thread that is catching up sends only the last.
      if (now < this.tickDue + TICK_MS) packed.flush(now);
    } else if (this.isLive && this.choice !== "packed") pilot.dictate(this.send);
    pilot.hideOwnParts(this.roster);
    if (now < this.tickDue + TICK_MS) this.roster.bones?.troupe.tick(this.tickDue);
    this.reportChanges();
    this.tickDue += TICK_MS;
    this.cancelTick = host.after(Math.max(0, this.tickDue - host.now()), this.tick);
  };

  private sweep(now: number): void {
    const expiryMs = 1000 * this.settings.expirySeconds;
    this.ticksUntilSweep = TICKS_PER_SWEEP;
    this.roster.bones?.troupe.expire(now, expiryMs);
    if (this.packed === undefined) {
      this.ingest.expire(now, expiryMs);
      this.ingest.checkVelocities();
    } else if (!this.isLive && now - this.heardAt > expiryMs) this.dropPacked();
  }

  private reportChanges(): void {
    const { reported, roster, pilot } = this;
    const { dialect } = roster.stats;
    if (dialect !== null && dialect !== reported.dialect) this.notify({ type: "dialect", dialect });
    if (pilot.id !== reported.avatar) this.notify({ type: "avatar", id: pilot.id });
    const hasChanges = roster.changes?.isEmpty === false;
    if (hasChanges && !reported.hasChanges) this.notify({ type: "changes" });
    reported.dialect = dialect;
    reported.avatar = pilot.id;
    reported.hasChanges ||= hasChanges;
  }
}

function wrongDialect(verb: string, choice: DialectChoice): SkeinError {
  return new SkeinError(
    "bad-datagram",
    `The zone ${verb} the packed dialect, and "${choice}" was asked for.`,
    'Use the dialect "auto".',
  );
}
