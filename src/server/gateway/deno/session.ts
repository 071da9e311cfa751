/** State that has waited this long is stale, and the dialects make up for its loss. */
const LONGEST_WAIT_MS = 200;

/** One client. It sends at its own pace and drops what it cannot send soon, so it can delay no other. */
export class Session {
  private readonly writer: WritableStreamDefaultWriter<Uint8Array>;
  private readonly queue: { datagrams: Uint8Array[]; staleAt: number }[] = [];
  private isSending = false;

  constructor(
    readonly datagrams: WebTransportDatagramDuplexStream,
    readonly hangUp: () => void,
  ) {
    this.writer = datagrams.writable.getWriter();
  }

  offer(datagrams: Uint8Array[]): void {
    const { queue } = this;
    const now = performance.now();
    while (queue.length > 0 && queue[0]!.staleAt < now) queue.shift();
    queue.push({ datagrams, staleAt: now + LONGEST_WAIT_MS });
    // A write fails only when the connection has closed, which ends the session anyway.
    if (!this.isSending) this.send().catch(() => {});
  }

  private async send(): Promise<void> {
    this.isSending = true;
    for (let next = this.queue.shift(); next; next = this.queue.shift()) {
      for (const datagram of next.datagrams) await this.writer.write(datagram);
    }
    this.isSending = false;
  }
}
