import { type Admit, DATAGRAM_BYTES, type PeerListener } from "../zone/peer.ts";
import { CLOSE_ORDER, type ClientReport, joinDatagrams, SEND_ORDER } from "./protocol.ts";

interface OrderPipe {
  readonly isBusy: boolean;
  order(kind: number, client: number, body?: Uint8Array): void;
}

/** The clients of one gateway process, as peers of the zone. */
export class GatewayPeers {
  private readonly clients = new Map<number, { listener?: PeerListener; maxDatagramBytes: number }>();

  constructor(
    private readonly pipe: OrderPipe,
    private readonly admit: Admit,
    private readonly bytesPerSecond: number,
  ) {}

  hear(report: ClientReport): void {
    const client = this.clients.get(report.client);
    if (report.type === "opened") this.open(report);
    else if (report.type === "received") client?.listener?.receive(Buffer.from(report.base64, "base64"));
    else if (report.type === "resized" && client) client.maxDatagramBytes = report.maxDatagramBytes;
    else if (report.type === "closed" && this.clients.delete(report.client)) client?.listener?.end();
  }

  endAll(): void {
    for (const client of this.clients.keys()) this.hear({ type: "closed", client });
  }

  private open({ client: number, query, maxDatagramBytes }: ClientReport & { type: "opened" }): void {
    const { pipe } = this;
    const client = { listener: undefined as PeerListener | undefined, maxDatagramBytes };
    this.clients.set(number, client);
    client.listener = this.admit(
      {
        transport: "webtransport",
        bytesPerSecond: this.bytesPerSecond,
        get maxDatagramBytes() {
          return Math.min(DATAGRAM_BYTES, client.maxDatagramBytes);
        },
        get isBusy() {
          return pipe.isBusy;
        },
        send: (datagrams) => pipe.order(SEND_ORDER, number, joinDatagrams(datagrams)),
        close: () => pipe.order(CLOSE_ORDER, number),
      },
      new URLSearchParams(query),
    );
  }
}
