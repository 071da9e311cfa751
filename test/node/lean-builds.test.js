// A game with each feature alone, built from dist/ as a user's would be. The sizes go to .cache/sizes.md.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { findEntry } from "../../src/cli/dev/entry.ts";
import { buildSite } from "../../src/cli/site/build-site.ts";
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

const STAGE = `import * as three from "three/webgpu";
const canvas = document.querySelector("canvas");
const [geometry, material] = [new three.BoxGeometry(), new three.MeshStandardMaterial()];`;

const WITHOUT_SKEIN = `${STAGE}
const renderer = new three.WebGPURenderer({ canvas });
const [scene, camera] = [new three.Scene().add(new three.Mesh(geometry, material)), new three.PerspectiveCamera()];
renderer.setAnimationLoop(() => renderer.render(scene, camera));`;

const WITH_NET = `${STAGE}
import { createRuntime } from "skein3d";
import { connectZone } from "skein3d/net";
const runtime = await createRuntime({ canvas });
const zone = await connectZone(runtime, "/shards");
zone.draw("npc", { geometry, material });
runtime.start();`;

/** A little over the real figure, which docs/shipping.md breaks down. */
const NET_CEILING_BYTES = 65_000;

/** Every script that `skein build` writes for a game, three.js included. */
async function scriptsOf(game, { serviceWorker }) {
  const entry = findEntry(temporaryFolder({ "main.js": game }));
  const { files } = await buildSite(entry, { outdir: "unwritten", sourcemap: false, serviceWorker });
  return [...files].filter(([name]) => name.endsWith(".js")).map(([, bytes]) => Buffer.from(bytes));
}

test("a site with the net feature stays under its ceiling, and has once what page and worker both use", async () => {
  const gzipped = (scripts) => scripts.reduce((total, bytes) => total + gzipSync(bytes).length, 0);
  const scripts = await scriptsOf(WITH_NET, { serviceWorker: true });
  const added = gzipped(scripts) - gzipped(await scriptsOf(WITHOUT_SKEIN, { serviceWorker: false }));
  report.push("", `With net, \`skein build\` writes ${added} bytes more, gzipped, than for three.js alone.`);
  expect(added).toBeLessThanOrEqual(NET_CEILING_BYTES);
  expect(scripts.filter((bytes) => bytes.includes('"SkeinError"'))).toHaveLength(1);
});
