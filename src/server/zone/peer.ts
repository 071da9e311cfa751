// The seams of the server: a transport offers peers, the door makes lines of them, and a dialect serves those.

import type { Transport } from "../../shared/net-contract.ts";
import type { RefusalCode } from "../../shared/wire/packed/packets.ts";

/** What fits in a datagram on nearly any path, with room for a frame's header. */
export const DATAGRAM_BYTES = 1203;

/** One client's connection. Nothing here ever waits for the client. */
export interface Peer {
  readonly transport: Transport;
  /** Infinite where messages may have any size. */
  readonly maxDatagramBytes: number;
  /** The most that it should be sent. */
  readonly bytesPerSecond: number;
  /** True while earlier datagrams are still queued. */
  readonly isBusy: boolean;
  /** It may hold on to the bytes. */
  send(datagrams: Uint8Array[]): void;
  close(): void;
}

export interface PeerListener {
  receive(bytes: Uint8Array): void;
  end(): void;
}

/** `query` is that of the URL which the client asked for. */
export type Admit = (peer: Peer, query: URLSearchParams) => PeerListener;

export interface Line extends Peer {
  /** As `authenticate` named it. */
  readonly user: string | null;
  /** Tells the client why, and then closes. `reason` ends the sentence "The zone refused this client:". */
  refuse(code: RefusalCode, reason: string): void;
}

export interface Session {
  /** False if the bytes make no sense. */
  receive(bytes: Uint8Array): boolean;
  end(): void;
}

/** What an endpoint serves: a dialect as a zone speaks it, or a relay. */
export interface Service {
  open(line: Line): Session;
  /** 20 times a second. A zone advances its world, and sends it to every client. */
  tick(): void;
  /** For how long the worst-off client that still answers has had more to be sent than its budget allows. */
  readonly backlogMs?: number;
}

export interface TransportLimits {
  /** Of the URL that clients open. */
  path: string;
  /** Counting those that are about to be refused. */
  maxConnections: number;
  /** How long a client may stay unresponsive before it is disconnected. */
  evictAfterMs: number;
  bytesPerSecond: number;
  packetsPerSecond: number;
}
