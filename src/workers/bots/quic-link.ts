// A bot's WebTransport. Deno's own client hides its QUIC connection, so the session is asked for here.

import { messageOf } from "../../shared/errors.ts";
import type { ZoneAddress } from "../../shared/net-contract.ts";
import { type DatagramConnection, QuicDatagrams } from "../../shared/quic-datagrams.ts";
import type { Link } from "../net/core/host.ts";
import { CONTROL_STREAM, connectRequest, isAccepted } from "./http3.ts";

interface QuicConnection extends DatagramConnection {
  readonly closed: Promise<{ reason: string }>;
  createUnidirectionalStream(): Promise<WritableStream<Uint8Array>>;
  createBidirectionalStream(): Promise<ReadableWritablePair<Uint8Array, Uint8Array>>;
  close(): void;
}

declare const Deno: {
  connectQuic(options: object): Promise<QuicConnection>;
};

const KEEP_ALIVE_MS = 4000;
const IDLE_MS = 30_000;

export function openQuicLink({ webtransport, certHash }: ZoneAddress, token: string | undefined): Link {
  const url = new URL(webtransport!);
  if (token !== undefined) url.searchParams.set("token", token);
  let datagrams: QuicDatagrams;
  /** HTTP/3 ends with either of its streams, so they must not be collected. */
  const streams: unknown[] = [];
  const connected = Deno.connectQuic({
    hostname: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port) || 443,
    alpnProtocols: ["h3"],
    keepAliveInterval: KEEP_ALIVE_MS,
    maxIdleTimeout: IDLE_MS,
    serverCertificateHashes: certHash && [{ algorithm: "sha-256", value: certHash }],
  });
  const close = () => void connected.then((connection) => connection.close()).catch(() => {});

  async function openSession(connection: QuicConnection): Promise<void> {
    datagrams = new QuicDatagrams(connection);
    const control = await connection.createUnidirectionalStream();
    const request = await connection.createBidirectionalStream();
    streams.push(control, request);
    await control.getWriter().write(CONTROL_STREAM);
    await request.writable.getWriter().write(connectRequest(url));
    if (await isAccepted(request.readable)) return;
    close();
    throw new Error("the server refused the session");
  }

  return {
    transport: "webtransport",
    url: webtransport!,
    ready: connected.then(openSession),
    closed: connected
      .then((connection) => connection.closed)
      .then(({ reason }) => reason || "the server closed it", messageOf),
    listen: (onDatagram) => void datagrams.listen(onDatagram),
    send: (bytes) => void datagrams.send(bytes),
    close,
  };
}
