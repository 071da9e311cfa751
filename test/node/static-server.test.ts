import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import { temporaryFolder } from "./support/processes.ts";

/** Returns a client that sends paths and headers as they are, and checks that each response is isolated. */
async function serve(options = {}) {
  const outer = temporaryFolder({
    "outside.txt": "private",
    "site-other/outside.txt": "private",
    "site/.env": "private",
    "site/.git/config": "private",
    "site/tls/server.KEY": "private",
    "site/index.html": "home",
    "site/app.js": "from the folder",
    "site/a b/100%.txt": "0123456789",
    "site/a b/index.html": "inner",
  });
  const folder = join(outer, "site");
  symlinkSync(join(outer, "outside.txt"), join(folder, "link.txt"));
  symlinkSync(join(outer, "site-other"), join(folder, "linked"));
  symlinkSync(join(folder, ".env"), join(folder, "env.txt"));
  const server = await startStaticServer({ folder, files: new Map([["app.js", "from memory"]]), ...options });
  onTestFinished(() => server.close());

  return async (path, more = {}) => {
    const response = await new Promise((resolve, reject) => {
      request(server.url, { path, ...more }, resolve)
        .on("error", reject)
        .end();
    });
    expect(response.headers).toMatchObject({
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
      "cross-origin-resource-policy": "same-origin",
    });
    return { status: response.statusCode, body: await text(response), ...response.headers };
  };
}

test("serves memory first, then the folder", async () => {
  const get = await serve();
  expect(await get("/app.js?v=1")).toMatchObject({
    body: "from memory",
    "content-type": "text/javascript; charset=utf-8",
  });
  expect(await get("/")).toMatchObject({ body: "home", "content-type": "text/html; charset=utf-8" });
  expect(await get("/a%20b")).toMatchObject({ status: 302, location: "./a%20b/" });
  expect(await get("/a%20b/")).toMatchObject({ body: "inner" });
  expect(await get("/a%20b/100%25.txt", { headers: { range: "bytes=2-4" } })).toMatchObject({
    status: 206,
    body: "234",
  });
});

test("errors are isolated too", async () => {
  const get = await serve({ handle: ({ url }) => url === "/broken" && JSON.parse("{") });
  expect(await get("/missing.js")).toMatchObject({ status: 404 });
  expect(await get("/%zz")).toMatchObject({ status: 400 });
  expect(await get("/", { method: "PUT" })).toMatchObject({ status: 405 });
  expect(await get("/", { headers: { range: "bytes=50-" } })).toMatchObject({ status: 416 });
  expect(await get("/broken")).toMatchObject({ status: 500 });
});

test("serves nothing hidden, and nothing outside its folder", async () => {
  const get = await serve();
  const outside = [
    "/../outside.txt",
    "/%2e%2e/outside.txt",
    "/..%2foutside.txt",
    "/..%5coutside.txt",
    "/..\\outside.txt",
    "/%252e%252e/outside.txt",
    "/a%20b/../../outside.txt",
    "/../site-other/outside.txt",
    "/tls/server.KEY",
    "/link.txt",
    "/linked/outside.txt",
  ];
  for (const path of [...outside, "/.env", "/%2eenv", "/.git/config", "/env.txt", "/index.html%00"]) {
    expect(await get(path), path).toMatchObject({ status: 404 });
  }
});

test("answers only to its own names", async () => {
  const get = await serve();
  const statuses = {
    "localhost:1": 200,
    "game.localhost": 200,
    "[::1]:1": 200,
    "example.test": 403,
    "localhost.test": 403,
  };
  for (const [host, status] of Object.entries(statuses)) {
    expect(await get("/", { headers: { host } }), host).toMatchObject({ status });
  }
});
