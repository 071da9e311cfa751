import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { replaceModuleScripts } from "../../src/cli/dev/html.ts";
import { eventually, REPOSITORY, startSkein, temporaryFolder } from "./support/processes.ts";
import { connectWebSocket } from "./support/zone-clients.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser({ gpu: "software" });
}, 60_000);
afterAll(() => browser.close(), 60_000);

async function startDev(files, ...args) {
  const folder = temporaryFolder(files);
  const flags = [
    "--dialect",
    "adr",
    "--port",
    "0",
    "--no-open",
    "--no-webtransport",
    "--entities",
    "5",
    "--json",
  ];
  const skein = startSkein(["dev", ...flags, ...args], { cwd: folder });
  const save = (name, contents) => writeFileSync(join(folder, name), contents);
  return { ...skein, ...(await skein.ready()), folder, save };
}

async function openTab(url) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(url);
  const expectTitle = (title) => eventually(async () => expect(await page.title()).toBe(title));
  return { page, expectTitle };
}

test("reloads when a script, a worker, a style sheet or the page changes", async () => {
  const html = (name) =>
    `<link rel="stylesheet" href="main.css"><body id="${name}"><script type="module" src="./main.ts"></script>`;
  const dev = await startDev({
    "index.html": html("one"),
    "main.css": "body { order: 1 }",
    "word.ts": 'export const word: string = "a";',
    "echo/entry.ts": "postMessage('x' + crossOriginIsolated);",
    "main.ts": `import { word } from "./word.ts";
      new Worker(new URL("./echo/entry.ts", import.meta.url), { type: "module" }).onmessage = ({ data }) => {
        document.title = [word, data, getComputedStyle(document.body).order, document.body.id].join(" ");
      };`,
  });
  const { expectTitle } = await openTab(dev.url);
  await expectTitle("a xtrue 1 one");
  dev.save("word.ts", 'export const word = "b";');
  await expectTitle("b xtrue 1 one");
  dev.save("echo/entry.ts", "postMessage('y');");
  await expectTitle("b y 1 one");
  dev.save("main.css", "body { order: 22 }");
  await expectTitle("b y 22 one");
  dev.save("index.html", html("three"));
  await expectTitle("b y 22 three");

  dev.child.kill("SIGINT");
  expect(await dev.exited).toBe(0);
});

test("gives a script a canvas, shows build errors as text, and recovers", async () => {
  const dev = await startDev({ "game.ts": 'import "./later/<b>.ts";' }, "game.ts");
  const { page, expectTitle } = await openTab(dev.url);
  const alert = page.getByRole("alert");
  expect(await alert.textContent()).toContain('Could not resolve "./later/<b>.ts"');

  mkdirSync(join(dev.folder, "later"));
  dev.save(
    "later/<b>.ts",
    "document.title = String(document.querySelector('canvas').clientWidth === innerWidth);",
  );
  await expectTitle("true");
  expect(await alert.count()).toBe(0);

  dev.save("game.ts", "\nconst = 1;");
  expect(await alert.textContent()).toContain("game.ts:2:6");
  dev.save("game.ts", "document.title = 'mended';");
  await expectTitle("mended");
  expect(dev.output.stderr).toContain("game.ts:2:6");
});

test("takes the installed package, workers included", async () => {
  const dev = await startDev({ "main.js": 'import * as net from "skein3d/net"; console.log(net);' });
  mkdirSync(join(dev.folder, "node_modules"));
  symlinkSync(REPOSITORY, join(dev.folder, "node_modules/skein3d"));
  await eventually(async () => expect((await fetch(`${dev.url}net.worker.js`)).status).toBe(200));
});

test("lists its zone, and lets only its own pages resize it", async () => {
  const { url } = await startDev({ "main.ts": "" });
  const { data } = await (await fetch(`${url}shards`)).json();
  const client = await connectWebSocket(data.shards[0].websocket);
  const post = async (body, origin = new URL(url).origin) =>
    (await fetch(`${url}zone/entities`, { method: "POST", body, headers: { origin } })).status;

  expect(await post('{"count": 90}', "http://example.test")).toBe(403);
  for (const body of ["{", "null", '{"count": "90"}', '{"count": 2e6}'])
    expect(await post(body), body).toBe(400);
  expect(await post(" ".repeat(2000))).toBe(413);
  expect(await post('{"count": 40}')).toBe(200);
  await eventually(() => expect(client.entities.size).toBe(40));
});

test("only local module scripts are bundled", () => {
  const kept = `<!-- <script type="module" src="old.ts"></script> --><script src="classic.js"></script>
    <script type="module" src="//example.test/a.js"></script><script type="module">let src = "b";</script>`;
  const html = `${kept}<SCRIPT src='my%20game.ts?v=2' defer type=module></SCRIPT>`;
  expect(replaceModuleScripts(html, (path) => `[${path}]`)).toBe(`${kept}[my game.ts]`);
});
