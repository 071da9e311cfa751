// The gateway's end of its pipes to the zone. A call into the system costs more than a datagram, so both go in bulk.

import { type GatewayReport, ORDER_HEADER_BYTES, readOrderHeader } from "../protocol.ts";

const READ_BYTES = 2 ** 18;
/**
 * QUIC reads its socket a few packets at a time, and only between bouts of sending. A whole tick's orders in one
 * bout would leave clients' packets queued, and then dropped.
 */
const ORDERS_PER_BOUT = 16;

let unsent: string[] = [];

/** It waits up to `gatherMs` for others to go with. */
export function report(message: GatewayReport, gatherMs = 0): void {
  if (unsent.push(JSON.stringify(message)) > 1) return;
  if (gatherMs === 0) setImmediate(flushReports);
  else setTimeout(flushReports, gatherMs);
}

export function flushReports(): void {
  if (unsent.length > 0) console.log(unsent.join("\n"));
  unsent = [];
}

/** Resolves once the zone has gone. A body stays good, because no part of a buffer is filled twice. */
export async function readOrders(
  obey: (kind: number, client: number, body: Uint8Array) => void,
): Promise<void> {
  let buffer = new Uint8Array(READ_BYTES);
  let start = 0;
  let end = 0;
  let orders = 0;
  for (;;) {
    if (end === buffer.length) {
      const unfinished = buffer.subarray(start);
      buffer = new Uint8Array(READ_BYTES + 2 * unfinished.length);
      buffer.set(unfinished);
      [start, end] = [0, unfinished.length];
    }
    const count = await Deno.stdin.read(buffer.subarray(end));
    if (count === null) return;
    end += count;
    while (end - start >= ORDER_HEADER_BYTES) {
      const { kind, client, bodyBytes } = readOrderHeader(buffer.subarray(start));
      const bodyAt = start + ORDER_HEADER_BYTES;
      if (bodyAt + bodyBytes > end) break;
      start = bodyAt + bodyBytes;
      obey(kind, client, buffer.subarray(bodyAt, start));
      if (++orders % ORDERS_PER_BOUT === 0) await new Promise<void>((resolve) => setImmediate(resolve));
    }
  }
}
