import type { IncomingMessage, ServerResponse } from "node:http";
import type { Shard } from "../../shared/zone-terms.ts";
import { hostnameOf, pathOf, sendJson, sendText } from "../http/messages.ts";

export const SHARDS_PATH = "/shards";
const PROXIED_SHARDS_PATH = "/api/v1/shards";

/**
 * Answers a request for the list of zones, and returns false for any other request.
 * `describe` is told the name by which the client reached this machine.
 */
export function serveShards(
  request: IncomingMessage,
  response: ServerResponse,
  describe: (hostname?: string) => Shard,
  paths = [SHARDS_PATH, PROXIED_SHARDS_PATH],
): boolean {
  if (!paths.includes(pathOf(request))) return false;

  // The list is public, and an isolated page on any origin must be able to read it.
  response.setHeader("Access-Control-Allow-Origin", "*");
  response.setHeader("Cross-Origin-Resource-Policy", "cross-origin");
  response.setHeader("Cache-Control", "no-store");
  if (request.method === "GET" || request.method === "HEAD") {
    sendJson(response, { data: { shards: [describe(hostnameOf(request))] } });
  } else if (request.method === "OPTIONS") {
    response.writeHead(204, { "Access-Control-Allow-Headers": "*" }).end();
  } else {
    sendText(response.setHeader("Allow", "GET, HEAD, OPTIONS"), 405, "The list of zones is read with GET.");
  }
  return true;
}
