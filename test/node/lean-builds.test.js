// A game with each feature alone, built from dist/ as a user's would be. The sizes go to .cache/sizes.md.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { temporaryFolder } from "./support/processes.ts";

/** What no game carries unasked, by the sources that a build's maps name. */
const HEAVY_PARTS = {
  gltf: /GLTFLoader/,
  fbx: /FBXLoader/,
  draco: /DRACOLoader/,
  meshopt: /meshopt_decoder/,
  ktx2: /KTX2Loader/,
  rapier: /workers\/physics\/core\/rapier\//,
  detour: /workers\/nav\/core\//,
  baker: /cli\/bake\//,
  planner: /script\/core\/planner\//,
  sandbox: /script\/core\/(riscv|guests)\//,
  hud: /profiler\/hud\//,
};

const FEATURES = {
  none: [],
  net: [],
  operator: [],
  channel: [],
  scene: [],
  animation: [],
  avatars: [],
  xr: [],
  stream: [],
  lockstep: [],
  models: [],
  "models/gltf": ["gltf"],
  "models/fbx": ["fbx"],
  "models/draco": ["draco"],
  "models/meshopt": ["meshopt"],
  "models/ktx2": ["ktx2"],
  physics: ["rapier"],
  nav: ["detour"],
  planner: ["planner"],
  guests: ["sandbox"],
  profiler: ["hud"],
};

const report = ["| Feature | Page, kB gzipped | Workers |", "| --- | --- | --- |"];
afterAll(() => {
  mkdirSync(".cache", { recursive: true });
  writeFileSync(".cache/sizes.md", `${report.join("\n")}\n`);
});

const kilobytes = (bytes) => (gzipSync(bytes).length / 1000).toFixed(0);

/** The original sources of all files of dist/ that gave the build any code. */
function sourcesIn({ metafile, workers }) {
  return [metafile, ...workers.values()]
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([path, { bytesInOutput }]) => bytesInOutput > 0 && /^dist\/[^/]+$/.test(path))
    .flatMap(([path]) => JSON.parse(readFileSync(`${path}.map`, "utf8")).sources);
}

test.each(Object.entries(FEATURES))("a game with %s carries only its own parts", async (feature, parts) => {
  const imports = feature === "none" ? "const feature = 0" : `import * as feature from "skein3d/${feature}"`;
  const game = `import { createRuntime } from "skein3d"; ${imports}; console.log(createRuntime, feature);`;
  const entry = join(temporaryFolder({ "game.js": game }), "game.js");
  const bundle = await bundlePage({ entry, external: ["three"], minify: true, sourcemap: false });

  const workers = [...bundle.workers.keys()].map((name) => `${name} ${kilobytes(bundle.files.get(name))}`);
  report.push(`| ${feature} | ${kilobytes(bundle.files.get("game.js"))} | ${workers.join(", ")} |`);
  const sources = sourcesIn(bundle);
  const found = Object.keys(HEAVY_PARTS).filter((part) =>
    sources.some((path) => HEAVY_PARTS[part].test(path)),
  );
  expect(sources).toContain("../src/main/runtime.ts");
  expect(found).toEqual(parts);
});
