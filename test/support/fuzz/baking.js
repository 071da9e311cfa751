// What the baker reads, and what it writes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { bakeLevel } from "../../../src/cli/bake/bake.ts";
import { gatherLevel } from "../../../src/cli/bake/level.ts";
import { parseJson } from "../../../src/cli/bake/read-json.ts";
import { readObj } from "../../../src/cli/bake/read-obj.ts";
import { checkSidecar } from "../../../src/cli/bake/sidecar.ts";
import { crc32 } from "../../../src/shared/crc32.ts";
import { decodeNavFile } from "../../../src/shared/nav/nav-file.ts";
import { QUERY_KINDS } from "../../../src/shared/nav/nav-terms.ts";
import { NavRig } from "../../node/support/nav-rig.js";
import { bounds, floor } from "../levels.js";
import { assertFinite } from "./checks.js";
import { damageEnvelope, jsonMutator, mutateBytes, mutateText } from "./mutate.js";

const SOURCE = { name: "level.obj", code: "bad-file" };
const BAKE_CODES = ["bad-file", "unknown-version", "nothing-walkable", "level-too-large"];
const LEVEL = `# Two floors\nmtllib a.mtl\no low\n${floor(0, 0, 3, 3)}g high ledge\n${floor(4, 0, 6, 3, 1)}\
v 1 0 1 1\nvt 0 0\nf 1/1 2//1 \\\n 9/1/1 3 4\n`;

/** A change can ask for any number of cells up to the baker's limit, which takes minutes. */
async function bakeIfSmall(parts, settings) {
  const level = gatherLevel(parts, settings, SOURCE);
  const { min, max } = level.bounds;
  const cells = (Math.max(max[0] - min[0], max[2] - min[2]) / settings.cell.size) ** 2;
  if (cells > 2e4 && cells < 1e12) return undefined;
  const { bytes } = await bakeLevel(level, settings, {});
  // What the baker writes must load, so a refusal here is a fault.
  assert.doesNotThrow(() => decodeNavFile(bytes));
  return bytes;
}

export function obj() {
  const settings = checkSidecar({});
  function take(text) {
    const parts = readObj(text, SOURCE);
    assertFinite(gatherLevel(parts, settings, SOURCE).corners, "a level");
    return parts;
  }
  const bout = {
    make: (random) =>
      mutateText(LEVEL, random, ["v", "f", "o", "g", "\nf 1 2 3", "\nv 1 1 1", "1.#INF", "1,5"]),
    take,
    use: (parts) => bakeIfSmall(parts, settings),
    close: () => assert.equal(take(LEVEL).length, 2),
  };
  return { codes: BAKE_CODES, useEvery: 200, open: () => bout };
}

export function sidecar() {
  const good = {
    schemaVersion: 1,
    agent: { height: 1.8, radius: 0.3, maxClimb: 0.4, maxSlope: 45 },
    cell: { size: 0.15, height: 0.1 },
    model: { scale: 1, up: "y" },
    areaOverrides: [{ name: "water", cost: 8, bounds: bounds([0, -1, 0], [1, 1, 2]) }],
    offMeshLinks: [{ id: 7, start: [2, 0, 1], end: [5, 1, 1], area: "water" }],
    routeGroups: [{ name: "door", linkIds: [7], bounds: bounds([1, -1, 0], [2, 1, 3]) }],
  };
  const parts = readObj(LEVEL, SOURCE);
  function take(text) {
    const { value, locate } = parseJson(text, "level.json");
    const settings = checkSidecar(value, locate);
    assertFinite(settings, "the settings");
    return settings;
  }
  const bout = {
    make: jsonMutator(good, ["walkable", "includedNodes", "flipFaces", "bidirectional", "z", "ground"]),
    take,
    use: (settings) => bakeIfSmall(parts, settings),
    close: () => assert.equal(take(JSON.stringify(good)).areas.length, 2),
  };
  return { codes: BAKE_CODES, useEvery: 100, open: () => bout };
}

export function navFile() {
  const good = readFileSync("test/fixtures/crypt-v1.nav");
  const [HEADER_BYTES, START, GOAL] = [16, [-9, 0, 0], [16, 1, 0]];
  // The file's own fields and the tile's header are few, and each governs much.
  const places = [
    [0, 240],
    [0, good.length],
    [0, good.length],
    [good.length - 360, good.length - HEADER_BYTES],
  ];
  function explore(bytes) {
    const rig = new NavRig(bytes, undefined, () => {});
    for (const { name } of rig.summary.groups) rig.setRoute(name, true);
    const answers = QUERY_KINDS.map((kind) => rig.ask(kind, [START, GOAL], { radius: 30, reach: 20 }));
    const crowd = rig.addCrowd([START, [9, 0, 0]]);
    for (const slot of [0, 1]) crowd.order(slot, "moveTo", [GOAL]);
    rig.run(0.1);
    assertFinite([answers, crowd.positions()], "an answer or an agent");
    rig.dispose();
    return answers[0].status;
  }
  const bout = {
    make(random) {
      const body = mutateBytes(good.subarray(HEADER_BYTES), random, places);
      const bytes = Buffer.concat([good.subarray(0, HEADER_BYTES), body]);
      bytes.writeUInt32LE(bytes.length, 8);
      bytes.writeInt32LE(crc32(body), 12);
      return damageEnvelope(bytes, random);
    },
    take: (bytes) => decodeNavFile(bytes) && bytes,
    use: explore,
    close: () => assert.equal(explore(good), "complete"),
  };
  return { codes: ["bad-file", "unknown-version"], useEvery: 16, open: () => bout };
}
