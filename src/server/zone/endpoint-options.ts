import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { LOOPBACK } from "../http/listen.ts";
import type { CertificatePaths } from "./certificate-files.ts";
import type { Authenticate } from "./gatekeeper.ts";
import { type LinkConditions, settleConditions } from "./link-simulator.ts";

/** What a zone and a relay have in common. */
export interface EndpointOptions {
  /** For both TCP and UDP; 0 picks a free one. Default 17500 for a zone, and 17600 for a relay. */
  port?: number;
  /** Default `127.0.0.1`. */
  host?: string;
  /** What `/shards` calls it. */
  name?: string;
  /** False serves WebSocket only. */
  webtransport?: boolean;
  /** Over both transports together. Default 256. */
  maxClients?: number;
  /** Clients must give this to be let in. */
  token?: string;
  /** In place of `token`: lets in each client whose own token this accepts, within 5 s. */
  authenticate?: Authenticate;
  /** One from an authority, for WebTransport and for TLS on the TCP port. Renewed files are picked up in a second. */
  certificate?: CertificatePaths;
  /** `host` or `host:port`, as `/shards` tells clients to reach this server. Default: the name by which they asked. */
  publicAddress?: string;
  /** Where a proxy offers the WebSocket, for `/shards` to state: a URL, or a path beside the list. */
  publicWebsocket?: string;
  /** The `/shards` URLs of other servers. This one lists them after itself, for as long as they answer. */
  alsoList?: readonly string[];
  /** Answers `/metrics` only to programs on this machine. */
  privateMetrics?: boolean;
  /** For development: refuses other sites' pages and host names, over HTTP and WebSocket. */
  localPagesOnly?: boolean;
  /** Puts every client behind a simulated link. */
  link?: LinkConditions;
  /** The same seed gives the same simulated link, and a zone the same swarm. Default 1. */
  seed?: number;
  /** How long a client may stay unresponsive. Default 30 for a zone, and 5 for a relay. */
  evictAfterSeconds?: number;
  /** The life of a self-signed certificate, which is renewed after three quarters. Default and maximum: 13 days. */
  certificateSeconds?: number;
  /** Hears of trouble that the server survives. Default: print it to standard error. */
  onWarning?: (warning: SkeinError) => void;
}

export const MAX_SEED = 2 ** 32 - 1;
export const MAX_CLIENTS = 50_000;
/** Browsers accept a certificate by its hash only when it is valid for under 14 days. */
const MAX_CERTIFICATE_SECONDS = 13 * 24 * 3600;

export function settleEndpoint({
  port,
  host = LOOPBACK,
  name,
  webtransport = true,
  maxClients = 256,
  token,
  authenticate,
  certificate,
  publicAddress,
  publicWebsocket,
  alsoList = [],
  privateMetrics = false,
  localPagesOnly = false,
  link,
  seed = 1,
  evictAfterSeconds = 30,
  certificateSeconds = MAX_CERTIFICATE_SECONDS,
  onWarning = (warning) => console.warn(warning.message),
}: EndpointOptions & { port: number; name: string }) {
  if (token !== undefined && !isText(token))
    refuse("The token is empty, or is not text.", "Give some, or leave it out.");
  if (authenticate !== undefined && (typeof authenticate !== "function" || token !== undefined))
    refuse("`authenticate` is not a function, or comes with a `token`.", "Give a function, and no `token`.");
  if (certificate !== undefined && !(isText(certificate?.certFile) && isText(certificate.keyFile)))
    refuse("A certificate needs both its files.", "Give `certFile` and `keyFile`, or --cert and --key.");
  if (
    publicWebsocket !== undefined &&
    !(/^wss?:\/\/|^\//.test(publicWebsocket) && URL.canParse(publicWebsocket, "ws://list"))
  )
    refuse(
      `"${publicWebsocket}" is not a WebSocket's address.`,
      "Give a wss:// URL, or a path such as /zone.",
    );
  return {
    ...{ port, host, name, webtransport, token, onWarning },
    ...{ authenticate, certificate, publicWebsocket, privateMetrics, localPagesOnly },
    publicAddress: publicAddress === undefined ? undefined : parseAddress(publicAddress),
    alsoList: [alsoList].flat().map(checkListUrl),
    maxClients: checkInteger("maxClients", maxClients, 1, MAX_CLIENTS),
    link: link && settleConditions(link),
    seed: checkInteger("The seed", seed, 0, MAX_SEED),
    evictAfterSeconds: checkRange("evictAfterSeconds", evictAfterSeconds, 1, 3600),
    certificateSeconds: checkRange("certificateSeconds", certificateSeconds, 2, MAX_CERTIFICATE_SECONDS),
  };
}

function parseAddress(text: string): { hostname: string; port: number | undefined } {
  const [, host = "", port] = /^([\w.-]+|\[[\da-f:.]+\])(?::([1-9]\d*))?$/i.exec(text) ?? [];
  const hostname = URL.parse(`https://${host}:${port ?? ""}`)?.hostname;
  if (!hostname)
    refuse(`"${text}" is not a public address.`, "Give one like eu.example.com or eu.example.com:443.");
  return { hostname, port: port === undefined ? undefined : Number(port) };
}

function checkListUrl(url: string): string {
  if (/^https?:$/.test(URL.parse(url)?.protocol ?? "")) return url;
  refuse(`"${url}" is not the URL of a list.`, "Give one like https://us.example.com:17500/shards.");
}

const isText = (value: unknown) => typeof value === "string" && value !== "";

function refuse(problem: string, fix: string): never {
  throw new SkeinError("bad-argument", problem, fix);
}
