import assert from "node:assert/strict";
import { bakeNavMesh, readLevel } from "../../../src/cli/bake/index.ts";
import { readGltf } from "../../../src/cli/bake/read-gltf.ts";
import { readObj } from "../../../src/cli/bake/read-obj.ts";
import { readSidecar } from "../../../src/cli/bake/read-sidecar.ts";
import { decodeNavFile } from "../../../src/shared/nav/nav-file.ts";
import { block, bounds, floor } from "../levels.js";
import { chainOf, gltfOf, manyMeshes, zeros } from "./gltf.js";
import { fileOf, MIB, nested, times } from "./inputs.js";

const takesObj = (textOf) => (size) => {
  const text = textOf(size);
  return () => readObj(text, { name: "level.obj", code: "bad-file" });
};
const takesGltf = (bytesOf) => (size) => {
  const bytes = bytesOf(size);
  return () => readGltf(bytes, "level.gltf", "level.gltf");
};
const takesSidecar = (textOf) => (size, atEnd) => {
  const path = fileOf(textOf(size), atEnd);
  return () => readSidecar(path);
};
const lots = (count) =>
  times(count, (lot) => {
    const [x, z] = [12 * (lot % 10), 12 * Math.floor(lot / 10)];
    return `o lot${lot}\n${floor(x, z, x + 12, z + 12)}${block(x + 2, z + 2, x + 8, z + 10)}`;
  }).join("");
const ONE_MESH = { meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }], nodes: [{ mesh: 0 }] };

export const refusals = {
  "an OBJ line": {
    sizes: [MIB + 1, 100 * MIB],
    outcome: /^bad-file: .*over 1 MiB/,
    prepare: takesObj((size) => "v".repeat(size)),
  },
  "an OBJ face's corners": {
    sizes: [10_001, 500_000],
    outcome: /^bad-file: .*corners/,
    prepare: takesObj((size) => `v 0 0 0\nf${" 1".repeat(size)}\n`),
  },
  "an OBJ's triangles": {
    isHeavy: true,
    sizes: [1001, 5000],
    outcome: /^level-too-large: .*10,000,000 triangles/,
    prepare: takesObj((size) => `v 0 0 0\n${`f${" 1".repeat(10_000)}\n`.repeat(size)}`),
  },
  "a glTF level's triangles": {
    sizes: [30_000_003, 87_000_000],
    outcome: /^level-too-large: .*10,000,000 triangles/,
    prepare: takesGltf((count) => gltfOf({ accessors: [zeros(count)], ...ONE_MESH })),
  },
  "a glTF level's instances": {
    sizes: [10_000_001, 80_000_000],
    outcome: /^level-too-large: .*10,000,000 triangles/,
    prepare: takesGltf((count) =>
      gltfOf({
        ...ONE_MESH,
        accessors: [zeros(3), zeros(count)],
        extensionsUsed: ["EXT_mesh_gpu_instancing"],
        nodes: [{ mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 1 } } } }],
      }),
    ),
  },
  "a glTF level's depth": {
    sizes: [257, 100_000],
    outcome: /^bad-file: .*nest.* over \d+ deep/,
    prepare: takesGltf(chainOf),
  },
  "a glTF level's buffers together": {
    isHeavy: true,
    sizes: [6, 1000],
    outcome: /^bad-file: .*larger than the limit of 500 MiB/,
    prepare(count, atEnd) {
      const buffer = fileOf(100 * MIB, atEnd)
        .split(/[\\/]/)
        .slice(-2)
        .join("/");
      const path = fileOf(
        gltfOf({ buffers: times(count, () => ({ uri: `../${buffer}`, byteLength: 1 })) }),
        atEnd,
      );
      return () => readLevel(path);
    },
  },
  "a floor's cells": {
    sizes: [2500, 30_000],
    outcome: /^level-too-large: .*the most is 268 million/,
    prepare: (side) => () => bakeNavMesh(floor(0, 0, side, side)),
  },
  "a floor's distance": {
    sizes: [32_760, 1e6],
    outcome: /^level-too-large: .*the most is 32768 m/,
    prepare: (x) => () => bakeNavMesh(floor(x, 0, x + 10, 10)),
  },
  "a sidecar's depth": {
    sizes: [65, 8 * MIB],
    outcome: /^bad-file: .*nests over 64 deep/,
    prepare: takesSidecar(nested),
  },
  "a sidecar's areas": {
    sizes: [65, 60_000],
    outcome: /^bad-file: .*64/,
    prepare: takesSidecar((count) => {
      const area = (index) => ({ name: `a${index}`, cost: 2, bounds: bounds([0, 0, 0], [1, 1, 1]) });
      return JSON.stringify({ areaOverrides: times(count, area) });
    }),
  },
};

export const jobs = {
  "OBJ, lots": { usual: 4000, prepare: takesObj(lots) },
  "glTF level, meshes": { usual: 1000, prepare: takesGltf(manyMeshes) },
  "bake, lots": {
    usual: 40,
    prepare(count) {
      const level = lots(count);
      return async () => assert((await bakeNavMesh(level)).polygons > count);
    },
  },
  "nav file, lots": {
    usual: 40,
    async prepare(count) {
      const { bytes } = await bakeNavMesh(lots(count), { cell: { size: 0.3, height: 0.1 }, tileSize: 19.2 });
      return () => {
        for (let round = 0; round < 100; round++) decodeNavFile(bytes);
      };
    },
  },
};
