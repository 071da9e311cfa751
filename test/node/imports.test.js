// The import rule of docs/architecture.md, checked on what esbuild really resolves.

import { readdirSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";

const SHARED = /^src\/shared\//;
const ANY_CORE = /^src\/workers\/\w+\/core\//;
const PACKAGE = /^(?!src\/|examples\/)/;

const LIBRARIES = {
  models: [/^three(\/|$)/, /^fflate$/, /^meshoptimizer/],
  nav: [/^@?recast-navigation/],
  physics: [/^@dimforge\/rapier3d-/, /^devalue$/, /^fflate$/],
  script: [/^jsonc-parser$/],
};
const librariesOf = (file) => LIBRARIES[file.split("/")[2]] ?? [];

/** The first pattern that a file matches says what it may import. */
const RULES = [
  [SHARED, () => [SHARED, /^fastest-levenshtein$/, /^jsonc-parser$/]],
  [ANY_CORE, (file) => [SHARED, new RegExp(`^${file.match(ANY_CORE)[0]}`), ...librariesOf(file)]],
  [/^src\/workers\//, (file) => [SHARED, /^src\/workers\//, /^comlink$/, ...librariesOf(file)]],
  [/^src\/main\//, () => [SHARED, /^src\/main\//, /^comlink$/, /^three\//]],
  [/^src\/server\//, () => [SHARED, ANY_CORE, /^src\/server\//, PACKAGE]],
  [/^src\/cli\//, () => [SHARED, ANY_CORE, /^src\/(server|cli)\//, PACKAGE]],
  [
    /^examples\//,
    () => [
      /^examples\//,
      /^three\//,
      /^src\/main\/(\w+\/)*index\.ts$/,
      /^src\/(workers\/.*|shared\/(simulation|stream|trace)\/)index\.ts$/,
    ],
  ],
];

test("each folder imports only what it may", async () => {
  const entryPoints = ["src", "examples"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => /(?<!\.d)\.ts$/.test(file));
  const options = { bundle: true, packages: "external", format: "esm", splitting: true, outdir: "unused" };
  const { metafile } = await build({
    entryPoints,
    ...options,
    write: false,
    metafile: true,
    logLevel: "silent",
  });

  const edges = Object.entries(metafile.inputs).flatMap(([file, { imports }]) =>
    imports.map(({ path }) => [file, path]),
  );
  const forbidden = edges.filter(([file, path]) => {
    const [, allowed] = RULES.find(([pattern]) => pattern.test(file));
    return !allowed(file).some((pattern) => pattern.test(path));
  });
  expect(edges.length).toBeGreaterThan(entryPoints.length);
  expect(forbidden).toEqual([]);
});

test("main's bundle holds no decoder, no socket and no WebAssembly; the net worker's has the decoder", async () => {
  const { metafile, workers, files } = await bundlePage({
    entry: "examples/swarm/main.ts",
    external: ["three"],
  });
  const decoders = ({ inputs }) =>
    Object.keys(inputs).filter((file) => /^src\/(shared\/wire|workers)\//.test(file));
  expect(decoders(metafile)).toEqual([]);
  expect(decoders(workers.get("net.worker.js"))).toContain("src/shared/wire/dialects.ts");
  expect(Buffer.from(files.get("main.js")).toString()).not.toMatch(/new Web(Transport|Socket)|WebAssembly/);
});
