import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { pathOf, refuseUpgrade } from "../http/messages.ts";
import type { Admit, TransportLimits } from "./peer.ts";

const MAX_INCOMING_BYTES = 4096;
const PING_EVERY_MS = 1000;

export class WebSocketTransport {
  private readonly server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_INCOMING_BYTES,
    autoPong: false,
  });

  constructor(
    http: Server,
    private readonly limits: TransportLimits,
    private readonly admit: Admit,
    private readonly refusalOf: (request: IncomingMessage) => string | undefined,
  ) {
    http.on("upgrade", (request, socket, head) => this.upgrade(request, socket, head));
  }

  close(): void {
    this.server.close();
    for (const socket of this.server.clients) socket.terminate();
  }

  private upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const { path } = this.limits;
    const refusal = this.refusalOf(request);
    if (refusal) {
      refuseUpgrade(stream, 403, refusal);
    } else if (pathOf(request) !== path) {
      refuseUpgrade(stream, 404, `The ${path.slice(1)} is at ${path}.`);
    } else if (this.server.clients.size >= this.limits.maxConnections) {
      refuseUpgrade(stream, 503, `The ${path.slice(1)} is full. Try again later.`);
    } else {
      const query = new URLSearchParams(request.url?.split("?")[1]);
      this.server.handleUpgrade(request, stream, head, (socket) => this.add(socket, stream, query));
    }
  }

  private add(socket: WebSocket, stream: Duplex, query: URLSearchParams): void {
    const listener = this.admit(
      {
        transport: "websocket",
        maxDatagramBytes: Infinity,
        bytesPerSecond: this.limits.bytesPerSecond,
        get isBusy() {
          return socket.bufferedAmount > 0;
        },
        send(datagrams) {
          if (socket.readyState !== socket.OPEN) return;
          stream.cork();
          for (const datagram of datagrams) socket.send(datagram);
          stream.uncork();
        },
        close: () => socket.terminate(),
      },
      query,
    );
    socket.on("message", (bytes: Buffer) => listener.receive(bytes));
    socket.on("close", () => listener.end());
    // `ws` closes the socket itself after a protocol error, with a code that tells the client why.
    socket.on("error", () => {});
    // Answering a client that pings but never reads would queue without bound.
    socket.on("ping", (data) => {
      if (socket.bufferedAmount === 0) socket.pong(data);
    });
    this.evictWhenDeaf(socket);
  }

  /** A ping queues behind the records, so its answer shows that the client still reads. */
  private evictWhenDeaf(socket: WebSocket): void {
    let owedForMs: number | undefined;
    const timer = setInterval(() => {
      if (owedForMs === undefined) socket.ping();
      owedForMs = owedForMs === undefined ? 0 : owedForMs + PING_EVERY_MS;
      if (owedForMs >= this.limits.evictAfterMs) socket.terminate();
    }, PING_EVERY_MS);
    socket.on("pong", () => {
      owedForMs = undefined;
    });
    socket.on("close", () => clearInterval(timer));
  }
}
