export { type ErrorCode, SkeinError } from "../shared/errors.ts";
export type { EntityState } from "../shared/wire/encode.ts";
export type { DialectName, Shard } from "../shared/zone-terms.ts";
export type { ZoneOptions } from "./zone/options.ts";
export type { EntitySource } from "./zone/source.ts";
export { startZone, type Zone } from "./zone/zone.ts";
