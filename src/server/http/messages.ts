import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";

/** The path as sent, without the query and not decoded. */
export function pathOf(request: IncomingMessage): string {
  return (request.url ?? "/").split("?")[0]!;
}

/** The Host header without its port. An IPv6 address keeps its brackets. */
export function hostnameOf(request: IncomingMessage): string | undefined {
  return URL.parse(`http://${request.headers.host ?? ""}`)?.hostname;
}

export function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

export function sendJson(response: ServerResponse, value: unknown): void {
  response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(value));
}

export function refuseUpgrade(socket: Duplex, status: number, text: string): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: text/plain`;
  socket.on("error", () => socket.destroy());
  socket.end(`${head}\r\n\r\n${text}\n`, () => socket.destroy());
}
