import { parseCertHash } from "../../shared/cert-hash.ts";
import { checkChoice, SkeinError } from "../../shared/errors.ts";
import type { LinkSettings, Transport } from "../../shared/net-contract.ts";

/** How to reach a zone or a relay. */
export interface LinkOptions {
  /** The SHA-256 of the server's self-signed certificate, in hex or base64. A shard list supplies its own. */
  certHash?: string | null;
  /** Where to turn when WebTransport is missing or gets no answer. A shard list supplies its own. */
  websocket?: string;
  /** Which server of a shard list to join, by name. Default: the first. */
  shard?: string;
  /** Default `auto`. */
  transport?: Transport | "auto";
  /** For a server that asks for one. */
  token?: string | null;
}

type Server = LinkSettings["server"];

export function linkSettings(server: Server, url: string | URL, options: LinkOptions): LinkSettings {
  return {
    server,
    target: targetOf(server, parseUrl(server, url), options),
    transport: checkChoice("transport", options.transport ?? "auto", ["auto", "webtransport", "websocket"]),
    token: options.token ?? undefined,
  };
}

function targetOf(
  server: Server,
  url: URL,
  { certHash, websocket, shard }: LinkOptions,
): LinkSettings["target"] {
  if (url.protocol.startsWith("ws")) return { name: url.host, websocket: url.href };
  if (/\/shards\/?$/.test(url.pathname)) return { shardsUrl: url.href, shardName: shard };
  // WebTransport is always https, so a plain http address can only mean the list beside it.
  if (url.protocol === "http:") return { shardsUrl: new URL("/shards", url).href, shardName: shard };
  return {
    name: url.host,
    webtransport: url.href,
    certHash: certHash ? parseCertHash(certHash) : undefined,
    websocket: websocket && parseUrl(server, websocket).href.replace(/^http/, "ws"),
  };
}

function parseUrl(server: Server, text: string | URL): URL {
  const url = text && URL.canParse(text, location.href) ? new URL(text, location.href) : undefined;
  if (url !== undefined && /^(http|ws)s?:$/.test(url.protocol)) {
    url.hash = "";
    return url;
  }
  throw new SkeinError(
    "bad-argument",
    `"${text}" is not a ${server}'s address.`,
    `Give https://host:port/${server} for WebTransport, ws:// or wss:// for WebSocket, or the URL of a /shards list.`,
  );
}
