import type { QuicDatagrams } from "../../../shared/quic-datagrams.ts";

/** State that has waited this long is stale, and the dialects make up for its loss. */
const LONGEST_WAIT_MS = 200;

/** One client. It sends at its own pace and drops what it cannot send soon, so it can delay no other. */
export class Session {
  /** Of a datagram, as the zone was last told. */
  maxBytes: number;
  private readonly queue: { datagrams: Uint8Array[]; staleAt: number }[] = [];
  private isSending = false;

  constructor(
    /** Held, because the session would end if its streams were collected. */
    readonly transport: WebTransport,
    readonly datagrams: QuicDatagrams,
    readonly hangUp: () => void,
  ) {
    this.maxBytes = datagrams.maxBytes;
  }

  offer(datagrams: Uint8Array[]): void {
    const { queue } = this;
    const now = performance.now();
    while (queue.length > 0 && queue[0]!.staleAt < now) queue.shift();
    queue.push({ datagrams, staleAt: now + LONGEST_WAIT_MS });
    if (!this.isSending) void this.send();
  }

  private async send(): Promise<void> {
    this.isSending = true;
    for (let next = this.queue.shift(); next; next = this.queue.shift()) {
      for (const datagram of next.datagrams) await this.datagrams.send(datagram);
    }
    this.isSending = false;
  }
}
