import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { afterAll } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { appendToBody, moduleScript } from "../../src/cli/dev/html.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import { afterTest, startSkein } from "../node/support/processes.ts";

let browser;
const bundles = {};
const endings = [async () => (await browser)?.close()];
afterAll(() => Promise.all(endings.map((end) => end())));

/** Closes `server` after the test. */
export function closedAfter(server) {
  afterTest(() => server.close());
  return server;
}

function closedAfterFile(server) {
  endings.push(() => server.close());
  return server;
}

/** One `skein dev` for all the tests of a file. Returns a function that gives its address. */
export function sharedDev(...args) {
  const command = ["dev", ...args, "--no-open", "--port", "0", "--json"];
  let ready;
  return async () => {
    ready ??= startSkein(command, { atEnd: (end) => endings.push(end) }).ready();
    return (await ready).url;
  };
}

/** A page that `isShared` lasts for all the tests of a file. Other options go to Playwright. */
export async function newPage({
  viewport = { width: 400, height: 300 },
  inBrowser,
  isShared,
  ...options
} = {}) {
  if (inBrowser === undefined) browser ??= launchBrowser();
  const page = await (inBrowser ?? (await browser)).newPage({ viewport, ...options });
  return isShared ? page : closedAfter(page);
}

/**
 * Drawing in software takes every core, so the example's frames draw nothing, except one for each `drawOnce(read)`,
 * which gives what `read` finds right after that frame.
 */
export function drawOnRequest(page) {
  return page.addInitScript(() =>
    Object.defineProperty(globalThis, "runtime", {
      configurable: true,
      set(runtime) {
        const { render } = runtime;
        const requests = [];
        globalThis.drawOnce = (read) => new Promise((resolve) => requests.push(() => resolve(read?.())));
        runtime.render = () => {
          if (requests.length === 0) return runtime.camera.updateMatrixWorld();
          render();
          requests.shift()();
        };
        Object.defineProperty(globalThis, "runtime", { value: runtime });
      },
    }),
  );
}

/** A list that gathers the page's uncaught errors, and those on its console. */
export function complaintsOf(page) {
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  return complaints;
}

/**
 * Opens a script of `pages/`. `handle` sees each request first, and may change its headers or answer it. `prepare`
 * runs in the page before the script.
 */
export async function openClient({ script = "client", handle, prepare, hash = "", ...options } = {}) {
  bundles[script] ??= bundlePage({ entry: { client: `test/e2e/pages/${script}.js` }, sourcemap: false });
  const html = appendToBody(readFileSync("public/default-page.html", "utf8"), moduleScript("/client.js"));
  const files = new Map([...(await bundles[script]).files, ["index.html", html]]);
  const server = await startStaticServer({ files, handle });
  (options.isShared ? closedAfterFile : closedAfter)(server);
  const page = await newPage(options);
  if (prepare) await page.addInitScript(prepare);
  await page.goto(`${server.url}${hash && "#"}${hash}`);
  return page;
}

/** How many of the page's pixels, within `clip`, have a colour that `matches`. */
export async function countPixels(page, matches, clip) {
  await page.evaluate(() => globalThis.drawOnce?.());
  const { data } = PNG.sync.read(await page.screenshot({ clip, timeout: 90_000 }));
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (matches(data[at], data[at + 1], data[at + 2])) count++;
  return count;
}
