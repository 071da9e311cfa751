import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { afterAll, onTestFinished } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { appendToBody, moduleScript } from "../../src/cli/dev/html.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";

let browser;
const bundles = {};
afterAll(async () => (await browser)?.close());

/** Closes `server` after the test. */
export function closedAfter(server) {
  onTestFinished(() => server.close());
  return server;
}

export async function newPage({ viewport = { width: 400, height: 300 }, inBrowser } = {}) {
  browser ??= launchBrowser();
  return closedAfter(await (inBrowser ?? (await browser)).newPage({ viewport }));
}

/** Opens a script of `pages/`. `handle` sees each request first, and may change its headers or answer it. */
export async function openClient({ script = "client", handle, ...options } = {}) {
  bundles[script] ??= bundlePage({ entry: { client: `test/e2e/pages/${script}.js` }, sourcemap: false });
  const html = appendToBody(readFileSync("public/default-page.html", "utf8"), moduleScript("/client.js"));
  const files = new Map([...(await bundles[script]).files, ["index.html", html]]);
  const server = closedAfter(await startStaticServer({ files, handle }));
  const page = await newPage(options);
  await page.goto(server.url);
  return page;
}

/** How many of the page's pixels, within `clip`, have a colour that `matches`. */
export async function countPixels(page, matches, clip) {
  const { data } = PNG.sync.read(await page.screenshot({ clip, timeout: 90_000 }));
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (matches(data[at], data[at + 1], data[at + 2])) count++;
  return count;
}
