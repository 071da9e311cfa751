import { SkeinError } from "../../../shared/errors.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import type { Shard } from "../../../shared/zone-terms.ts";
import { findEntry } from "../../dev/entry.ts";
import { fetchText } from "../../fetch-text.ts";
import type { LoadRequest, Plan } from "../plan.ts";
import { startOwnTarget } from "./own-target.ts";

/** What a run is aimed at. */
export interface Target {
  kind: "zone" | "relay" | "page";
  /** For people. It holds no token. */
  name: string;
  /** What tabs open, where that is a user's own page. */
  pageUrl: string | undefined;
  /** What bots join, and the tabs of Skein's load page. */
  serverUrl: string;
  /** Where servers of Skein's own would have their metrics. */
  metricsUrls: string[];
  close(): Promise<void>;
}

const LOOK_MS = 3000;
const SHARDS = /\/shards\/?$/;

/** Starts the target if it is not given by a URL, and finds out what it is. */
export async function openTarget(request: LoadRequest, plan: Plan): Promise<Target> {
  const { target: given, server } = request;
  if (given?.includes("://")) {
    const { origin, pathname } = new URL(given);
    return { ...(await identify(given, request, plan)), name: origin + pathname, close: async () => {} };
  }

  const entry = given === undefined ? undefined : findEntry(given);
  const own = await startOwnTarget({ server, entry, isRelay: plan.game !== undefined });
  const name =
    given ??
    (plan.game ? "a relay of its own" : `a zone of ${server.entities!.toLocaleString("en")} entities`);
  return { ...(await identify(own.url, request, plan)), name, close: own.close };
}

/** WebTransport is always https, so a plain http address can only mean the list beside it. */
export function serverAddress(url: string): string {
  const { protocol, pathname } = new URL(url);
  return protocol === "http:" && !SHARDS.test(pathname) ? new URL("/shards", url).href : url;
}

async function identify(
  url: string,
  request: LoadRequest,
  { game }: Plan,
): Promise<Omit<Target, "name" | "close">> {
  const isPage = request.certHash === undefined && (await servesHtml(url));
  // Beside a page, the lists are where `skein dev` has them.
  const lists = isPage
    ? ["/shards", "/relay/shards"].map((path) => new URL(path, url).href)
    : [serverAddress(url)];
  const servers = (await Promise.all(lists.map(locate))).filter((server) => server !== undefined);
  if (!isPage && !game && servers[0]?.pathname === "/relay") {
    throw new SkeinError(
      "bad-argument",
      `${url} is a relay, whose players must all run one game.`,
      "Name the game's simulation module with --module.",
    );
  }
  const found = servers.map(
    ({ host, protocol }) => `${protocol === "wss:" ? "https" : "http"}://${host}/metrics`,
  );
  return {
    kind: isPage ? "page" : game ? "relay" : "zone",
    pageUrl: isPage ? url : undefined,
    serverUrl: lists.at(game ? -1 : 0)!,
    metricsUrls: request.metrics === undefined ? found : [request.metrics],
  };
}

async function servesHtml(url: string): Promise<boolean> {
  if (url.startsWith("ws") || SHARDS.test(new URL(url).pathname)) return false;
  const response = await fetch(url, { signal: AbortSignal.timeout(LOOK_MS) }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok === true && response.headers.get("content-type")?.includes("html") === true;
}

/** The server's own address, through its list if need be. If that fails, the players will say why. */
async function locate(url: string): Promise<URL | undefined> {
  if (!SHARDS.test(new URL(url).pathname)) return new URL(url);
  try {
    const { text } = await fetchText(url, LOOK_MS);
    const list = parseJson(text) as Shard[] | { data: { shards: Shard[] } };
    const [shard] = Array.isArray(list) ? list : list.data.shards;
    return new URL(shard!.websocket ?? `https://${shard!.address}:${shard!.port}${shard!.path ?? ""}`, url);
  } catch {
    return undefined;
  }
}
