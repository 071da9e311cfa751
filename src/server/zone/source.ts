import type { Movement } from "../../shared/movement.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import type { PlayerCommand } from "../../shared/zone-terms.ts";
import type { ZonePlayer } from "../players/player.ts";

export const MAX_ENTITIES = 1_000_000;

/** The game in a zone: where its entities come from, and what it makes of players. */
export interface EntitySource {
  /** How many entities there are now. It may change between ticks. */
  readonly count: number;
  /** Advances the world by one tick. The players have moved already. */
  step?(seconds: number, players: readonly ZonePlayer[]): void;
  /**
   * Describes the entity at `index`, from 0 to `count - 1`. `out` arrives at rest at the origin, with
   * `index` as its id and every other field 0. It is reused, so do not keep it.
   */
  read(index: number, out: EntityState): void;
  /** Lets `zone.setEntityCount` work. */
  setCount?(count: number): void;

  /** How input moves a player. The net worker needs the same function, to predict. Default: swimming. */
  readonly movement?: Movement;
  /** A client has started to play. Set `player.body` to where it starts. */
  onJoin?(player: ZonePlayer): void;
  onLeave?(player: ZonePlayer): void;
  /** From any `packed` client, playing or not. */
  onMessage?(player: ZonePlayer, message: Uint8Array): void;
  /** `packed`: whether a player may jump to where it asks, which this may also change. Default: never. */
  allowTeleport?(player: ZonePlayer, destination: Vec3): boolean;
  /** A player asks to push other entities. Nothing moves unless the source moves it. */
  onCommand?(player: ZonePlayer, command: Extract<PlayerCommand, { type: "ragdoll" | "nudge" }>): void;
}
