import { parseCertHash } from "../../shared/cert-hash.ts";
import type { Controls, Reading, Seat } from "../../shared/load/contract.ts";
import type { LinkSettings } from "../../shared/net-contract.ts";
import { browserHost } from "../net/browser-host.ts";
import type { NetHost } from "../net/core/host.ts";
import { openQuicLink } from "./quic-link.ts";
import { after } from "./timers.ts";

/** A player with no page: the net worker's own core, on a thread that it shares with many others. */
export interface Bot extends Controls {
  read(): Reading;
  close(): void;
}

export const now = () => performance.now();

/** The net worker's host. `afterDatagram` runs each time that the core has read one. */
export function botHost(afterDatagram: (bytes: number) => void): NetHost {
  const host = browserHost({
    now,
    after,
    isRerun: false,
    arrival: (_, handler) => handler,
    port: (_, port) => port!,
  });
  return {
    ...host,
    dial(transport, address, token) {
      const link =
        transport === "websocket" ? host.dial(transport, address, token) : openQuicLink(address, token);
      return {
        ...link,
        listen: (onDatagram) =>
          link.listen((bytes) => {
            const { length } = bytes;
            onDatagram(bytes);
            afterDatagram(length);
          }),
      };
    },
  };
}

/** The command has checked the URL, and turned a bare `http://` one into that of its list. */
export function linkOf(
  server: LinkSettings["server"],
  { url, certHash, token, transport }: Seat,
): LinkSettings {
  const { protocol, pathname, host: name } = new URL(url);
  const link = { server, transport, token };
  if (protocol.startsWith("ws")) return { ...link, target: { name, websocket: url } };
  if (/\/shards\/?$/.test(pathname)) return { ...link, target: { shardsUrl: url, shardName: undefined } };
  return {
    ...link,
    target: { name, webtransport: url, certHash: certHash ? parseCertHash(certHash) : undefined },
  };
}
