// Each of these must reach the page itself, with its cause and its fix.

import { expect, test } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { startMockZone } from "../support/mock-zone.js";
import { closedAfter, openClient } from "./support.js";

async function alertAfterJoining(page, url = "/shards", options = {}) {
  await page.evaluate(([url, options]) => join(url, options).catch(() => {}), [url, options]);
  const alert = page.getByRole("alert");
  await alert.waitFor({ timeout: 60_000 });
  return `${await alert.getAttribute("data-skein-error")}: ${await alert.textContent()}`;
}

const withoutHeader = (path) => (request, response) => {
  if (path.test(request.url)) response.removeHeader("Cross-Origin-Embedder-Policy");
};

test("a page without the isolation headers", async () => {
  const page = await openClient({ handle: withoutHeader(/./) });
  expect(await alertAfterJoining(page)).toMatch(/^not-isolated: .*Cross-Origin-Opener-Policy: same-origin/);
});

test("an isolated page whose worker lacks the header", async () => {
  const page = await openClient({ handle: withoutHeader(/worker/) });
  expect(await alertAfterJoining(page)).toMatch(
    /^worker-not-isolated: .*net\.worker\.js.*Cross-Origin-Embedder-Policy/,
  );
});

test.each([
  [404, "the server answered 404"],
  [200, "the server sent text/html"],
])("a worker's file that is not found, with status %i", async (status, cause) => {
  const handle = (request, response) =>
    request.url.includes("worker") &&
    !!response.writeHead(status, { "Content-Type": "text/html" }).end("<p>Home");
  const alert = await alertAfterJoining(await openClient({ handle }));
  expect(alert).toMatch(/^worker-not-found: .*net\.worker\.js.*Serve the worker's file/);
  expect(alert).toContain(cause);
});

test("a wrong certificate hash", async () => {
  const { url } = closedAfter(await startMockZone());
  const alert = await alertAfterJoining(await openClient(), url, { certHash: "ab".repeat(32) });
  expect(alert).toMatch(
    /^handshake-failed: .*certificate hash is wrong.*Give the hash that the running zone printed/,
  );
});

test("no GPU", async () => {
  const inBrowser = closedAfter(await launchBrowser({ args: ["--disable-3d-apis", "--disable-gpu"] }));
  const page = await openClient({ inBrowser });
  await page.evaluate(() => delete Navigator.prototype.gpu);
  expect(await alertAfterJoining(page)).toMatch(
    /^no-gpu: .*neither WebGPU nor WebGL 2.*graphics acceleration/,
  );
});

test.each([
  ["<html>", "the answer is not JSON"],
  ['{"data":{"shards":[]}}', "it lists no zone"],
  ['[{"address":"127.0.0.1","port":1,"name":"<img src=x>"}]', 'it lists <img src=x>, but not "reef"'],
  [" ".repeat(2e6), "over the limit"],
])("a bad shard list (%#)", async (body, cause) => {
  const handle = (request, response) => request.url === "/shards" && !!response.end(body);
  expect(await alertAfterJoining(await openClient({ handle }), "/shards", { shard: "reef" })).toContain(
    cause,
  );
});
