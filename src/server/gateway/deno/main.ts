// Runs in Deno, as the zone's child: accepts WebTransport sessions and relays their datagrams.

import { messageOf } from "../../../shared/errors.ts";
import { QuicDatagrams } from "../../../shared/quic-datagrams.ts";
import { TokenBucket } from "../../../shared/token-bucket.ts";
import {
  CERTIFICATE_ORDER,
  type GatewaySettings,
  type KeyPair,
  SEND_ORDER,
  splitDatagrams,
} from "../protocol.ts";
import { flushReports, readOrders, report } from "./pipe.ts";
import { Session } from "./session.ts";

const HANDSHAKE_TIMEOUT_MS = 10_000;
/** HTTP/3 needs three of its own. The limit bounds what a client can make the gateway buffer. */
const MAX_INCOMING_STREAMS = 8;
const GOODBYE_MS = 30;
/** QUIC finds out over time how large a datagram the path carries. */
const RESIZE_CHECK_MS = 250;
/** Each write wakes the zone, so the packets of a crowd wait a little for each other. */
const CLIENTS_PER_GATHER_MS = 80;
const LONGEST_GATHER_MS = 6;

const settings: GatewaySettings = JSON.parse(Deno.args[0]!);
const sessions = new Map<number, Session>();
let nextClient = 0;
/** Sessions, and handshakes under way. */
let connectionCount = 0;

/** Calling it again changes the certificate for new connections only. */
function listen(endpoint: Deno.QuicEndpoint, keys: KeyPair): Deno.QuicListener {
  return endpoint.listen({
    ...keys,
    alpnProtocols: ["h3"],
    // A frozen client acknowledges nothing, so QUIC's idle time-out evicts it.
    maxIdleTimeout: Math.round(settings.evictAfterMs),
    keepAliveInterval: Math.round(settings.evictAfterMs / 6),
    maxConcurrentBidirectionalStreams: MAX_INCOMING_STREAMS,
    maxConcurrentUnidirectionalStreams: MAX_INCOMING_STREAMS,
  });
}

async function acceptClients(listener: Deno.QuicListener): Promise<void> {
  for (;;) {
    const incoming = await listener.incoming();
    if (connectionCount >= settings.maxConnections) {
      incoming.refuse();
      continue;
    }
    connectionCount++;
    serve(incoming)
      // A handshake that fails is the client's to report.
      .catch(() => {})
      .finally(() => connectionCount--);
  }
}

async function serve(incoming: Deno.QuicIncoming): Promise<void> {
  const connection = await incoming.accept();
  const hangUp = () => connection.close({ closeCode: 0, reason: "" });
  const deadline = setTimeout(hangUp, HANDSHAKE_TIMEOUT_MS);
  try {
    const datagrams = new QuicDatagrams(connection);
    const transport = await Deno.upgradeWebTransport(connection);
    await transport.ready;
    clearTimeout(deadline);
    const { pathname, search } = new URL(transport.url);
    if (pathname === settings.path) await keep(new Session(transport, datagrams, hangUp), search, connection);
  } finally {
    clearTimeout(deadline);
    hangUp();
  }
}

async function keep(session: Session, query: string, connection: Deno.QuicConn): Promise<void> {
  const client = nextClient++;
  sessions.set(client, session);
  report({ type: "opened", client, query, maxDatagramBytes: session.maxBytes });
  relay(session, client);
  await connection.closed.catch(() => {});
  sessions.delete(client);
  report({ type: "closed", client });
}

function reportResizes(): void {
  for (const [client, session] of sessions) {
    if (session.datagrams.maxBytes === session.maxBytes) continue;
    session.maxBytes = session.datagrams.maxBytes;
    report({ type: "resized", client, maxDatagramBytes: session.maxBytes });
  }
}

/** The zone has its own limit. This one keeps a flood out of the pipe that all clients share. */
function relay(session: Session, client: number): void {
  const allowance = new TokenBucket(2 * settings.packetsPerSecond);
  void session.datagrams.listen((bytes) => {
    if (!allowance.take(performance.now())) return;
    const gatherMs = Math.min(LONGEST_GATHER_MS, Math.floor(sessions.size / CLIENTS_PER_GATHER_MS));
    report({ type: "received", client, base64: bytes.toBase64() }, gatherMs);
  });
}

async function followOrders(endpoint: Deno.QuicEndpoint): Promise<void> {
  // All are kept: Deno stops the endpoint's listening when any one of them is collected.
  const listeners: Deno.QuicListener[] = [];
  await readOrders((kind, client, body) => {
    if (kind === CERTIFICATE_ORDER) {
      listeners.push(listen(endpoint, JSON.parse(new TextDecoder().decode(body))));
      if (listeners.length === 1) acceptClients(listeners[0]!).catch(fail);
      report({ type: "listening" });
    } else if (kind === SEND_ORDER) sessions.get(client)?.offer(splitDatagrams(body));
    else sessions.get(client)?.hangUp();
  });
}

function fail(error: unknown): never {
  const message = messageOf(error);
  report({ type: "failed", portInUse: error instanceof Error && error.name === "AddrInUse", message });
  flushReports();
  Deno.exit(1);
}

// Deno rejects promises of its own when a connection breaks. One client must not end the others.
addEventListener("unhandledrejection", (event) => event.preventDefault());

try {
  const endpoint = new Deno.QuicEndpoint({ hostname: settings.host, port: settings.port });
  setInterval(reportResizes, RESIZE_CHECK_MS);
  await followOrders(endpoint);
  endpoint.close();
  setTimeout(() => Deno.exit(0), GOODBYE_MS);
} catch (error) {
  fail(error);
}
