import { parseCertHash } from "../../shared/cert-hash.ts";
import { DEFAULT_ENTITY_LIMIT, MAX_ENTITY_LIMIT } from "../../shared/channel/limits.ts";
import { checkChoice, checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { createBoard } from "../../shared/net-board.ts";
import type { NetSettings, Transport } from "../../shared/net-contract.ts";
import { DIALECT_NAMES, type DialectChoice } from "../../shared/zone-terms.ts";

export interface ZoneOptions {
  /** The SHA-256 of the zone's self-signed certificate, in hex or base64. A shard list supplies its own. */
  certHash?: string | null;
  /** Where to turn when WebTransport is missing or gets no answer. A shard list supplies its own. */
  websocket?: string;
  /** Which zone of a shard list to join, by name. Default: the first. */
  shard?: string;
  /** Default `auto`. */
  transport?: Transport | "auto";
  /** Default `auto`. */
  dialect?: DialectChoice;
  /** Entities past this many are refused. Default 1,000,000; at most 2,000,000. */
  maxEntities?: number;
  /** How long a silent entity stays; in `packed`, how long entities outlast the connection. Default 2. */
  expirySeconds?: number;
  /** For a zone that asks for one. */
  token?: string | null;
  /** `packed`: only entities within this many metres of the camera are sent. Default: the whole zone. */
  viewRadius?: number;
  /** The 100-byte dialects: false saves 100 bytes an entity, and `inspect` then rounds and has no payload. */
  keepRecords?: boolean;
  /** Starts the net worker: one that calls `serveNet`, or Skein's own where a bundler does not find it. */
  worker?: () => Worker;
}

export function netSettings(url: string | URL, options: ZoneOptions): NetSettings {
  const {
    transport = "auto",
    dialect = "auto",
    maxEntities = DEFAULT_ENTITY_LIMIT,
    expirySeconds = 2,
  } = options;
  return {
    target: targetOf(parseUrl(url), options),
    transport: checkChoice("transport", transport, ["auto", "webtransport", "websocket"]),
    dialect: checkChoice("dialect", dialect, ["auto", ...DIALECT_NAMES]),
    maxEntities: checkInteger("maxEntities", maxEntities, 1, MAX_ENTITY_LIMIT),
    expirySeconds: checkRange("expirySeconds", expirySeconds, 0.1, 86_400),
    keepRecords: options.keepRecords ?? true,
    token: options.token ?? undefined,
    board: createBoard(),
  };
}

function targetOf(url: URL, { certHash, websocket, shard }: ZoneOptions): NetSettings["target"] {
  if (url.protocol.startsWith("ws")) return { name: url.host, websocket: url.href };
  if (/\/shards\/?$/.test(url.pathname)) return { shardsUrl: url.href, shardName: shard };
  // WebTransport is always https, so a plain http address can only mean the list beside it.
  if (url.protocol === "http:") return { shardsUrl: new URL("/shards", url).href, shardName: shard };
  return {
    name: url.host,
    webtransport: url.href,
    certHash: certHash ? parseCertHash(certHash) : undefined,
    websocket: websocket && parseUrl(websocket).href.replace(/^http/, "ws"),
  };
}

function parseUrl(text: string | URL): URL {
  const url = text && URL.canParse(text, location.href) ? new URL(text, location.href) : undefined;
  if (url !== undefined && /^(http|ws)s?:$/.test(url.protocol)) {
    url.hash = "";
    return url;
  }
  throw new SkeinError(
    "bad-argument",
    `"${text}" is not a zone's address.`,
    "Give https://host:port/zone for WebTransport, ws:// or wss:// for WebSocket, or the URL of a /shards list.",
  );
}
