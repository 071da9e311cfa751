// The repository's examples, for `npm start`. The published package has neither them nor their pictures.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { hostnameOf, pathOf } from "../../server/http/messages.ts";
import { packageFile } from "../../server/package-files.ts";
import { type Entry, exampleNames, findEntry } from "./entry.ts";

export const GALLERY_PATH = "/gallery/";

/** Lists the examples. Each is built, and its own server started, when its link is first followed. */
export class Gallery {
  private readonly folder = realpathSync(packageFile("examples"));
  private readonly link = readFileSync(join(this.folder, "shared/gallery-link.html"), "utf8");

  /** `serve` gives the address of an entry's page, and starts one server for it however often it is asked. */
  constructor(private readonly serve: (entry: Entry) => Promise<string>) {}

  /** The way back, for an example's page. Any other page is left as it is. */
  linkFor({ folder }: Entry): string {
    return dirname(folder) === this.folder ? this.link : "";
  }

  /** Returns false for a request that is not the gallery's. */
  async answer(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const path = pathOf(request);
    const name = exampleNames().find((name) =>
      [name, `${name}.jpg`].includes(path.slice(GALLERY_PATH.length)),
    );
    const send = async (type: string, file: string) =>
      response.setHeader("Content-Type", type).end(await readFile(packageFile(file)));

    if (path === GALLERY_PATH) await send("text/html; charset=utf-8", "examples/index.html");
    else if (name === undefined || !path.startsWith(GALLERY_PATH)) return false;
    else if (path.endsWith(".jpg")) await send("image/jpeg", `docs/images/${name}.jpg`);
    else response.writeHead(302, { Location: await this.open(name, hostnameOf(request)!) }).end();
    return true;
  }

  private async open(name: string, hostname: string): Promise<string> {
    const entry = findEntry(join(this.folder, name));
    const url = Object.assign(new URL(await this.serve(entry)), { hostname });
    // A server of the example's own says, as a query, how the page finds it.
    const server = join(entry.folder, "server.mjs");
    if (existsSync(server)) url.search = (await import(pathToFileURL(server).href)).query;
    return url.href;
  }
}
