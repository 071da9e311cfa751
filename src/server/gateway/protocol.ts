// What the zone and its Deno gateway say to each other. Orders go to the gateway's standard input, each as
// a kind byte, a little-endian u32 length and a body. Reports come back as lines of JSON.

export const RECORDS_PER_DATAGRAM = 12;

export const ORDER_HEADER_BYTES = 5;
/** The body is `KeyPair` as JSON. The first one makes the gateway listen. */
export const CERTIFICATE_ORDER = 1;
/** The body is one tick's records, back to back. */
export const RECORDS_ORDER = 2;

/** Given as JSON on the command line. */
export interface GatewaySettings {
  host: string;
  port: number;
  path: string;
  framed: boolean;
  maxClients: number;
  evictAfterMs: number;
}

/** In PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export type GatewayReport =
  | { type: "listening" }
  | { type: "failed"; portInUse: boolean; message: string }
  | { type: "clients"; count: number };

export function orderHeader(kind: number, bodyBytes: number): Uint8Array {
  const header = new Uint8Array(ORDER_HEADER_BYTES);
  header[0] = kind;
  new DataView(header.buffer).setUint32(1, bodyBytes, true);
  return header;
}

export function readOrderHeader(header: Uint8Array): { kind: number; bodyBytes: number } {
  return { kind: header[0]!, bodyBytes: new DataView(header.buffer, header.byteOffset).getUint32(1, true) };
}
