import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { type WebSocket, WebSocketServer } from "ws";
import { isSameOrigin, refusalOfStranger } from "../../server/http/callers.ts";
import { onFirstFreePort } from "../../server/http/listen.ts";
import { pathOf, refuseUpgrade } from "../../server/http/messages.ts";
import { type StaticServer, startStaticServer } from "../../server/http/static-server.ts";
import { packageFile } from "../../server/package-files.ts";
import type { Relay } from "../../server/relay/relay.ts";
import { serveShards } from "../../server/zone/shards.ts";
import type { ZoneServer } from "../../server/zone/zone.ts";
import type { Entry } from "./entry.ts";
import type { Gallery } from "./gallery.ts";
import { appendToBody, moduleScript } from "./html.ts";
import type { LivePage } from "./live-page.ts";
import { serveZoneRoutes } from "./zone-routes.ts";

export interface DevServerOptions {
  entry: Entry;
  page: LivePage;
  zone: ZoneServer;
  relay: Relay;
  /** The first that is free is used. */
  ports: number[];
  host: string;
  gallery?: Gallery;
}

const RELOAD_SCRIPT = "__skein/live-reload.js";
const RELAY_SHARDS_PATH = "/relay/shards";
const BUILDS_PATH = "/__skein/builds";

/** Serves a live page, the other files of its folder, and the ways to its zone and its relay. */
export async function startDevServer({
  entry,
  page,
  zone,
  relay,
  ports,
  host,
  gallery,
}: DevServerOptions): Promise<StaticServer> {
  const reloadScript = await readFile(packageFile("public/live-reload.js"));

  function get(path: string): string | Uint8Array | undefined {
    if (path === "index.html" || (entry.kind === "html" && path === basename(entry.file))) {
      const reload = moduleScript(`/${RELOAD_SCRIPT}?version=${page.version}`);
      return appendToBody(page.built.html, (gallery?.linkFor(entry) ?? "") + reload);
    }
    return path === RELOAD_SCRIPT ? reloadScript : page.built.files.get(path);
  }

  const server = await onFirstFreePort(ports, (port) =>
    startStaticServer({
      port,
      host,
      files: { get },
      folder: entry.folder,
      handle: async (request, response) =>
        (await gallery?.answer(request, response)) ||
        serveShards(request, response, relay.shard, [RELAY_SHARDS_PATH]) ||
        serveZoneRoutes(request, response, zone),
      onFile: (path) => page.watch(path),
    }),
  );
  const stopAnnouncing = announceBuilds(server, page, host);
  return {
    ...server,
    close() {
      stopAnnouncing();
      return server.close();
    },
  };
}

/** Over WebSocket, because event streams would use up the six connections that a browser gives a server. */
function announceBuilds({ http }: StaticServer, page: LivePage, host: string): () => void {
  const tabs = new WebSocketServer({ noServer: true, maxPayload: 1024 });
  const tell = (tab: WebSocket) => tab.send(JSON.stringify({ version: page.version, error: page.error }));

  page.on("change", () => tabs.clients.forEach(tell));
  http.on("upgrade", (request, socket, head) => {
    if (pathOf(request) !== BUILDS_PATH) {
      refuseUpgrade(socket, 404, "The zone has a port of its own; /shards names it.");
    } else if (refusalOfStranger(request, host) || !isSameOrigin(request)) {
      refuseUpgrade(socket, 403, "Only this server's own pages may follow its builds.");
    } else {
      tabs.handleUpgrade(request, socket, head, (tab) => tell(tab.on("error", () => tab.terminate())));
    }
  });

  return () => {
    tabs.close();
    for (const tab of tabs.clients) tab.terminate();
  };
}
