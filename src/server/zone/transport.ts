import type { Feed } from "./feed.ts";

export const ZONE_PATH = "/zone";

/** One way of reaching clients. */
export interface Transport {
  readonly clientCount: number;
  /** Sends the current tick. It never waits for a client. */
  send(feed: Feed): void;
  close(): Promise<void>;
}

export interface TransportLimits {
  maxClients: number;
  /** How long a client may stay unresponsive before it is disconnected. */
  evictAfterMs: number;
  /** The most that one client is sent. */
  recordsPerSecond: number;
}
