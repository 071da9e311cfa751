import { captured } from "../../../shared/capture/tap.ts";
import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import { isInWorld } from "../../../shared/channel/record.ts";
import { SkeinError } from "../../../shared/errors.ts";
import { headingOf } from "../../../shared/heading.ts";
import { copyBody, type Movement, PlayerBody, PlayerInput } from "../../../shared/movement.ts";
import { Board, PART_WORDS } from "../../../shared/net-board.ts";
import type { PlayRequest } from "../../../shared/net-contract.ts";
import type { Triple, Vec3 } from "../../../shared/vectors.ts";
import type { AvatarState } from "../../../shared/wire/packed/packets.ts";
import { MAX_INPUTS, roundAxis } from "../../../shared/wire/packed/report.ts";
import { writeCommand } from "../../../shared/wire/player-command.ts";
import { FIRST_PLAYER_ID, trackedId, WireRecord } from "../../../shared/wire/record.ts";
import { writeTracking } from "../../../shared/wire/tracking.ts";
import {
  type PlayerCommand,
  TICKS_PER_SECOND,
  TRACKED_PARTS,
  type Tracking,
} from "../../../shared/zone-terms.ts";
import { LONGEST_BLEND_METRES, type Roster } from "./roster.ts";

const TICK_SECONDS = 1 / TICKS_PER_SECOND;
const MAX_QUEUED_COMMANDS = 256;
const COMMANDS_PER_TICK = 5;

/** The player's own avatar: it turns the page's controls into inputs, and runs ahead of the zone with them. */
export class Pilot {
  /** The avatar's entity id, once there is one. */
  id: number | null = null;
  newestInput = 0;
  /** The inputs that the zone has not applied yet, oldest first. */
  unconfirmed: PlayerInput[] = [];
  commands: PlayerCommand[] = [];
  /** Where the player has asked to be, until that has been sent. */
  destination: Vec3 | undefined;
  private request: PlayRequest | undefined;
  private readonly body = new PlayerBody();
  private readonly shown = new WireRecord();
  private readonly rotation = { x: 0, y: 0, z: 0, w: 1 };

  constructor(
    private readonly board: Float64Array,
    private readonly movement: Movement,
  ) {}

  get isPlaying(): boolean {
    return this.request !== undefined;
  }

  play(request: PlayRequest | undefined): void {
    this.request = request;
    this.commands = [];
    this.destination = undefined;
    const [x, y, z] = request?.position ?? [0, 0, 0];
    copyBody({ x, y, z, vx: 0, vy: 0, vz: 0 }, this.body);
    this.forgetAvatar();
  }

  /** The request that would start the same player where it is now. */
  requestFromHere(): PlayRequest | undefined {
    const { request, body } = this;
    return request && { ...request, position: [body.x, body.y, body.z] };
  }

  forgetAvatar(): void {
    this.id = null;
    this.unconfirmed = [];
  }

  queueCommand(command: PlayerCommand): void {
    if (this.commands.length >= MAX_QUEUED_COMMANDS) {
      const problem = `${MAX_QUEUED_COMMANDS} commands are waiting to be sent.`;
      throw new SkeinError("message-limit", problem, "Send fewer, or wait until the zone is live.");
    }
    this.commands.push(command);
  }

  teleport([x, y, z]: Triple): void {
    this.destination = { x, y, z };
  }

  /** The head and hands as the wire has them, while the player is in VR. */
  sampleTracking(): Uint8Array | undefined {
    const { board } = this;
    if (!this.isPlaying || !captured(board[Board.isTracked])) return undefined;
    const parts = TRACKED_PARTS.map((name, index) => {
      const word = (at: number) => captured(board[Board.tracking + PART_WORDS * index + at]!);
      const position = { x: word(0), y: word(1), z: word(2) };
      const rotation = { x: word(3), y: word(4), z: word(5), w: word(6) };
      return [name, Object.values(rotation).some(Boolean) ? { position, rotation } : null];
    });
    return writeTracking(Object.fromEntries(parts) as Tracking);
  }

  /** The page draws its own head and hands without delay, so the zone's copies of them are not shown. */
  hideOwnParts(roster: Roster): void {
    for (let part = 0; this.id !== null && part < TRACKED_PARTS.length; part++) {
      const slot = roster.writer.find(trackedId(this.id, part));
      if (slot !== NO_SLOT) roster.setHidden(slot, true);
    }
    roster.writer.commit();
  }

  /** The 100-byte dialects, once a tick: the client moves itself, and each record says where to. */
  dictate(send: (bytes: Uint8Array) => void): void {
    if (this.request === undefined) return;
    const { number: player } = this.request;
    this.id = FIRST_PLAYER_ID + player;
    Object.assign(this.body, this.destination);
    this.destination = undefined;
    this.movement(this.body, this.sample(), TICK_SECONDS);
    const tracking = this.sampleTracking();
    const commands = this.commands.splice(0, COMMANDS_PER_TICK);
    if (commands.length === 0) commands.push({ type: "heartbeat" });
    for (const command of commands) send(writeCommand({ player, body: this.body, command, tracking }));
  }

  /** `packed`, once a tick: takes the next input, and shows where it leads by the end of the tick. */
  predict(roster: Roster, now: number): void {
    if (this.id === null) return;
    const input = this.sample();
    this.newestInput++;
    if (this.unconfirmed.push(input) > MAX_INPUTS) this.unconfirmed.shift();
    this.movement(this.body, input, TICK_SECONDS);
    this.show(roster, now - this.board[Board.delay]! + 1000 * TICK_SECONDS);
  }

  /** Starts again from the zone's word, and replays the inputs that it had not seen. */
  reconcile(avatar: AvatarState): void {
    if (!this.isPlaying) return;
    const { unconfirmed } = this;
    this.id = avatar.id;
    unconfirmed.splice(0, unconfirmed.length - (this.newestInput - avatar.input));
    copyBody(avatar, this.body);
    for (const input of unconfirmed) this.movement(this.body, input, TICK_SECONDS);
  }

  private sample(): PlayerInput {
    const { board } = this;
    const axis = (at: number) => roundAxis(captured(board[at]!));
    return new PlayerInput(
      axis(Board.moveX),
      axis(Board.moveY),
      axis(Board.moveZ),
      captured(board[Board.buttons]!) & 0xffff,
    );
  }

  private show({ writer, facesVelocity }: Roster, stamp: number): void {
    const { body, shown, rotation } = this;
    const slot = writer.find(this.id!);
    if (slot === NO_SLOT || !isInWorld(body)) return;
    writer.peek(slot).getPosition(shown);
    const isNear = Math.hypot(body.x - shown.x, body.y - shown.y, body.z - shown.z) < LONGEST_BLEND_METRES;
    copyBody(body, shown);
    writer.setTime(stamp);
    const row = isNear ? writer.edit(slot) : writer.teleport(slot);
    row.setMotion(shown);
    if (facesVelocity[row.kind] === 1 && headingOf(shown, rotation)) row.setRotation(rotation);
    writer.commit();
  }
}
