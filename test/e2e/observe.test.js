import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { runSkein, startSkein, temporaryFolder } from "../node/support/processes.ts";
import { startMockZone } from "../support/mock-zone.js";
import { bare } from "../support/records.js";
import { closedAfter } from "./support.js";

async function observe(...args) {
  const { code, stdout, stderr } = await runSkein(["observe", ...args, "--json"]);
  expect(code, stderr).toBe(0);
  return { ...JSON.parse(stdout), stderr };
}

test.each(["adr", "fabric", "xr-grid"])("all 1,800 entities of skein zone arrive in %s", async (dialect) => {
  const { url, certHash } = await startSkein(["zone", "--port", "0", "--dialect", dialect, "--json"]).ready();
  const named = dialect === "xr-grid" ? ["--dialect", dialect] : [];
  const seen = await observe(url, "--cert-hash", certHash, "--entities", "--seconds", "2", ...named);
  expect(seen).toMatchObject({
    transport: "webtransport",
    dialect,
    entityCount: 1800,
    rejected: 0,
    warnings: [],
  });
  expect(new Set(seen.entities.map(({ id }) => id)).size).toBe(1800);
  expect(new Set(seen.entities.map((entity) => entity.class))).toEqual(new Set([0, 1, 2, 3, 4, 5]));
  expect(seen.mainThreadMs.mean).toBeGreaterThan(0);
});

test.concurrent("another server's records are read exactly and drawn, and its bad ones are counted", async () => {
  const entity = { id: 42, entityClass: 77, owner: 9, position: [1e7 + 0.1, 2, -3], velocity: [7, 0, -250] };
  const { url, certHash } = closedAfter(await startMockZone([bare(entity), new Uint8Array(33)]));
  const picture = join(temporaryFolder(), "zone.png");
  const seen = await observe(url, "--cert-hash", certHash, "--entities", "--screenshot", picture);

  expect(seen).toMatchObject({ transport: "webtransport", dialect: "adr", entityCount: 1 });
  expect(seen.entities).toMatchObject([
    { id: 42, class: 77, owner: 9, position: entity.position, velocity: [0.07, 0, -2.5] },
  ]);
  expect(Math.abs(seen.rejected - seen.datagrams / 2)).toBeLessThan(seen.datagrams / 4);
  expect(seen.stderr.match(/33 bytes/g)).toHaveLength(1);
  const { data } = PNG.sync.read(readFileSync(picture));
  expect(data.filter((value, at) => at % 4 < 3 && value > 120).length).toBeGreaterThan(500);
});

test.concurrent("a wrong hash and a missing zone are told apart, with exit code 1", async () => {
  const zone = await startMockZone();
  const tryIt = () => runSkein(["observe", zone.url, "--cert-hash", "ab".repeat(32)]);
  const wrongHash = await tryIt();
  await zone.close();
  expect(wrongHash).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("does not match the certificate hash"),
  });
  expect(await tryIt()).toMatchObject({ code: 1, stderr: expect.stringContaining("Nothing listens at") });
});

test.concurrent.each([
  [["nowhere"], "Give a URL"],
  [["https://127.0.0.1:1/", "--cert-hash", "xyz"], "is not a SHA-256"],
  [["https://127.0.0.1:1/", "--screenshot", "no/such/folder.png"], "does not exist"],
])("%j is refused with exit code 2", async (args, cause) => {
  expect(await runSkein(["observe", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});
