import { checkChoice, checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { DIALECT_NAMES, type DialectName, STANDARD_ZONE_CAPACITY } from "../../shared/zone-terms.ts";
import { LOOPBACK } from "../http/listen.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";

export interface ZoneOptions {
  /** The size of the built-in swarm. Default 1,800. */
  entities?: number;
  /** The same seed gives the same swarm. Default 1. */
  seed?: number;
  /** Your own entities, in place of the swarm. */
  source?: EntitySource;
  /** Default `adr`. */
  dialect?: DialectName;
  /** For both TCP and UDP. Default 17500; 0 picks a free one. */
  port?: number;
  /** Default `127.0.0.1`. */
  host?: string;
  /** What `/shards` calls the zone. */
  name?: string;
  /** The count that clients show as a full load. Default 1,800, or 1,000,000 for a larger zone. */
  capacity?: number;
  /** False serves WebSocket only. */
  webtransport?: boolean;
  /** For each transport. Default 256. */
  maxClients?: number;
  /** How long a client may stay unresponsive. Default 30. */
  evictAfterSeconds?: number;
  /** The most that one WebTransport client is sent. Default 10,000, which is what a browser can read. */
  datagramsPerSecond?: number;
  /** The most that one WebSocket client is sent. Default 60,000,000. */
  websocketBytesPerSecond?: number;
  /** Default and maximum: 13 days. The certificate is renewed when three quarters have passed. */
  certificateSeconds?: number;
  /** Hears of trouble that the zone survives. Default: print it to standard error. */
  onWarning?: (warning: SkeinError) => void;
}

export const DEFAULT_PORT = 17500;
export const MAX_SEED = 2 ** 32 - 1;
/** Browsers accept a certificate by its hash only when it is valid for under 14 days. */
const MAX_CERTIFICATE_SECONDS = 13 * 24 * 3600;

export type ZoneSettings = ReturnType<typeof settleOptions>;

/** Fills in the defaults, and throws `bad-argument` for a value out of range. */
export function settleOptions({
  entities,
  seed = 1,
  source,
  dialect = "adr",
  port = DEFAULT_PORT,
  host = LOOPBACK,
  name = "Skein zone",
  capacity,
  webtransport = true,
  maxClients = 256,
  evictAfterSeconds = 30,
  datagramsPerSecond = 10_000,
  websocketBytesPerSecond = 60e6,
  certificateSeconds = MAX_CERTIFICATE_SECONDS,
  onWarning = (warning) => console.warn(warning.message),
}: ZoneOptions) {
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
    entities: checkEntityCount(entities ?? STANDARD_ZONE_CAPACITY),
    seed: checkInteger("The seed", seed, 0, MAX_SEED),
    source,
    dialect: checkChoice("dialect", dialect, DIALECT_NAMES),
    port,
    host,
    name,
    capacity: capacity === undefined ? undefined : checkInteger("capacity", capacity, 1, MAX_ENTITIES),
    webtransport,
    maxClients: checkInteger("maxClients", maxClients, 1, 65535),
    evictAfterSeconds: checkRange("evictAfterSeconds", evictAfterSeconds, 1, 3600),
    datagramsPerSecond: checkRange("datagramsPerSecond", datagramsPerSecond, 1000, 1e6),
    websocketBytesPerSecond: checkRange("websocketBytesPerSecond", websocketBytesPerSecond, 1.2e6, 2e9),
    certificateSeconds: checkRange("certificateSeconds", certificateSeconds, 2, MAX_CERTIFICATE_SECONDS),
    onWarning,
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
