export type { EntityChanges, Transport, ZoneStats, ZoneStatus } from "../../shared/net-contract.ts";
export type { DialectChoice, DialectName, EntityClass, ZoneEntity } from "../../shared/zone-terms.ts";
export type { Player, PlayOptions } from "./player.ts";
export type { ZoneOptions } from "./settings.ts";
export { connectZone, type Zone, type ZoneAppearance, type ZoneEvents } from "./zone.ts";
