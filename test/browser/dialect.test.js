import { expect, test } from "vitest";
import { connectZone } from "../../src/main/net/index.ts";
import { bare } from "../support/records.js";
import { noticeOnPage, openStage, startServer } from "./stage.js";

function blip(id, x, z) {
  const bytes = new Uint8Array(Float32Array.of(0, x, z).buffer);
  bytes[0] = id;
  return bytes;
}

async function join(datagrams, options) {
  const server = await startServer("mock", datagrams);
  const { runtime } = await openStage("webgl2");
  return { server, zone: await connectZone(runtime, server.url, { certHash: server.certHash, ...options }) };
}

test("a game's own dialect spawns, moves and removes entities from the net worker", async () => {
  const worker = () => new Worker(new URL("./workers/own-dialect.js", import.meta.url), { type: "module" });
  const datagrams = [blip(1, 2.5, -4), new Uint8Array(5), blip(2, 0, 0), blip(3, Infinity, 0)];
  const { zone, server } = await join(datagrams, { worker, expirySeconds: 3600 });
  await expect.poll(() => zone.count).toBe(2);
  expect(await zone.inspect(1)).toMatchObject({ id: 1, position: [2.5, 0, -4] });
  await expect.poll(() => noticeOnPage("bad-datagram")).toContain("not a whole number of blips");

  await server.repeat(blip(1, 3, -4), blip(2, Number.NaN, 0));
  await expect.poll(() => [zone.count, zone.pose(1).position.x]).toEqual([1, 3]);
  expect((await zone.stats()).dialect).toBe("blips");
});

test("without the raw records, inspect gives what the pose channel has", async () => {
  const entity = { id: -5, entityClass: 2, owner: 9, position: [0.1, 0, 0], payload: [11] };
  const { zone } = await join([bare(entity)], { keepRecords: false });
  await expect.poll(() => zone.count).toBe(1);
  const seen = await zone.inspect(-5);
  expect(seen).toMatchObject({ id: -5, class: 2, owner: 9, position: [1638 / 16_384, 0, 0] });
  expect(seen.payload[1]).toBe(0);
});
