// What the zone and its Deno gateway say to each other. Orders go to the gateway's standard input, each as
// a kind byte, a client's number and a length (little-endian u32s), and a body. Reports are lines of JSON.

export const ORDER_HEADER_BYTES = 9;
/** The body is `KeyPair` as JSON. The first one makes the gateway listen. */
export const CERTIFICATE_ORDER = 1;
/** The body is datagrams, each after its length as a u16. */
export const SEND_ORDER = 2;
export const CLOSE_ORDER = 3;

/** Given as JSON on the command line. */
export interface GatewaySettings {
  host: string;
  port: number;
  path: string;
  maxConnections: number;
  evictAfterMs: number;
  packetsPerSecond: number;
}

/** In PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export type ClientReport =
  | { type: "opened"; client: number; query: string; maxDatagramBytes: number }
  | { type: "resized"; client: number; maxDatagramBytes: number }
  | { type: "received"; client: number; base64: string }
  | { type: "closed"; client: number };

export type GatewayReport =
  { type: "listening" } | { type: "failed"; portInUse: boolean; message: string } | ClientReport;

export function orderHeader(kind: number, client: number, bodyBytes: number): Uint8Array {
  const header = new Uint8Array(ORDER_HEADER_BYTES);
  header[0] = kind;
  for (let byte = 0; byte < 4; byte++) {
    header[1 + byte] = client >>> (8 * byte);
    header[5 + byte] = bodyBytes >>> (8 * byte);
  }
  return header;
}

export function readOrderHeader(header: Uint8Array): { kind: number; client: number; bodyBytes: number } {
  const view = new DataView(header.buffer, header.byteOffset);
  return { kind: view.getUint8(0), client: view.getUint32(1, true), bodyBytes: view.getUint32(5, true) };
}

export function joinDatagrams(datagrams: Uint8Array[]): Uint8Array {
  const body = new Uint8Array(datagrams.reduce((sum, { length }) => sum + 2 + length, 0));
  let at = 0;
  for (const datagram of datagrams) {
    body[at] = datagram.length;
    body[at + 1] = datagram.length >> 8;
    body.set(datagram, at + 2);
    at += 2 + datagram.length;
  }
  return body;
}

export function splitDatagrams(body: Uint8Array): Uint8Array[] {
  const datagrams: Uint8Array[] = [];
  for (let at = 0; at < body.length; ) {
    const end = at + 2 + (body[at]! | (body[at + 1]! << 8));
    datagrams.push(body.subarray(at + 2, end));
    at = end;
  }
  return datagrams;
}
