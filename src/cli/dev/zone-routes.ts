import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { isSameOrigin } from "../../server/http/callers.ts";
import { pathOf, sendJson, sendText } from "../../server/http/messages.ts";
import { serveShards } from "../../server/zone/shards.ts";
import type { ZoneServer } from "../../server/zone/zone.ts";
import { messageOf } from "../../shared/errors.ts";

const ENTITIES_PATH = "/zone/entities";
const MAX_BODY_BYTES = 1024;
const USAGE = 'POST JSON such as {"count": 5000}.';

/** Lets the page find its zone and resize it. Returns false for any other request. */
export async function serveZoneRoutes(
  request: IncomingMessage,
  response: ServerResponse,
  zone: ZoneServer,
): Promise<boolean> {
  if (pathOf(request) !== ENTITIES_PATH) return serveShards(request, response, zone.shard);

  if (request.method !== "POST") {
    sendText(response.setHeader("Allow", "POST"), 405, USAGE);
  } else if (!isSameOrigin(request)) {
    sendText(response, 403, "Only this server's own pages may change the zone.");
  } else if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    sendText(response, 413, `The body must state its length, at most ${MAX_BODY_BYTES} bytes. ${USAGE}`);
  } else {
    await resize(request, response, zone);
  }
  return true;
}

async function resize(request: IncomingMessage, response: ServerResponse, zone: ZoneServer): Promise<void> {
  const body = (await json(request).catch(() => null)) as { count?: unknown } | null;
  if (typeof body?.count !== "number") return sendText(response, 400, `The body has no count. ${USAGE}`);
  try {
    zone.setEntityCount(body.count);
    sendJson(response, { count: zone.entityCount });
  } catch (error) {
    sendText(response, 400, messageOf(error));
  }
}
