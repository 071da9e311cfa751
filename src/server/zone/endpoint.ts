// The way in to a zone or a relay: one port with WebTransport, WebSocket, `/shards` and `/metrics`, and a door behind it.

import type { IncomingMessage } from "node:http";
import { SkeinError } from "../../shared/errors.ts";
import type { LinkSettings } from "../../shared/net-contract.ts";
import { type Shard, TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import { Gateway, type GatewayOptions } from "../gateway/gateway.ts";
import { refusalOfStranger } from "../http/callers.ts";
import { listen, onFirstFreePort } from "../http/listen.ts";
import { sendText } from "../http/messages.ts";
import { WebServer } from "../http/web-server.ts";
import { Addresses } from "./addresses.ts";
import { CertificateFiles } from "./certificate-files.ts";
import { Door } from "./door.ts";
import type { settleEndpoint } from "./endpoint-options.ts";
import { type LinkConditions, LinkSimulator, settleConditions } from "./link-simulator.ts";
import { ServerMetrics } from "./metrics.ts";
import { Neighbours } from "./neighbours.ts";
import type { Service } from "./peer.ts";
import { SHARDS_PATH, SHARDS_PATHS, serveShards } from "./shards.ts";
import { startTicker } from "./ticker.ts";
import { WebSocketTransport } from "./websocket.ts";

export interface Endpoint {
  /** The WebTransport URL, or the WebSocket's where only that is served. */
  readonly url: string;
  /** The self-signed certificate's SHA-256 in hex; it changes at each renewal. Null with a real one, or no WebTransport. */
  readonly certHash: string | null;
  readonly websocket: string;
  readonly shardsUrl: string;
  readonly port: number;
  readonly clients: { webtransport: number; websocket: number };
  /** Packets from clients that were dropped as too large, too many or malformed. */
  readonly rejected: number;
  /** Its entry in `/shards`. One that listens on every interface gives `hostname` as its address. */
  shard(hostname?: string): Shard;
  /** Changes the simulated link of a server that was started with one. */
  setLink(conditions: LinkConditions): void;
  close(): Promise<void>;
}

type EndpointSettings = ReturnType<typeof settleEndpoint> & {
  clientPacketsPerSecond: number;
  datagramsPerSecond: number;
  websocketBytesPerSecond: number;
};

/** A port that is free for TCP can be taken for UDP, so port 0 gets several tries. */
const FREE_PORT_TRIES = [0, 0, 0, 0, 0];

/** Connections beyond the limit on clients, which stay just long enough to be told why they are refused. */
const SPARE_CONNECTIONS = 16;
const FULL_DATAGRAM_BYTES = 1200;

/** `listing` is read for each answer of `/shards`, and adds to it. */
export function openEndpoint(
  server: LinkSettings["server"],
  service: Service,
  settings: EndpointSettings,
  listing: Partial<Shard> = {},
): Promise<Endpoint> {
  const ports = settings.port === 0 ? FREE_PORT_TRIES : [settings.port];
  return onFirstFreePort(ports, (port) => openOnPort(server, service, { ...settings, port }, listing));
}

/** Both in one object. Spreading would freeze their getters' values. */
export function withEndpoint<Own extends object>(endpoint: Endpoint, own: Own): Endpoint & Own {
  return Object.defineProperties(own, Object.getOwnPropertyDescriptors(endpoint)) as Endpoint & Own;
}

async function openOnPort(
  server: LinkSettings["server"],
  service: Service,
  settings: EndpointSettings,
  listing: Partial<Shard>,
): Promise<Endpoint> {
  const path = `/${server}`;
  const door = new Door(service, settings);
  const simulator = settings.link && new LinkSimulator(settings.link, settings.seed);
  const admit = simulator?.before(door.admit) ?? door.admit;
  const limits = {
    path,
    maxConnections: settings.maxClients + SPARE_CONNECTIONS,
    evictAfterMs: 1000 * settings.evictAfterSeconds,
    packetsPerSecond: settings.clientPacketsPerSecond,
  };
  const certificate =
    settings.certificate &&
    (await CertificateFiles.open(settings.certificate, settings.publicAddress?.hostname));
  const web = new WebServer(certificate?.keys);
  const { http } = web;
  const { address, port } = await listen(http, settings.port, settings.host);
  const gateway = await startGateway(server, settings.webtransport, {
    ...{ ...limits, host: address, port, admit, onWarning: settings.onWarning },
    bytesPerSecond: settings.datagramsPerSecond * FULL_DATAGRAM_BYTES,
    keys: certificate?.keys,
    certificateMs: 1000 * settings.certificateSeconds,
  }).catch(async (error: unknown) => {
    await web.close();
    throw error;
  });
  const refusalOf = (request: IncomingMessage) =>
    settings.localPagesOnly ? refusalOfStranger(request, settings.host) : undefined;
  const websockets = new WebSocketTransport(
    http,
    { ...limits, bytesPerSecond: settings.websocketBytesPerSecond },
    admit,
    refusalOf,
  );
  const metrics = new ServerMetrics(door, service, settings.privateMetrics, certificate);
  const neighbours = new Neighbours(settings.alsoList, settings.name, settings.onWarning);
  const stopRenewing = certificate?.follow((keys) => {
    web.useCertificate(keys);
    gateway?.useCertificate(keys);
  }, settings.onWarning);
  const stopTicking = startTicker(1000 / TICKS_PER_SECOND, () => {
    const start = performance.now();
    door.showOut();
    service.tick();
    metrics.noteTick(performance.now() - start);
  });

  const addresses = new Addresses({ address, port, path }, settings, certificate);
  const endpoint: Endpoint = {
    url: addresses.direct(gateway ? "webtransport" : "websocket"),
    websocket: addresses.direct("websocket"),
    shardsUrl: addresses.direct("http", SHARDS_PATH),
    port,
    get certHash() {
      return gateway?.certHash?.toString("hex") ?? null;
    },
    get clients() {
      return { webtransport: door.count("webtransport"), websocket: door.count("websocket") };
    },
    get rejected() {
      return door.rejected;
    },
    shard: (askedHostname) => ({
      ...addresses.listed(askedHostname),
      cert_hash: gateway?.certHash?.toString("base64") ?? "",
      name: settings.name,
      webtransport: gateway !== null,
      clients: door.count(),
      max_clients: settings.maxClients,
      ...listing,
    }),
    setLink(conditions) {
      if (!simulator) {
        throw new SkeinError(
          "bad-argument",
          `This ${server} has no simulated link.`,
          "Start it with `link: {}`.",
        );
      }
      simulator.conditions = settleConditions(conditions);
    },
    async close() {
      stopTicking();
      stopRenewing?.();
      neighbours.close();
      websockets.close();
      await Promise.all([gateway?.close(), web.close()]);
    },
  };

  http.on("request", (request, response) => {
    const refusal = refusalOf(request);
    if (refusal) return sendText(response, 403, refusal);
    if (serveShards(request, response, endpoint.shard, SHARDS_PATHS, neighbours)) return;
    if (metrics.serve(request, response)) return;
    sendText(response, 404, `This is a ${server}. Open a WebSocket to ${path}, or read ${SHARDS_PATH}.`);
  });
  return endpoint;
}

/** Null where the server goes on with WebSocket only. */
async function startGateway(
  server: string,
  isWanted: boolean,
  options: GatewayOptions,
): Promise<Gateway | null> {
  if (!isWanted) return null;
  try {
    return await Gateway.start(options);
  } catch (error) {
    if (!(error instanceof SkeinError) || error.code === "port-in-use") throw error;
    const problem = `${error.problem} The ${server} serves WebSocket only.`;
    options.onWarning(new SkeinError(error.code, problem, error.fix, { cause: error }));
    return null;
  }
}
