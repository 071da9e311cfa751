import { PROBE_BYTES } from "../../shared/wire/datagram.ts";
import {
  isPacket,
  MAX_PACKET_BYTES,
  PACKED_VERSION,
  PacketType,
  typeOf,
  versionOf,
} from "../../shared/wire/packed/envelope.ts";
import { MessageChannel } from "../../shared/wire/packed/message-channel.ts";
import { AVATAR, MessageKind, OFFER } from "../../shared/wire/packed/packets.ts";
import { readReport } from "../../shared/wire/packed/report.ts";
import { readCommand } from "../../shared/wire/player-command.ts";
import { readDestination } from "../../shared/wire/tracking.ts";
import { TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import { InputQueue } from "../players/input-queue.ts";
import type { ZonePlayer } from "../players/player.ts";
import type { Line, Session } from "../zone/peer.ts";
import { Flight, type SentPacket } from "./flight.ts";
import { NO_HANDLE } from "./handles.ts";
import { LinkBudget } from "./link-budget.ts";
import { Replica } from "./replica.ts";
import type { PackedService } from "./service.ts";
import { SkeletonFeed } from "./skeleton-feed.ts";
import type { View } from "./spatial-index.ts";

/** With a packet unanswered for this long beyond the round trip, only empty ones are sent. */
const STALL_MS = 500;
/** A closed tab is noticed only by its silence, and its avatar should not wait for the eviction. */
const AVATAR_SILENCE_MS = 5000;
const RESEND_AFTER_MS = 120;
const MESSAGES_PER_TICK = 32;
/** The most of a budget that messages take, so that entities keep moving. */
const MESSAGE_SHARE = 0.75;
/** The most that avatars take. */
const SKELETON_SHARE = 0.5;
/** Leaves room in the budget for headers. */
const RECORD_SHARE = 0.96;
const CRAMPED_LOAD = 0.5;
const MAX_U16 = 0xffff;

/** One client of a packed zone. */
export class PackedSession implements Session {
  /** The share of its budget that this tick's changes alone take. Infinite while it tells nothing. */
  load = Infinity;
  /** For how long not all that it is owed has fitted its budget. 0 while it does not answer. */
  backlogMs = 0;
  private caughtUpAt: number;
  private readonly player: ZonePlayer;
  private readonly budget: LinkBudget;
  private readonly flight: Flight;
  private readonly replica: Replica;
  private readonly inputs = new InputQueue();
  private readonly messages = new MessageChannel((kind, bytes) => this.hear(kind, bytes));
  /** Unknown until the client's first report, which completes the handshake. */
  private view: View | undefined;
  /** Only while the client asks for avatars. */
  private skeletons: SkeletonFeed | undefined;
  private newestReport = 0;
  private answeredAt: number;
  private overspentBytes = 0;
  /** What messages may still take. Not above 0 while they have used their share. */
  private messageBytes = 0;

  constructor(
    private readonly service: PackedService,
    private readonly line: Line,
  ) {
    this.answeredAt = this.caughtUpAt = service.now();
    this.budget = new LinkBudget(
      Math.min(service.settings.bytesPerSecond, line.bytesPerSecond),
      this.answeredAt,
    );
    this.flight = new Flight(this.budget);
    this.replica = new Replica(service.model, service.handles, service.index);
    this.player = service.players.seat(line.user, (bytes) => this.sendMessage(bytes));
    line.send([OFFER.write({})]);
  }

  receive(bytes: Uint8Array): boolean {
    if (!isPacket(bytes)) return bytes.length === PROBE_BYTES;
    if (versionOf(bytes) !== PACKED_VERSION) {
      this.line.refuse("unknown-version", `it speaks version ${PACKED_VERSION}, not ${versionOf(bytes)}`);
      return false;
    }
    if (typeOf(bytes) === PacketType.message) return this.messages.receive(bytes);
    const report = typeOf(bytes) === PacketType.report ? readReport(bytes) : undefined;
    if (report === undefined) return false;

    const now = this.service.now();
    if (this.flight.acknowledge(report, now)) this.answeredAt = now;
    this.messages.acknowledge(report.messagesReceived);
    if (report.sequence <= this.newestReport) return true;
    this.newestReport = report.sequence;
    this.view = { x: report.viewX, y: report.viewY, z: report.viewZ, radius: report.viewRadius };
    this.service.players.setPlaying(
      this.player,
      report.isPlaying === 1 && now - this.answeredAt <= AVATAR_SILENCE_MS,
    );
    this.service.players.track(this.player, report.tracking);
    this.inputs.add(report.newestInput, report.inputs);
    return true;
  }

  act(): void {
    const { player, service } = this;
    if (service.now() - this.answeredAt > AVATAR_SILENCE_MS) service.players.setPlaying(player, false);
    if (player.isPlaying) this.inputs.apply(player, service.players);
  }

  send(): void {
    const { view, line, flight, replica, player } = this;
    const { model, handles, settings } = this.service;
    const now = this.service.now();
    if (now - this.answeredAt > settings.evictAfterMs) line.close();
    else if (view === undefined) line.send([OFFER.write({})]);
    else {
      flight.settle(now, this.repair);
      replica.settledTick = (flight.oldest?.tick ?? model.tick) - 1;
      replica.follow(view, player.isPlaying ? handles.find(player.id) : NO_HANDLE);
      const messages = this.takeMessages(now);
      // A full link drops the end of a burst, and only state packets show that it is full. So one message
      // leads, to keep those moving, and the rest come last.
      const packets = messages.splice(0, 1);
      if (player.isPlaying) {
        packets.push(
          AVATAR.write({ ...player.body, tick: model.tick, id: player.id, input: this.inputs.applied }),
        );
      }
      this.addState(packets, view, now);
      packets.push(...messages);
      this.spend(packets);
      line.send(packets);
    }
  }

  end(): void {
    this.service.players.unseat(this.player);
    this.service.forget(this);
  }

  private takeMessages(now: number): Uint8Array[] {
    const { budget, messages } = this;
    const share = (MESSAGE_SHARE * budget.bytesPerSecond) / TICKS_PER_SECOND;
    this.messageBytes = Math.min(0, this.messageBytes) + share;
    const patience = budget.roundTripMs + RESEND_AFTER_MS;
    const packets = messages.takeDue(now, patience, MESSAGES_PER_TICK, this.messageBytes);
    for (const { length } of packets) this.messageBytes -= length;
    return packets;
  }

  /** Always at least one packet, which keeps the client's clock and shows up the loss of those before. */
  private addState(packets: Uint8Array[], view: View, now: number): void {
    const { flight, replica, budget, line } = this;
    const { chooser, writer, model, settings, tickStartedAt, tickMs } = this.service;
    const isStalled =
      line.isBusy || now - (flight.oldest?.sentAt ?? now) > budget.roundTripMs + tickMs + STALL_MS;
    const tickBytes = budget.bytesPerSecond / TICKS_PER_SECOND;
    const maxBytes = Math.min(line.maxDatagramBytes, MAX_PACKET_BYTES);
    const skeletons = isStalled ? undefined : this.skeletons;
    const posed =
      skeletons?.take(this.service.skeletons.values(), view, SKELETON_SHARE * tickBytes, maxBytes) ?? [];
    // They have no number of their own, so they share the fate of the state packet that follows them.
    let posedBytes = posed.reduce((sum, { length }) => sum + length, 0);
    packets.push(...posed);
    if (isStalled) chooser.count = 0;
    else
      chooser.choose(
        replica,
        view,
        8 * RECORD_SHARE * Math.max(0, tickBytes - this.overspentBytes - posedBytes),
      );
    this.load = isStalled ? Infinity : replica.changedBits / (8 * tickBytes);
    if (!isStalled && !chooser.isShort) this.caughtUpAt = now;
    this.backlogMs = isStalled ? 0 : now - this.caughtUpAt;
    // A loosened tolerance makes everything fit, and would keep the budget from ever growing again.
    const isCramped = model.tolerance > settings.toleranceMetres && this.load > CRAMPED_LOAD;
    const isShort = chooser.isShort || isCramped || this.messageBytes <= 0 || skeletons?.isShort === true;
    budget.adjust(now, !isStalled && isShort, tickMs);

    const stamp = {
      sequence: 0,
      tickStartedAt: Math.floor(tickStartedAt) % 2 ** 32,
      sentAfterMs: Math.min(MAX_U16, now - Math.floor(tickStartedAt)),
      roundTripMs: Math.min(MAX_U16, Math.round(budget.roundTripMs)),
      messagesReceived: this.messages.received,
    };
    let first = 0;
    do {
      stamp.sequence = flight.nextSequence;
      const { packet, end } = writer.write(chooser, first, maxBytes, stamp);
      flight.add({
        tick: model.tick,
        sentAt: now,
        bytes: packet.length + posedBytes,
        handles: chooser.handles.slice(first, end),
      });
      packets.push(packet);
      first = end;
      posedBytes = 0;
    } while (first < chooser.count);
    for (let at = 0; at < chooser.count; at++) replica.markSent(chooser.handles[at]!);
  }

  private spend(packets: Uint8Array[]): void {
    const spent = packets.reduce((sum, { length }) => sum + length, this.overspentBytes);
    this.overspentBytes = Math.max(0, spent - this.budget.bytesPerSecond / TICKS_PER_SECOND);
  }

  private readonly repair = ({ handles, tick }: SentPacket): void => this.replica.markLost(handles, tick);

  private sendMessage(bytes: Uint8Array): void {
    // Dropping one would break the promise of delivery, and the game is not to blame for a silent client.
    if (this.messages.isFull) this.line.refuse("connection-refused", "it fell too far behind on messages");
    else this.messages.queue(MessageKind.game, bytes);
  }

  private hear(kind: number, bytes: Uint8Array): void {
    const { players } = this.service;
    if (kind === MessageKind.game) players.hear(this.player, bytes);
    if (kind === MessageKind.skeletons) this.skeletons = bytes[0] === 1 ? new SkeletonFeed() : undefined;
    const destination = kind === MessageKind.teleport ? readDestination(bytes) : undefined;
    if (destination !== undefined) players.teleport(this.player, destination);
    // Only the command counts: the zone knows who the player is, and where.
    const command = kind === MessageKind.command ? readCommand(bytes)?.command : undefined;
    if (command !== undefined) players.obey(this.player, command);
  }
}
