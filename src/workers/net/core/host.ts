// All that the net core needs from the outside world.

import type { Transport, ZoneAddress } from "../../../shared/net-contract.ts";

export interface Link {
  readonly transport: Transport;
  readonly url: string;
  /** Rejects if the handshake fails. */
  readonly ready: Promise<void>;
  /** Resolves with the reason, however the link ends. */
  readonly closed: Promise<string>;
  /** Starts delivery. The bytes are only good during the call. */
  listen(onDatagram: (bytes: Uint8Array) => void): void;
  /** It never throws and never waits: what cannot be sent is dropped. */
  send(bytes: Uint8Array): void;
  close(): void;
}

export interface NetHost {
  readonly hasWebTransport: boolean;
  /** Milliseconds on the page's clock. */
  now(): number;
  /** Returns a function that cancels the timer. */
  after(milliseconds: number, action: () => void): () => void;
  random(): number;
  fetchText(url: string, maxBytes: number, timeoutMilliseconds: number): Promise<string>;
  resolveUrl(url: string, base: string): string;
  dial(transport: Transport, address: ZoneAddress, token?: string): Link;
}
