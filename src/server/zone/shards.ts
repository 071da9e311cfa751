import type { IncomingMessage, ServerResponse } from "node:http";
import type { Shard } from "../../shared/zone-terms.ts";
import { hostnameOf, pathOf, sendJson, sendText } from "../http/messages.ts";
import type { Neighbours } from "./neighbours.ts";

export const SHARDS_PATH = "/shards";
export const SHARDS_PATHS = [SHARDS_PATH, "/api/v1/shards"];

/**
 * Answers a request for the list of zones, and returns false for any other request.
 * `describe` is told the name by which the client reached this machine. `?name=` narrows the list to one zone.
 */
export function serveShards(
  request: IncomingMessage,
  response: ServerResponse,
  describe: (hostname?: string) => Shard,
  paths = SHARDS_PATHS,
  neighbours?: Neighbours,
): boolean {
  if (!paths.includes(pathOf(request))) return false;

  // The list is public, and an isolated page on any origin must be able to read it.
  response.setHeader("Access-Control-Allow-Origin", "*");
  response.setHeader("Cross-Origin-Resource-Policy", "cross-origin");
  response.setHeader("Cache-Control", "no-store");
  if (request.method === "GET" || request.method === "HEAD") {
    const query = new URLSearchParams(request.url?.split("?")[1]);
    const own = describe(hostnameOf(request));
    const all = neighbours?.listFor(query.get("from"), own) ?? [own];
    const shards = all.filter(({ name }) => name === (query.get("name") ?? name));
    sendJson(response, { data: { shards } });
  } else if (request.method === "OPTIONS") {
    response.writeHead(204, { "Access-Control-Allow-Headers": "*" }).end();
  } else {
    sendText(response.setHeader("Allow", "GET, HEAD, OPTIONS"), 405, "The list of zones is read with GET.");
  }
  return true;
}
