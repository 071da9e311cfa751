// The browser's two transports, behind the core's `Link`.

import { clauseOf } from "../../shared/errors.ts";
import type { Link } from "./core/host.ts";

/** Chromium keeps a single incoming datagram by default, and a zone's tick is a burst of hundreds. */
const BUFFERED_DATAGRAMS = 4096;
/** Reports and heartbeats are stale by the time that this much has drained. */
const MAX_UNSENT_BYTES = 65_536;

/** Names that differ between browsers and their versions. */
interface Datagrams {
  readonly readable: ReadableStream<Uint8Array>;
  readonly writable?: WritableStream<Uint8Array>;
  createWritable?(): WritableStream<Uint8Array>;
  incomingMaxBufferedDatagrams?: number;
  incomingHighWaterMark?: number;
}

export function openWebTransport(url: string, certHash: Uint8Array<ArrayBuffer> | undefined): Link {
  const session = new WebTransport(url, {
    serverCertificateHashes: certHash && [{ algorithm: "sha-256", value: certHash }],
  });
  const datagrams: Datagrams = session.datagrams;
  if ("incomingMaxBufferedDatagrams" in datagrams)
    datagrams.incomingMaxBufferedDatagrams = BUFFERED_DATAGRAMS;
  else datagrams.incomingHighWaterMark = BUFFERED_DATAGRAMS;
  let outgoing: WritableStreamDefaultWriter<Uint8Array> | undefined;
  /** The stream queues without limit, and nothing expires while it waits there. */
  let unsentBytes = 0;

  return {
    transport: "webtransport",
    url,
    ready: session.ready,
    closed: session.closed.then(
      ({ reason }) => reason?.slice(0, 200) || "the server closed it",
      (error) => clauseOf(error),
    ),
    async listen(onDatagram) {
      const reader = datagrams.readable.getReader();
      for (;;) {
        let bytes: Uint8Array | undefined;
        try {
          bytes = (await reader.read()).value;
        } catch {
          // `closed` tells why.
        }
        if (bytes === undefined) return;
        onDatagram(bytes);
      }
    },
    async send(bytes) {
      if (unsentBytes >= MAX_UNSENT_BYTES) return;
      const { length } = bytes;
      unsentBytes += length;
      try {
        outgoing ??= (datagrams.createWritable?.() ?? datagrams.writable)?.getWriter();
        await outgoing?.write(bytes);
      } catch {
        // The session has just ended, and `closed` is about to say so.
      }
      unsentBytes -= length;
    },
    close() {
      try {
        session.close();
      } catch {
        // Some browsers throw when it has ended already.
      }
    },
  };
}

export function openWebSocket(url: string): Link {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  return {
    transport: "websocket",
    url,
    ready: new Promise((resolve, reject) => {
      socket.onopen = () => resolve();
      socket.onerror = () => reject(new Error("The WebSocket handshake failed."));
    }),
    closed: new Promise((resolve) => {
      socket.onclose = ({ reason, wasClean }) =>
        resolve(reason || (wasClean ? "the server closed it" : "it was cut"));
    }),
    listen(onDatagram) {
      socket.onmessage = ({ data }) => {
        if (data instanceof ArrayBuffer) onDatagram(new Uint8Array(data));
      };
    },
    send(bytes) {
      const isReady = socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES;
      if (isReady) socket.send(bytes as Uint8Array<ArrayBuffer>);
    },
    close: () => socket.close(),
  };
}
