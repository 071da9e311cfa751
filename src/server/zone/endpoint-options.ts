import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { LOOPBACK } from "../http/listen.ts";
import { type LinkConditions, settleConditions } from "./link-simulator.ts";

/** What a zone and a relay have in common. */
export interface EndpointOptions {
  /** For both TCP and UDP; 0 picks a free one. Default 17500 for a zone, and 17600 for a relay. */
  port?: number;
  /** Default `127.0.0.1`. */
  host?: string;
  /** What `/shards` calls it. */
  name?: string;
  /** False serves WebSocket only. */
  webtransport?: boolean;
  /** Over both transports together. Default 256. */
  maxClients?: number;
  /** Clients must give this to be let in. */
  token?: string;
  /** Puts every client behind a simulated link. */
  link?: LinkConditions;
  /** The same seed gives the same simulated link, and a zone the same swarm. Default 1. */
  seed?: number;
  /** How long a client may stay unresponsive. Default 30 for a zone, and 5 for a relay. */
  evictAfterSeconds?: number;
  /** Default and maximum: 13 days. The certificate is renewed when three quarters have passed. */
  certificateSeconds?: number;
  /** Hears of trouble that the server survives. Default: print it to standard error. */
  onWarning?: (warning: SkeinError) => void;
}

export const MAX_SEED = 2 ** 32 - 1;
export const MAX_CLIENTS = 50_000;
/** Browsers accept a certificate by its hash only when it is valid for under 14 days. */
const MAX_CERTIFICATE_SECONDS = 13 * 24 * 3600;

export function settleEndpoint({
  port,
  host = LOOPBACK,
  name,
  webtransport = true,
  maxClients = 256,
  token,
  link,
  seed = 1,
  evictAfterSeconds = 30,
  certificateSeconds = MAX_CERTIFICATE_SECONDS,
  onWarning = (warning) => console.warn(warning.message),
}: EndpointOptions & { port: number; name: string }) {
  if (token !== undefined && (typeof token !== "string" || token === "")) {
    throw new SkeinError(
      "bad-argument",
      "The token is empty, or is not text.",
      "Give some, or leave it out.",
    );
  }
  return {
    ...{ port, host, name, webtransport, token, onWarning },
    maxClients: checkInteger("maxClients", maxClients, 1, MAX_CLIENTS),
    link: link && settleConditions(link),
    seed: checkInteger("The seed", seed, 0, MAX_SEED),
    evictAfterSeconds: checkRange("evictAfterSeconds", evictAfterSeconds, 1, 3600),
    certificateSeconds: checkRange("certificateSeconds", certificateSeconds, 2, MAX_CERTIFICATE_SECONDS),
  };
}
