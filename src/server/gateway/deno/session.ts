import type { TickDatagrams } from "./tick-datagrams.ts";

/** One client. It sends at its own pace and holds only the newest tick, so it can delay no other. */
export class Session {
  private readonly datagrams: WebTransportDatagramDuplexStream;
  private readonly writer: WritableStreamDefaultWriter<Uint8Array>;
  private queue: Uint8Array[] = [];
  private unsent = 0;
  /** Kept from tick to tick, so that a slow client does not always lose the same entities. */
  private next = 0;
  private isSending = false;

  constructor(transport: WebTransport) {
    this.datagrams = transport.datagrams;
    this.writer = this.datagrams.writable.getWriter();
    this.datagrams.readable.pipeTo(new WritableStream()).catch(() => {});
  }

  /** Replaces whatever is left of the last tick. */
  offer(tick: TickDatagrams): void {
    if (this.unsent === 0) this.next = 0;
    this.queue = tick.fitting(this.datagrams.maxDatagramSize);
    this.unsent = this.queue.length;
    // A write fails only when the connection has closed, which ends the session anyway.
    if (!this.isSending) this.send().catch(() => {});
  }

  private async send(): Promise<void> {
    this.isSending = true;
    while (this.unsent > 0) {
      this.unsent--;
      if (this.next >= this.queue.length) this.next = 0;
      await this.writer.write(this.queue[this.next++]!);
    }
    this.isSending = false;
  }
}
