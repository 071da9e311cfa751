import { createServer, type Server } from "node:http";
import { Server as SecureServer } from "node:https";
import type { Duplex } from "node:stream";
import type { KeyPair } from "../gateway/protocol.ts";
import { closeServer } from "./listen.ts";

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** An HTTP server, or with `keys` an HTTPS one. */
export class WebServer {
  readonly http: Server;
  /** Node forgets those that are still in their TLS handshake, and would wait for them when it closes. */
  private readonly sockets = new Set<Duplex>();

  constructor(keys: KeyPair | undefined) {
    this.http = keys ? new SecureServer({ ...keys, handshakeTimeout: HANDSHAKE_TIMEOUT_MS }) : createServer();
    this.http.on("connection", (socket) => {
      this.sockets.add(socket.on("close", () => this.sockets.delete(socket)));
    });
  }

  /** For new connections. */
  useCertificate(keys: KeyPair): void {
    if (this.http instanceof SecureServer) this.http.setSecureContext(keys);
  }

  close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    return closeServer(this.http);
  }
}
