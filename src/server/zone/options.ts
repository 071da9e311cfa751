import { checkChoice, checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { DIALECT_NAMES, type DialectName, STANDARD_ZONE_CAPACITY } from "../../shared/zone-terms.ts";
import { LOOPBACK } from "../http/listen.ts";
import { type LinkConditions, settleConditions } from "./link-simulator.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";

export interface ZoneOptions {
  /** The size of the built-in swarm. Default 1,800. */
  entities?: number;
  /** The same seed gives the same swarm, and the same simulated link. Default 1. */
  seed?: number;
  /** Your own entities, in place of the swarm. */
  source?: EntitySource;
  /** Default `packed`. */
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
  /** Over both transports together. Default 256. */
  maxClients?: number;
  /** Clients must give this to be let in. */
  token?: string;
  /** What one client sends beyond this is dropped. Default 150. */
  clientPacketsPerSecond?: number;
  /** `packed`: how wrong a client's extrapolation may get. Default 0.03, or 0.1 above 250,000 entities. */
  toleranceMetres?: number;
  /** `packed`: the most that one client is sent, however good its link. Default 10,000,000. */
  bytesPerSecond?: number;
  /** Puts every client behind a simulated link. */
  link?: LinkConditions;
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
export const MAX_CLIENTS = 50_000;
export const MIN_TOLERANCE = 0.005;
export const MAX_TOLERANCE = 2;
export const MIN_BYTES_PER_SECOND = 4000;
const LARGE_ZONE = 250_000;
/** Browsers accept a certificate by its hash only when it is valid for under 14 days. */
const MAX_CERTIFICATE_SECONDS = 13 * 24 * 3600;

export type ZoneSettings = ReturnType<typeof settleOptions>;

/** Fills in the defaults, and throws `bad-argument` for a value out of range. */
export function settleOptions({
  entities,
  seed = 1,
  source,
  dialect = "packed",
  port = DEFAULT_PORT,
  host = LOOPBACK,
  name = "Skein zone",
  capacity,
  webtransport = true,
  maxClients = 256,
  token,
  clientPacketsPerSecond = 150,
  toleranceMetres = (source?.count ?? entities ?? 0) > LARGE_ZONE ? 0.1 : 0.03,
  bytesPerSecond = 10e6,
  link,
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
  if (token !== undefined && (typeof token !== "string" || token === "")) {
    throw new SkeinError(
      "bad-argument",
      "The token is empty, or is not text.",
      "Give some, or leave it out.",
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
    maxClients: checkInteger("maxClients", maxClients, 1, MAX_CLIENTS),
    token,
    clientPacketsPerSecond: checkRange("clientPacketsPerSecond", clientPacketsPerSecond, 30, 10_000),
    toleranceMetres: checkRange("toleranceMetres", toleranceMetres, MIN_TOLERANCE, MAX_TOLERANCE),
    bytesPerSecond: checkRange("bytesPerSecond", bytesPerSecond, MIN_BYTES_PER_SECOND, 2e9),
    link: link && settleConditions(link),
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
