// The package as `npm pack` would ship it, in a folder outside the checkout, under each bundler.

import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as esbuild from "esbuild";
import send from "send";
import * as vite from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkSourceMaps } from "../../scripts/install-check/package.mjs";
import { closeServer, listen } from "../../src/server/http/listen.ts";
import { ISOLATION_HEADERS } from "../../src/server/http/static-server.ts";
import { startZone } from "../../src/server/index.ts";
import { eventually, startProgram } from "../node/support/processes.ts";
import { GUARD, GUARD_PLAN } from "../support/domains.js";
import { banner } from "../support/models/gltf.js";
import { bakeYard } from "../support/yard.js";
import { closedAfter, newPage } from "./support.js";

const SUB_PATH = "/games/one/";
const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "skein-")));
const game = join(root, "game");
let zone;

/** Copies the folders that `files` names. npm itself would take ten seconds; scripts/check-install.mjs uses it. */
function install() {
  const { files, dependencies, peerDependencies } = JSON.parse(fs.readFileSync("package.json"));
  const shipped = files
    .filter((pattern) => !pattern.startsWith("!"))
    .map((pattern) => pattern.split("/*")[0]);
  for (const path of ["package.json", ...shipped])
    fs.cpSync(path, join(root, "node_modules/skein3d", path), { recursive: true });
  for (const name of Object.keys({ ...dependencies, ...peerDependencies })) {
    const link = join(root, "node_modules", name);
    fs.mkdirSync(dirname(link), { recursive: true });
    fs.symlinkSync(fs.realpathSync(join("node_modules", name)), link);
  }
}

const skein = (...args) =>
  startProgram(process.execPath, ["node_modules/skein3d/dist/cli.js", ...args], { cwd: root });

beforeAll(async () => {
  install();
  fs.cpSync("test/e2e/pages/installed.js", join(game, "main.js"));
  const files = {
    "../package.json": JSON.stringify({ type: "module", dependencies: { skein3d: "*" } }),
    "index.html": '<canvas></canvas><script type="module" src="./main.js"></script>',
    "yard.nav": await bakeYard(),
    "guard.jsonld": JSON.stringify(GUARD),
    "banner.glb": await banner().glb(),
  };
  for (const [name, contents] of Object.entries(files)) fs.writeFileSync(join(game, name), contents);
  zone = await startZone({ port: 0, entities: 5, webtransport: false });
});
afterAll(async () => {
  await zone?.close();
  fs.rmSync(root, { recursive: true, force: true });
});

/** Serves `folder`, and then the game's own files, under a sub-path. */
async function host(folder, headers = ISOLATION_HEADERS) {
  const http = createServer((request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    const { pathname } = new URL(request.url, "http://host");
    if (!pathname.startsWith(SUB_PATH)) return response.writeHead(404).end();
    const path = pathname.slice(SUB_PATH.length) || "index.html";
    send(request, path, { root: fs.existsSync(join(folder, path)) ? folder : game }).pipe(response);
  });
  const { port } = await listen(http, 0, "127.0.0.1");
  closedAfter({ close: () => closeServer(http) });
  return `http://127.0.0.1:${port}${SUB_PATH}`;
}

async function expectAnswers(url) {
  const page = await newPage();
  await page.goto(`${url}?zone=${zone.websocket}`);
  const answers = await page.waitForFunction(() => globalThis.answers, null, {
    polling: 100,
    timeout: 90_000,
  });
  expect(await answers.jsonValue()).toEqual({
    transport: "websocket",
    ray: 4,
    path: "complete",
    plan: GUARD_PLAN,
    clips: ["Lean"],
  });
}

test("every source map leads to a source that is shipped", () => {
  checkSourceMaps(join(root, "node_modules/skein3d"));
});

test("skein init and dev give a live zone", async () => {
  expect(await skein("init", "starter").exited).toBe(0);
  const { output } = skein(
    ..."dev starter --port 0 --entities 7 --no-webtransport --no-open --json".split(" "),
  );
  const { url } = await eventually(() => JSON.parse(output.lines[0]));
  const page = await newPage();
  await page.goto(url);
  await expect.poll(() => page.textContent("output")).toBe("7 entities, live");
});

test("skein build gives a site that isolates itself on a host without headers", async () => {
  expect(await skein("build", "game", "--outdir", "site").exited).toBe(0);
  await expectAnswers(await host(join(root, "site"), {}));
});

test("esbuild needs no plugin", async () => {
  const outdir = join(root, "esbuild");
  const entryPoints = [join(game, "main.js")];
  await esbuild.build({ entryPoints, bundle: true, format: "esm", splitting: true, outdir });
  await expectAnswers(await host(outdir));
});

const viteOptions = { root: game, base: SUB_PATH, configFile: false, logLevel: "error" };

test("Vite's development server needs only the headers", async () => {
  const options = { headers: ISOLATION_HEADERS, host: "127.0.0.1", port: 0, watch: null };
  const server = closedAfter(await vite.createServer({ ...viteOptions, server: options }));
  await server.listen();
  await expectAnswers(server.resolvedUrls.local[0]);
});

test("Vite's build needs nothing", async () => {
  const outDir = join(root, "vite");
  await vite.build({ ...viteOptions, build: { outDir, minify: false, reportCompressedSize: false } });
  await expectAnswers(await host(outDir));
});
