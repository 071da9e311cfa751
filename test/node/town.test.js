import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { land, sidecar } from "../../examples/town/nav-level.ts";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";

test("the town's nav file is the one that its layout bakes to", async () => {
  const { bytes, warnings } = await bakeNavMesh(land, sidecar);
  expect(warnings).toEqual([]);
  expect(readFileSync("examples/town/town.nav").equals(bytes), "Run node examples/town/bake.mjs").toBe(true);
});

test("a game's page gets no WebAssembly, and neither it nor its nav worker gets the baker", async () => {
  const { metafile, workers, files } = await bundlePage({
    entry: "examples/town/main.ts",
    external: ["three"],
  });
  const matching = ({ inputs }, pattern) => Object.keys(inputs).filter((file) => pattern.test(file));
  expect(matching(metafile, /recast|^src\/(workers|cli)\/|nav-file/)).toEqual([]);
  expect(Buffer.from(files.get("main.js")).toString()).not.toMatch(/WebAssembly/);
  expect(matching(workers.get("nav.worker.js"), /recast|^src\/cli\//)).toEqual([
    "node_modules/@recast-navigation/wasm/dist/recast-navigation.wasm-compat.js",
  ]);
});
