import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { at, braziers, entrance } from "../../examples/arpg/layout.ts";
import { land, sidecar } from "../../examples/arpg/nav-level.ts";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { NavRig } from "./support/nav-rig.js";

const baked = readFileSync("examples/arpg/crypt.nav");

test("the crypt's nav file is the one that its layout bakes to", async () => {
  const { bytes, warnings } = await bakeNavMesh(land, sidecar);
  expect(warnings).toEqual([]);
  expect(baked.equals(bytes), "Run node examples/arpg/bake.mjs").toBe(true);
});

test("the gate leads to two braziers, one of them by a jump, and the bridge to the third", () => {
  const rig = new NavRig(Uint8Array.from(baked));
  function ways() {
    const paths = braziers.map((each) =>
      rig.path(Object.values(at(entrance)), Object.values(at(each, 0, 2))),
    );
    return paths.map(({ status, links }) =>
      status !== "complete" ? "none" : links.some(Boolean) ? "jump" : "walk",
    );
  }
  expect(ways()).toEqual(["none", "none", "none"]);
  rig.setRoute("gate", true);
  expect(ways()).toEqual(["walk", "jump", "none"]);
  rig.setRoute("bridge", true);
  expect(ways()).toEqual(["walk", "jump", "walk"]);
});
