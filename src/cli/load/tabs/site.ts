import { readFile } from "node:fs/promises";
import { contentType } from "mime-types";
import { ISOLATION_HEADERS } from "../../../server/http/static-server.ts";
import { packageFile } from "../../../server/package-files.ts";
import { SIMULATION_WORKER } from "../../../shared/load/contract.ts";
import { bundlePage } from "../../bundler/bundle.ts";
import { readDefaultPage } from "../../dev/build-page.ts";
import { appendToBody, moduleScript } from "../../dev/html.ts";
import { Scratch } from "../../scratch.ts";
import { type Game, gamePreamble } from "../game.ts";
import type { Session } from "./devtools.ts";

/** Nothing listens there. Under `localhost` it is a secure origin, as shared memory needs. */
export const SITE_URL = "http://skein-load.localhost/";

/** Skein's load page, in base64 by path. It reaches each browser through the protocol, and so on any machine. */
export type Site = Map<string, string>;

export async function buildSite(game: Game | undefined): Promise<Site> {
  const entry: Record<string, string> = { page: packageFile("dist/load-page.js") };
  if (game) {
    const worker = `${gamePreamble(game)} physics.serveSimulation(module);`;
    entry[SIMULATION_WORKER.replace(/\.js$/, "")] = new Scratch().write("worker.js", worker);
  }
  const { files } = await bundlePage({ entry, sourcemap: false, minify: true });
  files.set("index.html", Buffer.from(appendToBody(await readDefaultPage(), moduleScript("/page.js"))));
  return new Map(Array.from(files, ([path, bytes]) => [path, Buffer.from(bytes).toString("base64")]));
}

export function readProbe(): Promise<string> {
  return readFile(packageFile("dist/load-probe.js"), "utf8");
}

/** Only requests for the site are held; all others, and every socket, go their usual way. */
export async function serveSite(site: Site, tab: Session): Promise<void> {
  tab.on("Fetch.requestPaused", ({ requestId, request }) => {
    const path = new URL(request.url).pathname.slice(1) || "index.html";
    const headers = { ...ISOLATION_HEADERS, "Content-Type": contentType(path) || "text/plain" };
    const responseHeaders = Object.entries(headers).map(([name, value]) => ({ name, value }));
    const body = site.get(path);
    // It fails only if the tab has closed.
    tab
      .send("Fetch.fulfillRequest", { requestId, responseCode: body ? 200 : 404, responseHeaders, body })
      .catch(() => {});
  });
  await tab.send("Fetch.enable", { patterns: [{ urlPattern: `${SITE_URL}*` }] });
}
