// The starter in a real browser: under `skein dev`, and built, under a sub-path of a host that sets no headers.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import send from "send";
import { importSource } from "../import-source.mjs";
import { skein, step, whileRunning } from "./programs.mjs";

const SUB_PATH = "/games/one/";

export async function checkPages(game, screenshot) {
  const { launchBrowser } = await importSource("src/cli/browser/launch.ts");
  const browser = await launchBrowser();
  const host = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    if (!pathname.startsWith(SUB_PATH)) return response.writeHead(404).end();
    send(request, `/${pathname.slice(SUB_PATH.length)}`, { root: join(game, "dist") }).pipe(response);
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  const site = `http://127.0.0.1:${host.address().port}${SUB_PATH}`;

  async function expectText(url, text, { picture, ...options } = {}) {
    const page = await browser.newPage({ viewport: { width: 640, height: 400 }, ...options });
    await page.goto(url, { waitUntil: "commit" });
    await page.getByText(text).waitFor({ timeout: 120_000 });
    if (picture) await page.screenshot({ path: picture, timeout: 120_000 });
    await page.close();
  }

  try {
    await step("dev", () =>
      whileRunning(game, "dev --no-open --entities 600", ({ url, zone }) => {
        assert.match(zone.url, /^https:/, "the zone serves no WebTransport");
        return expectText(url, "600 entities, live", { picture: screenshot });
      }),
    );
    await step("build, isolated by its service worker", async () => {
      await skein(game, "build");
      await whileRunning(game, "zone --entities 9", ({ shardsUrl }) =>
        expectText(`${site}?zone=${shardsUrl}`, "9 entities, live"),
      );
    });
    await step("build, where nothing can isolate it", async () => {
      await expectText(site, /Cross-Origin-Embedder-Policy/, { serviceWorkers: "block" });
      await skein(game, "build --no-service-worker");
      await expectText(site, /Cross-Origin-Embedder-Policy/);
    });
  } finally {
    host.close();
    await browser.close();
  }
}
