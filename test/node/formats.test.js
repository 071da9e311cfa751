// Files that users keep. A fixture is never made again: docs/formats.md has the rule. Those of nav files, replays,
// scene frames, snapshots and load reports are opened beside the other tests of their formats.

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { rerunInNode } from "../../src/cli/rerun/in-node.ts";
import { decodeCapture } from "../../src/shared/capture/capture-file.ts";
import { discover } from "../../src/workers/net/core/discovery.ts";
import { compileDomain } from "../../src/workers/script/local/index.ts";
import { CRYPT } from "../support/levels.js";
import { openInDetour } from "./support/bare-detour.ts";

const fixture = (name) => readFileSync(`test/fixtures/${name}`);
const json = (path) => JSON.parse(readFileSync(path, "utf8"));

test("the formats' page names every fixture that has a version", () => {
  const page = readFileSync("docs/formats.md", "utf8");
  const stored = readdirSync("test/fixtures").filter((name) => /-v\d/.test(name));
  expect([...new Set(page.match(/(?<=`)[\w-]+-v\d[\w.-]+(?=`)/g))].sort()).toEqual(stored.sort());
});

test("the libraries whose own bytes are in stored files are pinned to one version", () => {
  const pinned = Object.entries(json("package.json").dependencies).filter(([name]) =>
    /rapier|recast/.test(name),
  );
  expect(pinned).toHaveLength(3);
  for (const [name, range] of pinned)
    expect(range, name).toBe(json(`node_modules/${name}/package.json`).version);
});

test.each(["net", "physics", "nav", "script", "guests"])(
  "a version 1 capture of %s restores that thread's saved state, and reruns to its end",
  async (thread) => {
    const { result } = await rerunInNode(decodeCapture(fixture(`${thread}-v1.capture`)));
    expect(result).toMatchObject({ thread, start: "snapshot", flaw: null, expected: expect.any(Number) });
    expect(result.events).toBeGreaterThan(5);
  },
);

test("a version 1 sidecar with every key still bakes what it says", async () => {
  const sidecar = JSON.parse(fixture("sidecar-v1.json"));
  const { bytes, warnings } = await bakeNavMesh(CRYPT, sidecar);
  const mesh = await openInDetour(bytes);
  expect(warnings).toEqual([]);
  expect(mesh.nav).toMatchObject({
    agent: sidecar.agent,
    tileSize: expect.closeTo(12.8),
    areas: [{ name: "ground" }, { name: "water", cost: 8 }],
    links: [{ id: 7, bidirectional: false, area: 1 }],
    groups: [
      { name: "door", enabledByDefault: false },
      { name: "jump", linkIds: [7] },
    ],
  });
  expect([mesh.isOnMesh([5, 0, 4]), mesh.isOnMesh([5, 0, 0]), mesh.isOnMesh([16, 1, 0])]).toEqual([
    false,
    true,
    true,
  ]);
});

test("a stored domain and a stored species file give the plans that they did", () => {
  const planOf = (name) =>
    compileDomain(fixture(name))
      .plan()
      .plan.map((call) => call.join(" "));
  expect(planOf("domain-v1.jsonld")).toEqual([
    "walk_to pedestal",
    "take_key",
    "walk_to gate",
    "unlock_gate",
    "walk_to post",
  ]);
  expect(planOf("species-v1.jsonld")).toEqual(["drift"]);
});

test("a stored shard list gives each zone's addresses", async () => {
  const host = {
    fetchText: async () => String(fixture("shards-v1.json")),
    resolveUrl: (url, base) => new URL(url, base).href,
  };
  const find = (shardName) => discover(host, { shardsUrl: "http://127.0.0.1/shards", shardName }, "zone");
  expect(await find()).toEqual({ name: "plain", webtransport: "https://127.0.0.1:17500/zone" });
  expect(await find("whole")).toEqual({
    name: "whole",
    webtransport: "https://[::1]:17501/sea",
    websocket: "ws://127.0.0.1/sea-socket",
    certHash: new Uint8Array(32).fill(7),
    dialect: "packed",
    capacity: 5000,
  });
});
