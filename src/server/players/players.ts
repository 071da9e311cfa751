import { isInWorld } from "../../shared/channel/record.ts";
import { PlayerBody, PlayerInput, swim } from "../../shared/movement.ts";
import { toUtf8 } from "../../shared/parts.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import { FIRST_PLAYER_ID } from "../../shared/wire/record.ts";
import { readTracking } from "../../shared/wire/tracking.ts";
import {
  ENTITY_CLASSES,
  FIRST_PLAYER_NUMBER,
  LAST_PLAYER_NUMBER,
  type PlayerCommand,
  TICKS_PER_SECOND,
} from "../../shared/zone-terms.ts";
import type { Faults } from "../zone/faults.ts";
import type { EntitySource } from "../zone/source.ts";
import { Creations } from "./creations.ts";
import type { ZonePlayer } from "./player.ts";
import { TrackedParts } from "./tracked-parts.ts";

const UNTRACKED = Object.freeze({ head: null, leftHand: null, rightHand: null });

type Seat = { -readonly [Name in keyof ZonePlayer]: ZonePlayer[Name] };

/** The zone's players, and the entities that are theirs: avatars, pen knots, assets, heads and hands. */
export class Players {
  /** Those with an avatar. The array is replaced, never changed. */
  playing: readonly ZonePlayer[] = [];
  private readonly seatedIds = new Set<number>();
  private readonly creations = new Creations();
  private readonly tracked = new TrackedParts();
  private nextNumber = FIRST_PLAYER_NUMBER;

  constructor(
    private readonly source: EntitySource,
    private readonly faults: Faults,
  ) {}

  /** Once a tick, before `read`. */
  countEntities(): number {
    this.tracked.list(this.playing);
    return this.playing.length + this.creations.count + this.tracked.count;
  }

  read(index: number, out: EntityState): void {
    const player = this.playing[index];
    if (player === undefined) {
      const other = index - this.playing.length;
      if (other < this.creations.count) this.creations.read(other, out);
      else this.tracked.read(other - this.creations.count, out);
      return;
    }
    const { body } = player;
    out.id = player.id;
    out.class = ENTITY_CLASSES.player;
    out.owner = (player.id - FIRST_PLAYER_ID) & 0xffff;
    out.position.x = body.x;
    out.position.y = body.y;
    out.position.z = body.z;
    out.velocity.x = body.vx;
    out.velocity.y = body.vy;
    out.velocity.z = body.vz;
  }

  isSeated(id: number): boolean {
    return this.seatedIds.has(id);
  }

  seat(user: string | null, send: (bytes: Uint8Array) => void, id = this.freeId()): ZonePlayer {
    this.seatedIds.add(id);
    return {
      id,
      user,
      isPlaying: false,
      body: new PlayerBody(),
      input: new PlayerInput(),
      tracking: UNTRACKED,
      send: (message) => send(typeof message === "string" ? toUtf8(message) : message),
    };
  }

  unseat(player: ZonePlayer): void {
    this.setPlaying(player, false);
    this.seatedIds.delete(player.id);
  }

  setPlaying(player: Seat, isPlaying: boolean): void {
    if (player.isPlaying === isPlaying) return;
    player.isPlaying = isPlaying;
    if (isPlaying) {
      this.playing = [...this.playing, player];
      this.faults.guard("onJoin()", () => this.source.onJoin?.(player));
    } else {
      this.playing = this.playing.filter((other) => other !== player);
      this.creations.removeAllOf(player);
      this.faults.guard("onLeave()", () => this.source.onLeave?.(player));
    }
  }

  move(player: Seat, input: PlayerInput): void {
    const { movement = swim } = this.source;
    player.input = input;
    this.faults.guard("movement()", () => movement(player.body, input, 1 / TICKS_PER_SECOND));
  }

  track(player: Seat, bytes: Uint8Array | undefined): void {
    player.tracking = bytes === undefined ? UNTRACKED : readTracking(bytes);
  }

  teleport(player: ZonePlayer, destination: Vec3): void {
    if (!player.isPlaying) return;
    this.faults.guard("allowTeleport()", () => {
      if (this.source.allowTeleport?.(player, destination)) Object.assign(player.body, destination);
    });
  }

  hear(player: ZonePlayer, message: Uint8Array): void {
    this.faults.guard("onMessage()", () => this.source.onMessage?.(player, message));
  }

  obey(player: ZonePlayer, command: PlayerCommand): void {
    if (!player.isPlaying || command.type === "heartbeat") return;
    if (command.type === "knot") this.creations.addKnot(player, command.stroke, command.color);
    else if (command.type === "asset") {
      const [x, y, z] = command.position;
      if (isInWorld({ x, y, z })) this.creations.addAsset(player, command.asset, { x, y, z });
    } else this.faults.guard("onCommand()", () => this.source.onCommand?.(player, command));
  }

  private freeId(): number {
    for (;;) {
      const id = FIRST_PLAYER_ID + this.nextNumber;
      this.nextNumber = this.nextNumber === LAST_PLAYER_NUMBER ? FIRST_PLAYER_NUMBER : this.nextNumber + 1;
      if (!this.seatedIds.has(id)) return id;
    }
  }
}
