import { captured } from "../../../../shared/capture/tap.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import { PlayerBody } from "../../../../shared/movement.ts";
import { Board } from "../../../../shared/net-board.ts";
import {
  isPacket,
  PACKED_VERSION,
  PacketType,
  typeOf,
  versionOf,
} from "../../../../shared/wire/packed/envelope.ts";
import type { MessageChannel } from "../../../../shared/wire/packed/message-channel.ts";
import { AVATAR, MessageKind } from "../../../../shared/wire/packed/packets.ts";
import { writeReport } from "../../../../shared/wire/packed/report.ts";
import { StateReader } from "../../../../shared/wire/packed/state-reader.ts";
import { writeCommand } from "../../../../shared/wire/player-command.ts";
import { writeDestination } from "../../../../shared/wire/tracking.ts";
import type { Pilot } from "../pilot.ts";
import type { Roster } from "../roster.ts";
import { Arrivals } from "./arrivals.ts";
import { PackedEntities } from "./entities.ts";
import { ZoneClock } from "./zone-clock.ts";

const RESEND_AFTER_MS = 120;
/** With a report a tick, this stays well within what a zone accepts. */
const MESSAGES_PER_TICK = 5;
/** None of the first is skipped: the zone is still finding the round trip, and the budget. */
const EAGER_REPORTS = 20;
const VIEW_WORDS = [Board.viewX, Board.viewY, Board.viewZ, Board.viewRadius];
const MAX_U16 = 0xffff;

interface PackedLinkParts {
  roster: Roster;
  pilot: Pilot;
  board: Float64Array;
  messages: MessageChannel;
  send(bytes: Uint8Array): void;
}

/** The client's side of one connection to a packed zone. */
export class PackedLink {
  readonly entities: PackedEntities;
  private readonly reader = new StateReader();
  private readonly arrivals = new Arrivals();
  private readonly clock: ZoneClock;
  private readonly messages: MessageChannel;
  private reports = 0;
  /** What the last report said, and whether the tick after it had none. */
  private told = {
    wasSkipped: false,
    wasPlaying: true,
    newestState: 0,
    lost: 0,
    messages: 0,
    view: [0, 0, 0, 0],
  };
  private avatarTick = 0;
  private hasAskedForSkeletons = false;

  constructor(private readonly parts: PackedLinkParts) {
    this.entities = new PackedEntities(parts.roster);
    this.clock = new ZoneClock(parts.board);
    this.messages = parts.messages;
  }

  receive(bytes: Uint8Array, now: number): void {
    const { roster } = this.parts;
    roster.stats.datagrams++;
    roster.stats.bytes += bytes.length;
    if (isPacket(bytes) && versionOf(bytes) === PACKED_VERSION && this.read(bytes, now)) return;
    roster.stats.rejected++;
    if (!roster.isFirst("bad-datagram")) return;
    roster.warn(
      new SkeinError(
        "bad-datagram",
        `A datagram of ${bytes.length} bytes is damaged, or is not of the packed dialect, so it was skipped.`,
        "The zone repairs a loss by itself. If it goes on, check that the zone speaks packed.",
      ),
    );
  }

  /** Once a tick: reports to the zone, and sends the messages that are due. */
  flush(now: number): void {
    const { messages, clock } = this;
    const { roster, pilot, board, send } = this.parts;
    clock.publish();
    roster.stats.bufferMs = clock.bufferMs;
    this.entities.predictedId = pilot.id ?? -1;
    while (pilot.id !== null && pilot.commands.length > 0 && !messages.isFull) {
      const command = pilot.commands.shift()!;
      messages.queue(MessageKind.command, writeCommand({ player: 0, body: new PlayerBody(), command }));
    }
    if (pilot.id !== null && pilot.destination !== undefined && !messages.isFull) {
      messages.queue(MessageKind.teleport, writeDestination(pilot.destination));
      pilot.destination = undefined;
    }
    this.followAvatars(now);
    const view = VIEW_WORDS.map((word) => captured(board[word]) || 0);
    if (this.hasNews(view)) this.report(view, now);
    else this.told.wasSkipped = true;
    const patience = (roster.stats.roundTripMs ?? 0) + RESEND_AFTER_MS;
    for (const packet of messages.takeDue(now, patience, MESSAGES_PER_TICK)) send(packet);
  }

  private followAvatars(now: number): void {
    const { roster, board } = this.parts;
    const wants = roster.bones !== undefined;
    if (wants || this.hasAskedForSkeletons) this.entities.showBones(roster.bones, now, board[Board.delay]!);
    if (wants === this.hasAskedForSkeletons || this.messages.isFull) return;
    this.messages.queue(MessageKind.skeletons, Uint8Array.of(Number(wants)));
    this.hasAskedForSkeletons = wants;
  }

  /** A still watcher of a light, unbroken stream has nothing urgent to say, and a zone pays for every report. */
  private hasNews(view: number[]): boolean {
    const { arrivals, told } = this;
    const { pilot, roster } = this.parts;
    const arrived = arrivals.newest - told.newestState;
    return (
      this.reports < EAGER_REPORTS ||
      told.wasSkipped ||
      pilot.isPlaying ||
      told.wasPlaying ||
      arrived !== 1 ||
      roster.stats.lost !== told.lost ||
      this.messages.received !== told.messages ||
      told.view.some((value, at) => value !== view[at])
    );
  }

  private report(view: number[], now: number): void {
    const { arrivals, messages } = this;
    const { roster, pilot, send } = this.parts;
    send(
      writeReport({
        sequence: ++this.reports,
        newestState: arrivals.newest,
        heldMs: Math.min(MAX_U16, now - arrivals.newestAt),
        runs: arrivals.runs(),
        messagesReceived: messages.received,
        viewX: view[0]!,
        viewY: view[1]!,
        viewZ: view[2]!,
        viewRadius: view[3]!,
        isPlaying: pilot.isPlaying ? 1 : 0,
        newestInput: pilot.newestInput,
        inputs: pilot.unconfirmed,
        tracking: pilot.sampleTracking(),
      }),
    );
    this.told = {
      wasSkipped: false,
      wasPlaying: pilot.isPlaying,
      newestState: arrivals.newest,
      lost: roster.stats.lost,
      messages: messages.received,
      view,
    };
  }

  private read(packet: Uint8Array, now: number): boolean {
    const type = typeOf(packet);
    if (type === PacketType.state) return this.readState(packet, now);
    if (type === PacketType.message) return this.messages.receive(packet);
    if (type === PacketType.skeletons) return this.parts.roster.bones?.readPacket(packet, now) ?? true;
    if (type !== PacketType.avatar) return type === PacketType.offer;
    const avatar = AVATAR.read(packet);
    if (avatar !== undefined && avatar.tick > this.avatarTick) {
      this.avatarTick = avatar.tick;
      this.parts.pilot.reconcile(avatar);
    }
    return avatar !== undefined;
  }

  private readState(packet: Uint8Array, now: number): boolean {
    const header = this.reader.open(packet);
    if (header === undefined) return false;
    this.clock.hear(header, now);
    if (!this.entities.apply(this.reader, header, this.clock.epoch)) return false;
    // Only a packet that was applied in full is acknowledged, so the zone repairs any other.
    this.parts.roster.stats.lost += this.arrivals.add(header.sequence, now);
    this.messages.acknowledge(header.messagesReceived);
    this.parts.roster.stats.roundTripMs = header.roundTripMs;
    return true;
  }
}
