import { createServer } from "node:http";
import { SkeinError } from "../../shared/errors.ts";
import { RECORD_BYTES } from "../../shared/wire/record.ts";
import {
  type DialectName,
  type Shard,
  STANDARD_ZONE_CAPACITY,
  TICKS_PER_SECOND,
} from "../../shared/zone-terms.ts";
import { Gateway } from "../gateway/gateway.ts";
import { RECORDS_PER_DATAGRAM } from "../gateway/protocol.ts";
import { closeServer, isEveryInterface, listen, onFirstFreePort, urlHostname } from "../http/listen.ts";
import { sendText } from "../http/messages.ts";
import { Swarm } from "../swarm/swarm.ts";
import { Feed } from "./feed.ts";
import { checkEntityCount, settleOptions, type ZoneOptions, type ZoneSettings } from "./options.ts";
import { SHARDS_PATH, serveShards } from "./shards.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";
import { startTicker } from "./ticker.ts";
import { type Transport, ZONE_PATH } from "./transport.ts";
import { WebSocketTransport } from "./websocket.ts";

export interface Zone {
  /** The WebTransport URL, or the WebSocket's where the zone serves only that. */
  readonly url: string;
  /** The current certificate's SHA-256 in hex; it changes at each renewal. Null without WebTransport. */
  readonly certHash: string | null;
  readonly websocket: string;
  readonly shardsUrl: string;
  readonly port: number;
  readonly dialect: DialectName;
  readonly entityCount: number;
  /** Ticks since the start. */
  readonly tick: number;
  readonly clients: { webtransport: number; websocket: number };
  /** The zone's entry in `/shards`. One that listens on every interface gives `hostname` as its address. */
  shard(hostname?: string): Shard;
  /** Adds or removes entities at the end; the others keep their ids and places. */
  setEntityCount(count: number): void;
  close(): Promise<void>;
}

/** A port that is free for TCP can be taken for UDP, so port 0 gets several tries. */
const FREE_PORT_TRIES = [0, 0, 0, 0, 0];

/** Starts a zone that sends its entities to every client 20 times a second. */
export async function startZone(options: ZoneOptions = {}): Promise<Zone> {
  const settings = settleOptions(options);
  const source = settings.source ?? new Swarm(settings.entities, settings.seed);
  const feed = new Feed(source, settings.dialect, settings.onWarning);
  const ports = settings.port === 0 ? FREE_PORT_TRIES : [settings.port];
  return onFirstFreePort(ports, (port) => openZone({ ...settings, port }, source, feed));
}

async function openZone(settings: ZoneSettings, source: EntitySource, feed: Feed): Promise<Zone> {
  const http = createServer();
  const { address, port } = await listen(http, settings.port, settings.host);
  const gateway = await startGateway(settings, address, port, feed).catch(async (error: unknown) => {
    await closeServer(http);
    throw error;
  });
  const websockets = new WebSocketTransport(http, {
    maxClients: settings.maxClients,
    evictAfterMs: settings.evictAfterSeconds * 1000,
    recordsPerSecond: settings.websocketBytesPerSecond / RECORD_BYTES,
  });
  const transports: Transport[] = gateway ? [gateway, websockets] : [websockets];
  const stopTicking = startTicker(1000 / TICKS_PER_SECOND, () => {
    feed.advance();
    for (const transport of transports) transport.send(feed);
  });

  const ownHostname = urlHostname(address);
  const websocketAt = (hostname: string) => `ws://${hostname}:${port}${ZONE_PATH}`;
  const zone: Zone = {
    url: gateway ? `https://${ownHostname}:${port}${ZONE_PATH}` : websocketAt(ownHostname),
    websocket: websocketAt(ownHostname),
    shardsUrl: `http://${ownHostname}:${port}${SHARDS_PATH}`,
    port,
    dialect: settings.dialect,
    get certHash() {
      return gateway?.certHash.toString("hex") ?? null;
    },
    get entityCount() {
      return source.count;
    },
    get tick() {
      return feed.tick;
    },
    get clients() {
      return { webtransport: gateway?.clientCount ?? 0, websocket: websockets.clientCount };
    },
    shard(askedHostname) {
      const hostname = (isEveryInterface(address) && askedHostname) || ownHostname;
      return {
        address: hostname,
        port,
        cert_hash: gateway?.certHash.toString("base64") ?? "",
        name: settings.name,
        map: settings.source ? "" : "swarm",
        path: ZONE_PATH,
        webtransport: gateway !== null,
        websocket: websocketAt(hostname),
        dialect: settings.dialect,
        capacity: settings.capacity ?? defaultCapacity(source.count),
      };
    },
    setEntityCount(count) {
      if (!source.setCount) {
        throw new SkeinError("bad-source", "This zone's source has no setCount().", "Give it one.");
      }
      source.setCount(checkEntityCount(count));
    },
    async close() {
      stopTicking();
      await Promise.all([...transports.map((transport) => transport.close()), closeServer(http)]);
    },
  };

  http.on("request", (request, response) => {
    if (serveShards(request, response, zone.shard)) return;
    sendText(response, 404, `This is a zone. Open a WebSocket to ${ZONE_PATH}, or read ${SHARDS_PATH}.`);
  });
  return zone;
}

/** Null where the zone goes on with WebSocket only. */
async function startGateway(settings: ZoneSettings, host: string, port: number, feed: Feed) {
  if (!settings.webtransport) return null;
  try {
    return await Gateway.start({
      host,
      port,
      framed: feed.encoder.framed,
      maxClients: settings.maxClients,
      evictAfterMs: settings.evictAfterSeconds * 1000,
      recordsPerSecond: settings.datagramsPerSecond * RECORDS_PER_DATAGRAM,
      certificateMs: settings.certificateSeconds * 1000,
      onWarning: settings.onWarning,
    });
  } catch (error) {
    if (!(error instanceof SkeinError) || error.code === "port-in-use") throw error;
    const problem = `${error.problem} The zone serves WebSocket only.`;
    settings.onWarning(new SkeinError(error.code, problem, error.fix, { cause: error }));
    return null;
  }
}

function defaultCapacity(count: number): number {
  return count <= STANDARD_ZONE_CAPACITY ? STANDARD_ZONE_CAPACITY : MAX_ENTITIES;
}
