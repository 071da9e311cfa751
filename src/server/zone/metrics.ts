import type { IncomingMessage, ServerResponse } from "node:http";
import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";
import { pathOf, sendText } from "../http/messages.ts";
import type { Door } from "./door.ts";
import type { Service } from "./peer.ts";

const METRICS_PATH = "/metrics";

/** Fine enough for percentiles: from 0.1 ms to 2 s, each bucket a fifth wider than the last. */
const TICK_BUCKETS = exponentialBuckets(0.0001, 1.2, 55).map((bound) => Number(bound.toPrecision(3)));
const BACKLOG_BUCKETS = [0, 0.06, 0.11, 0.16, 0.24, 0.5, 1, 2, 5, 10, 30, 60];

/** What a zone or a relay tells Prometheus, and `skein load`. */
export class ServerMetrics {
  private readonly registry = new Registry();
  private readonly ticks = this.histogram("skein_tick_seconds", "How long each tick took.", TICK_BUCKETS);
  private readonly backlog = this.histogram(
    "skein_backlog_seconds",
    "At each tick, for how long the worst-off client has been owed more than fits its budget.",
    BACKLOG_BUCKETS,
  );

  constructor(
    door: Door,
    private readonly service: Service,
    private readonly isPrivate: boolean,
    certificate: { readonly expiresAt: number } | undefined,
  ) {
    if (certificate) {
      new Gauge({
        name: "skein_certificate_expiry_timestamp_seconds",
        help: "When the certificate that is being served expires.",
        registers: [this.registry],
        collect() {
          this.set(certificate.expiresAt / 1000);
        },
      });
    }
    new Gauge({
      name: "skein_clients",
      help: "Clients that are being served.",
      labelNames: ["transport"],
      registers: [this.registry],
      collect() {
        for (const transport of ["webtransport", "websocket"] as const) {
          this.set({ transport }, door.count(transport));
        }
      },
    });
    new Gauge({
      name: "process_resident_memory_bytes",
      help: "The process's resident memory, without the WebTransport gateway's.",
      registers: [this.registry],
      collect() {
        this.set(process.memoryUsage.rss());
      },
    });
    this.total("skein_sent_bytes_total", "Bytes of packets to clients.", () => door.traffic.sentBytes);
    this.total(
      "skein_received_bytes_total",
      "Bytes of packets from clients.",
      () => door.traffic.receivedBytes,
    );
    this.total(
      "skein_rejected_total",
      "Packets that were too large, too many or malformed.",
      () => door.rejected,
    );
    this.total("process_cpu_seconds_total", "The process's CPU time, without the gateway's.", () => {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1e6;
    });
  }

  noteTick(milliseconds: number): void {
    const { backlogMs } = this.service;
    this.ticks.observe(milliseconds / 1000);
    if (backlogMs !== undefined) this.backlog.observe(backlogMs / 1000);
  }

  /** Returns false for a request of any other path. */
  serve(request: IncomingMessage, response: ServerResponse): boolean {
    if (pathOf(request) !== METRICS_PATH) return false;
    if (this.isPrivate && !isFromThisMachine(request)) {
      sendText(response, 403, "Metrics are given only to programs on this machine.");
    } else if (request.method === "GET" || request.method === "HEAD") {
      const headers = { "Content-Type": this.registry.contentType, "Cache-Control": "no-store" };
      void this.registry.metrics().then((text) => response.writeHead(200, headers).end(text));
    } else sendText(response.setHeader("Allow", "GET, HEAD"), 405, "Metrics are read with GET.");
    return true;
  }

  private histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name, help, buckets, registers: [this.registry] });
  }

  /** A counter that is kept elsewhere, and read only when asked for. */
  private total(name: string, help: string, read: () => number): void {
    new Counter({
      name,
      help,
      registers: [this.registry],
      collect() {
        this.reset();
        this.inc(read());
      },
    });
  }
}

/** A proxy on this machine asks for someone else, and usually says so. */
function isFromThisMachine({ socket, headers }: IncomingMessage): boolean {
  const isLocal =
    socket.remoteAddress === socket.localAddress || /^(::ffff:)?127\./.test(`${socket.remoteAddress}`);
  return isLocal && headers["x-forwarded-for"] === undefined && headers.forwarded === undefined;
}
