import { createServer } from "node:http";
import { SkeinError } from "../../shared/errors.ts";
import { ENCODERS } from "../../shared/wire/encode.ts";
import {
  type DialectName,
  type Shard,
  STANDARD_ZONE_CAPACITY,
  TICKS_PER_SECOND,
} from "../../shared/zone-terms.ts";
import { Gateway } from "../gateway/gateway.ts";
import { closeServer, isEveryInterface, listen, onFirstFreePort, urlHostname } from "../http/listen.ts";
import { sendText } from "../http/messages.ts";
import { PackedService } from "../packed/service.ts";
import type { Player } from "../players/player.ts";
import { RecordService } from "../records/service.ts";
import { Swarm } from "../swarm/swarm.ts";
import { Door } from "./door.ts";
import { type LinkConditions, LinkSimulator, settleConditions } from "./link-simulator.ts";
import { checkEntityCount, settleOptions, type ZoneOptions, type ZoneSettings } from "./options.ts";
import { type Admit, type Service, type TransportLimits, ZONE_PATH } from "./peer.ts";
import { SHARDS_PATH, serveShards } from "./shards.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";
import { startTicker } from "./ticker.ts";
import { WebSocketTransport } from "./websocket.ts";
import { World } from "./world.ts";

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
  /** The clients that have an avatar. */
  readonly players: readonly Player[];
  /** Packets from clients that were dropped as too large, too many or malformed. */
  readonly rejected: number;
  /** The zone's entry in `/shards`. One that listens on every interface gives `hostname` as its address. */
  shard(hostname?: string): Shard;
  /** Adds or removes entities at the end; the others keep their ids and places. */
  setEntityCount(count: number): void;
  /** Changes the simulated link of a zone that was started with one. */
  setLink(conditions: LinkConditions): void;
  close(): Promise<void>;
}

/** A port that is free for TCP can be taken for UDP, so port 0 gets several tries. */
const FREE_PORT_TRIES = [0, 0, 0, 0, 0];

/** Connections beyond the limit on clients, which stay just long enough to be told why they are refused. */
const SPARE_CONNECTIONS = 16;
const FULL_DATAGRAM_BYTES = 1200;

/** Starts a zone that ticks 20 times a second. */
export async function startZone(options: ZoneOptions = {}): Promise<Zone> {
  const settings = settleOptions(options);
  const source = settings.source ?? new Swarm(settings.entities, settings.seed);
  const world = new World(source, settings.dialect, settings.onWarning);
  const ports = settings.port === 0 ? FREE_PORT_TRIES : [settings.port];
  return onFirstFreePort(ports, (port) => openZone({ ...settings, port }, source, world));
}

async function openZone(settings: ZoneSettings, source: EntitySource, world: World): Promise<Zone> {
  const service = serviceFor(settings, world);
  const door = new Door(service, settings);
  const simulator = settings.link && new LinkSimulator(settings.link, settings.seed);
  const admit = simulator?.before(door.admit) ?? door.admit;
  const http = createServer();
  const { address, port } = await listen(http, settings.port, settings.host);
  const gateway = await startGateway(settings, address, port, admit).catch(async (error: unknown) => {
    await closeServer(http);
    throw error;
  });
  const websockets = new WebSocketTransport(
    http,
    limitsOf(settings, settings.websocketBytesPerSecond),
    admit,
  );
  const stopTicking = startTicker(1000 / TICKS_PER_SECOND, () => {
    door.showOut();
    service.tick();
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
      return world.tick;
    },
    get clients() {
      return { webtransport: door.count("webtransport"), websocket: door.count("websocket") };
    },
    get players() {
      return world.players.playing;
    },
    get rejected() {
      return door.rejected;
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
    setLink(conditions) {
      if (!simulator) {
        throw new SkeinError("bad-argument", "This zone has no simulated link.", "Start it with `link: {}`.");
      }
      simulator.conditions = settleConditions(conditions);
    },
    async close() {
      stopTicking();
      websockets.close();
      await Promise.all([gateway?.close(), closeServer(http)]);
    },
  };

  http.on("request", (request, response) => {
    if (serveShards(request, response, zone.shard)) return;
    sendText(response, 404, `This is a zone. Open a WebSocket to ${ZONE_PATH}, or read ${SHARDS_PATH}.`);
  });
  return zone;
}

function serviceFor(settings: ZoneSettings, world: World): Service {
  if (settings.dialect !== "packed") return new RecordService(world, ENCODERS[settings.dialect]);
  return new PackedService(world, world.players, {
    ...settings,
    evictAfterMs: 1000 * settings.evictAfterSeconds,
  });
}

function limitsOf(settings: ZoneSettings, bytesPerSecond: number): TransportLimits {
  return {
    maxConnections: settings.maxClients + SPARE_CONNECTIONS,
    evictAfterMs: 1000 * settings.evictAfterSeconds,
    packetsPerSecond: settings.clientPacketsPerSecond,
    bytesPerSecond,
  };
}

/** Null where the zone goes on with WebSocket only. */
async function startGateway(settings: ZoneSettings, host: string, port: number, admit: Admit) {
  if (!settings.webtransport) return null;
  try {
    return await Gateway.start({
      host,
      port,
      admit,
      ...limitsOf(settings, settings.datagramsPerSecond * FULL_DATAGRAM_BYTES),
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
