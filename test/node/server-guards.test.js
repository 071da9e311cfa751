import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { findEntry } from "../../src/cli/dev/entry.ts";
import { startOwnTarget } from "../../src/cli/load/target/own-target.ts";
import { withServedPage } from "../../src/cli/profile/serve-page.ts";
import { serveModelFiles } from "../../src/cli/view/model-files.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import { startZone } from "../../src/server/zone/zone.ts";
import { afterTest, startSkein, temporaryFolder } from "./support/processes.ts";

const UPGRADE = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-version": 13,
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};
const STRANGERS = [
  { host: "example.test" },
  { host: "127.0.0.1.example.test" },
  { origin: "http://example.test" },
  { origin: "http://192.0.2.1" },
  { origin: "null" },
];

/** It sends the path and the headers as they are, always to `url`. */
async function statusOf(url, path, headers = {}) {
  const asking = request(url.replace(/^ws/, "http"), { path, headers, agent: false }).end();
  const [response] = await Promise.race([once(asking, "response"), once(asking, "upgrade")]);
  response.socket.destroy();
  return response.statusCode;
}

function makeGame() {
  const files = {
    "outside.txt": "",
    "game/main.js": "",
    "game/.env": "",
    "game/tls.pem": "",
    "game/a.txt": "",
  };
  const outer = temporaryFolder(files);
  symlinkSync(outer, join(outer, "game/up"));
  return join(outer, "game");
}

async function expectGuarded(url) {
  expect(await statusOf(url, "/a.txt")).toBe(200);
  const outside = ["/../outside.txt", "/%2e%2e%2foutside.txt", "/..\\outside.txt", "/up/outside.txt"];
  for (const path of [...outside, "/.env", "/tls.pem", "/../outside.txt.map"])
    expect(await statusOf(url, path), path).toBe(404);

  const doors = ["/", "/main.bundle.js.map", "/shards"].map((path) => [url, path, {}, 200]);
  for (const list of ["shards", "relay/shards"]) {
    const [{ websocket, path }] = (await (await fetch(url + list)).json()).data.shards;
    doors.push(
      [websocket, "/shards", {}, 200],
      [websocket, "/metrics", {}, 200],
      [websocket, path, UPGRADE, 101],
    );
  }
  for (const [server, path, headers, status] of doors) {
    expect(await statusOf(server, path, { ...headers, origin: "http://localhost:3000" }), path).toBe(status);
    for (const stranger of STRANGERS)
      expect(
        await statusOf(server, path, { ...headers, ...stranger }),
        JSON.stringify([path, stranger]),
      ).toBe(403);
  }
}

test("skein dev, its zone and its relay serve only the folder, and only this machine's pages", async () => {
  const flags = ["--port", "0", "--no-open", "--no-webtransport", "--entities", "5", "--json"];
  const { url } = await startSkein(["dev", makeGame(), ...flags]).ready();
  await expectGuarded(url);
  expect(await statusOf(url, "/__skein/builds", UPGRADE)).toBe(101);
  for (const stranger of [...STRANGERS, { origin: "http://localhost:3000" }])
    expect(await statusOf(url, "/__skein/builds", { ...UPGRADE, ...stranger })).toBe(403);
});

test("so do the servers of skein load and skein profile", async () => {
  const entry = findEntry(makeGame());
  const target = await startOwnTarget({
    server: { entities: 5, webtransport: false },
    entry,
    isRelay: false,
  });
  afterTest(target.close);
  await expectGuarded(target.url);

  vi.stubEnv("SKEIN_DENO", join(entry.folder, "no-deno"));
  afterTest(() => void vi.unstubAllEnvs());
  await withServedPage(entry, { entities: 5, withProfiler: false }, ({ url }) => expectGuarded(url));
});

test("skein view gives out a model's buffers and images, and only under its secret", async () => {
  const folder = temporaryFolder({ "a/hero.gltf": "", "skin.png": "", "notes.txt": "" });
  const { url: path, handle } = await serveModelFiles(join(folder, "a/hero.gltf"));
  const { url, close } = await startStaticServer({ handle });
  afterTest(close);
  expect(await statusOf(url, path.replace("a/hero.gltf", "skin.png"))).toBe(200);
  expect(await statusOf(url, path, STRANGERS[0])).toBe(403);
  for (const other of ["notes.txt", "skin.png/../notes.txt", "notes.txt%00.png", "notes.txt#.png"])
    expect(await statusOf(url, path.replace("a/hero.gltf", other)), other).toBe(404);
  expect(await statusOf(url, join(folder, "skin.png"))).toBe(404);
});

test("a zone of its own answers under a proxy's name and to any page, and serves no file", async () => {
  const { websocket, close } = await startZone({ port: 0, entities: 5, webtransport: false });
  afterTest(close);
  const headers = { host: "zone.example.test", origin: "https://game.example.test" };
  expect(await statusOf(websocket, "/zone", { ...UPGRADE, ...headers })).toBe(101);
  expect(await statusOf(websocket, "/shards", headers)).toBe(200);
  expect(await statusOf(websocket, "/package.json")).toBe(404);
});
