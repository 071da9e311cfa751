import type { Clock } from "../../shared/clock.ts";
import { checkInteger, checkRange } from "../../shared/errors.ts";
import { MAX_RELAY_SPEED } from "../../shared/lockstep/messages.ts";
import { type Endpoint, openEndpoint, withEndpoint } from "../zone/endpoint.ts";
import { type EndpointOptions, settleEndpoint } from "../zone/endpoint-options.ts";
import { DEFAULT_RELAY_PORT, MAX_PEERS } from "./limits.ts";
import { RelayService, type RoomSummary } from "./service.ts";

/** For `startRelay`. */
export interface RelayOptions extends EndpointOptions {
  /** In one room. Default 16; at most 256. */
  maxPeers?: number;
  /** Plays games this many times faster than real time, for tests. Default 1; at most 50. */
  speed?: number;
}

/** A running relay. */
export interface Relay extends Endpoint {
  readonly rooms: RoomSummary[];
}

/** A little above what a peer's stream lets out while it sends a snapshot. */
const PACKETS_PER_SECOND = 2500;

const nodeClock: Clock = {
  now: () => performance.now(),
  after(milliseconds, action) {
    const timer = setTimeout(action, Math.max(0, milliseconds)).unref();
    return () => clearTimeout(timer);
  },
};

/** Starts a relay, which orders the inputs of lockstep games into turns. It runs no game itself. */
export async function startRelay(options: RelayOptions = {}): Promise<Relay> {
  const {
    maxPeers = 16,
    speed = 1,
    port = DEFAULT_RELAY_PORT,
    name = "Skein relay",
    evictAfterSeconds = 5,
  } = options;
  const settings = settleEndpoint({ ...options, port, name, evictAfterSeconds });
  const service = new RelayService(nodeClock, {
    maxPeers: checkInteger("maxPeers", maxPeers, 1, MAX_PEERS),
    speed: checkRange("speed", speed, 1, MAX_RELAY_SPEED),
    maxRooms: settings.maxClients,
    evictAfterMs: 1000 * evictAfterSeconds,
  });
  const endpoint = await openEndpoint("relay", service, {
    ...settings,
    clientPacketsPerSecond: PACKETS_PER_SECOND,
    datagramsPerSecond: PACKETS_PER_SECOND,
    websocketBytesPerSecond: Number.POSITIVE_INFINITY,
  });
  return withEndpoint(endpoint, {
    get rooms() {
      return service.summaries();
    },
  });
}
