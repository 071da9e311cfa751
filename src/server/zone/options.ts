import { checkChoice, checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { MAX_AVATARS } from "../../shared/humanoid/contract.ts";
import { DIALECT_NAMES, type DialectName, STANDARD_ZONE_CAPACITY } from "../../shared/zone-terms.ts";
import type { AvatarSource } from "../avatars/source.ts";
import { type EndpointOptions, settleEndpoint } from "./endpoint-options.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";

/** For `startZone`. */
export interface ZoneServerOptions extends EndpointOptions {
  /** The size of the built-in swarm. Default 1,800. */
  entities?: number;
  /** Your own entities, in place of the swarm. */
  source?: EntitySource;
  /** Humanoids: how many of the built-in people, up to 1,024, or your own. Default 0. */
  avatars?: number | AvatarSource;
  /** Default `packed`. */
  dialect?: DialectName;
  /** The count that clients show as a full load. Default 1,800, or 1,000,000 for a larger zone. */
  capacity?: number;
  /** What one client sends beyond this is dropped. Default 150. */
  clientPacketsPerSecond?: number;
  /** `packed`: how wrong a client's extrapolation may get. Default 0.03, or 0.1 above 250,000 entities. */
  toleranceMetres?: number;
  /** `packed`: the most that one client is sent, however good its link. Default 10,000,000. */
  bytesPerSecond?: number;
  /** The most that one WebTransport client is sent. Default 10,000, which is what a browser can read. */
  datagramsPerSecond?: number;
  /** The most that one WebSocket client is sent. Default 60,000,000. */
  websocketBytesPerSecond?: number;
}

export const DEFAULT_PORT = 17500;
export const MIN_TOLERANCE = 0.005;
export const MAX_TOLERANCE = 2;
export const MIN_BYTES_PER_SECOND = 4000;
const LARGE_ZONE = 250_000;

export type ZoneSettings = ReturnType<typeof settleOptions>;

/** Fills in the defaults, and throws `bad-argument` for a value out of range. */
export function settleOptions({
  entities,
  source,
  avatars = 0,
  dialect = "packed",
  port = DEFAULT_PORT,
  name = "Skein zone",
  capacity,
  clientPacketsPerSecond = 150,
  toleranceMetres = (source?.count ?? entities ?? 0) > LARGE_ZONE ? 0.1 : 0.03,
  bytesPerSecond = 10e6,
  datagramsPerSecond = 10_000,
  websocketBytesPerSecond = 60e6,
  ...endpoint
}: ZoneServerOptions) {
  if (source !== undefined && typeof source?.read !== "function") {
    throw new SkeinError("bad-source", "The source has no read().", "Give it a count and read(index, out).");
  }
  if (source && entities !== undefined) {
    throw new SkeinError(
      "bad-argument",
      "A zone with a source takes its count from it.",
      "Leave out `entities`.",
    );
  }
  return {
    ...settleEndpoint({ ...endpoint, port, name }),
    entities: checkEntityCount(entities ?? STANDARD_ZONE_CAPACITY),
    source,
    avatars:
      typeof avatars === "object" && typeof avatars?.read === "function"
        ? avatars
        : checkInteger("avatars", avatars as number, 0, MAX_AVATARS),
    dialect: checkChoice("dialect", dialect, DIALECT_NAMES),
    capacity: capacity === undefined ? undefined : checkInteger("capacity", capacity, 1, MAX_ENTITIES),
    clientPacketsPerSecond: checkRange("clientPacketsPerSecond", clientPacketsPerSecond, 30, 10_000),
    toleranceMetres: checkRange("toleranceMetres", toleranceMetres, MIN_TOLERANCE, MAX_TOLERANCE),
    bytesPerSecond: checkRange("bytesPerSecond", bytesPerSecond, MIN_BYTES_PER_SECOND, 2e9),
    datagramsPerSecond: checkRange("datagramsPerSecond", datagramsPerSecond, 1000, 1e6),
    websocketBytesPerSecond: checkRange("websocketBytesPerSecond", websocketBytesPerSecond, 1.2e6, 2e9),
  };
}

export function checkEntityCount(count: number): number {
  if (!(count > MAX_ENTITIES)) return checkInteger("The entity count", count, 0, MAX_ENTITIES);
  throw new SkeinError(
    "entity-limit",
    `${count} entities are more than a zone holds.`,
    `Ask for at most ${MAX_ENTITIES}.`,
  );
}
