export { type ErrorCode, SkeinError } from "../shared/errors.ts";
export type { Movement, PlayerBody, PlayerInput } from "../shared/movement.ts";
export type { EntityState } from "../shared/wire/encode.ts";
export type { DialectName, PlayerCommand, Shard } from "../shared/zone-terms.ts";
export type { Player } from "./players/player.ts";
export type { LinkConditions } from "./zone/link-simulator.ts";
export type { ZoneOptions } from "./zone/options.ts";
export type { EntitySource } from "./zone/source.ts";
export { startZone, type Zone } from "./zone/zone.ts";
