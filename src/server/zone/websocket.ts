import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { pathOf, refuseUpgrade } from "../http/messages.ts";
import type { Feed } from "./feed.ts";
import { Rotation } from "./rotation.ts";
import { type Transport, type TransportLimits, ZONE_PATH } from "./transport.ts";

const MAX_INCOMING_BYTES = 4096;
const PING_EVERY_MS = 1000;

class Client {
  private readonly rotation: Rotation;
  private pingedAt = -Infinity;
  private owesPong = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly limits: TransportLimits,
  ) {
    this.rotation = new Rotation(limits.recordsPerSecond);
    socket.on("pong", () => {
      this.owesPong = false;
    });
  }

  send(feed: Feed, now: number): void {
    // The ping queues behind the records, so its answer shows that the client still reads.
    if (this.owesPong) {
      if (now - this.pingedAt > this.limits.evictAfterMs) this.socket.terminate();
    } else if (now - this.pingedAt >= PING_EVERY_MS) {
      this.socket.ping();
      this.pingedAt = now;
      this.owesPong = true;
    }
    // A client that has not taken the last tick misses this one, so at most one tick is ever queued.
    if (this.socket.bufferedAmount > 0 || this.socket.readyState !== this.socket.OPEN) return;
    for (const batch of this.rotation.take(feed)) this.socket.send(batch.message);
  }
}

export class WebSocketTransport implements Transport {
  private readonly server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_INCOMING_BYTES,
    clientTracking: false,
    autoPong: false,
  });
  private readonly clients = new Map<WebSocket, Client>();

  constructor(
    http: Server,
    private readonly limits: TransportLimits,
  ) {
    http.on("upgrade", (request, socket, head) => this.admit(request, socket, head));
  }

  get clientCount(): number {
    return this.clients.size;
  }

  send(feed: Feed): void {
    const now = performance.now();
    for (const client of this.clients.values()) client.send(feed, now);
  }

  async close(): Promise<void> {
    this.server.close();
    for (const socket of this.clients.keys()) socket.terminate();
  }

  private admit(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (pathOf(request) !== ZONE_PATH) {
      refuseUpgrade(stream, 404, `The zone is at ${ZONE_PATH}.`);
    } else if (this.clients.size >= this.limits.maxClients) {
      refuseUpgrade(stream, 503, `The zone is full (${this.limits.maxClients} clients). Try again later.`);
    } else {
      this.server.handleUpgrade(request, stream, head, (socket) => this.add(socket));
    }
  }

  private add(socket: WebSocket): void {
    this.clients.set(socket, new Client(socket, this.limits));
    socket.on("close", () => this.clients.delete(socket));
    // `ws` closes the socket itself after a protocol error, with a code that tells the client why.
    socket.on("error", () => {});
    // Answering a client that pings but never reads would queue without bound.
    socket.on("ping", (data) => {
      if (socket.bufferedAmount === 0) socket.pong(data);
    });
  }
}
