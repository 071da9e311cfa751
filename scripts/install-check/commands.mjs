// Real work for every command but init, dev and build.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { GUARD, GUARD_PLAN } from "../../test/support/domains.js";
import { importSource } from "../import-source.mjs";
import { run, skein, step, whileRunning } from "./programs.mjs";

const FLOOR = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";

const SIMULATION = `import { defineSimulation } from "skein3d/simulation";

export default defineSimulation({
  id: "marbles",
  version: 1,
  setup(world) {
    world.add({ type: "static", shape: { type: "box", size: [20, 1, 20] } });
    world.add({ shape: { type: "sphere", radius: 0.5 }, position: [0, 8, 0], look: { class: 0 } });
    return {};
  },
  step() {},
});
`;

async function writeInputs(game) {
  const { banner } = await importSource("test/support/models/gltf.js");
  const vectors = fs.readFileSync("docs/packed-vectors.jsonl", "utf8").trim().split("\n").map(JSON.parse);
  const { files } = await (await importSource("src/cli/bundler/bundle.ts")).bundlePage({
    entry: { brawl: "test/support/physics/brawl-simulation.js" },
  });
  const inputs = {
    "floor.obj": FLOOR,
    "simulation.ts": SIMULATION,
    "guard.jsonld": JSON.stringify(GUARD),
    "banner.glb": await banner().glb(),
    "state.hex": vectors.find(({ type }) => type === "state").hex,
    "guest.elf": fs.readFileSync("test/fixtures/guest-v1.elf"),
    "brawl.replay": fs.readFileSync("test/fixtures/replay-v1-from-start.replay"),
    "brawl.js": files.get("brawl.js"),
  };
  for (const [name, contents] of Object.entries(inputs)) fs.writeFileSync(join(game, name), contents);
}

export async function checkCommands(game) {
  await writeInputs(game);
  const isWritten = (name) => fs.statSync(join(game, name)).size > 1000;
  const check = (line, holds) =>
    step(line, async () => {
      const result = await skein(game, line);
      assert.ok(holds(result), JSON.stringify(result).slice(0, 2000));
    });
  const allPlayed = ({ tabs, bots }) =>
    tabs.started === 1 && bots.started === 2 && !tabs.failed && !bots.failed;

  await check("decode state.hex", ({ entities }) => entities[0].id === 7);
  await check("bake --input floor.obj --output floor.nav --preview", ({ polygons }) => polygons > 0);
  await check("path floor.nav --from=-5,0,0 --to=5,0,0", ({ length }) => Math.abs(length - 10) < 0.1);
  await check("plan guard.jsonld", ({ plan }) => String(plan) === String(GUARD_PLAN));
  await check("guest guest.elf --call halve 3", ({ result }) => result === 1.5);
  await check("replay brawl.replay --module brawl.js", ({ matched }) => matched === 6);
  await check(
    "view banner.glb --screenshot view.png",
    ({ clips }) => clips[0] === "Lean" && isWritten("view.png"),
  );

  await whileRunning(game, "zone --entities 40", async ({ url, certHash, websocket, shardsUrl }) => {
    const sees = (by) => (seen) => seen.entityCount === 40 && seen.transport === by;
    await check(`observe ${url} --cert-hash ${certHash} --seconds 1`, sees("webtransport"));
    await check(`observe ${websocket} --seconds 1`, sees("websocket"));
    await check(`load ${shardsUrl} --tabs 1 --bots 2 --seconds 3 --report load.html`, allPlayed);
    assert.ok(isWritten("load.html"));
  });
  await whileRunning(game, "relay", ({ shardsUrl }) =>
    check(`load ${shardsUrl} --module simulation.ts --tabs 1 --bots 2 --seconds 3`, allPlayed),
  );

  const hasNet = ({ threads }) => threads.some(({ name }) => name === "net");
  await check("profile . --seconds 2 --thread net --capture net.capture --output live.json", hasNet);
  await check("profile net.capture --output page.json", hasNet);
  await check("profile net.capture --in node --output node.json", hasNet);
  const profile = fs.readFileSync(join(game, "node.net.cpuprofile"), "utf8");
  assert.ok(profile.includes("skein3d/src/workers/net/"), "the profile names no source file");

  await step("the entry points for Node load there", () => {
    const names = [
      "server",
      "bake",
      "load",
      "stream/server",
      "physics/local",
      "planner/local",
      "guests/local",
    ];
    const imports = names.map((name) => `import "skein3d/${name}";`).join("");
    return run(game, process.execPath, "--input-type=module", "--eval", imports);
  });
}
