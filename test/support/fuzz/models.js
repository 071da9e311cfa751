// The checks that Skein makes of a model before three.js or glTF-Transform reads it. No seed names another file.

import assert from "node:assert/strict";
import { gatherLevel } from "../../../src/cli/bake/level.ts";
import { readGltf } from "../../../src/cli/bake/read-gltf.ts";
import { checkSidecar } from "../../../src/cli/bake/sidecar.ts";
import { checkGltf, splitGlb } from "../../../src/shared/models/check-gltf.ts";
import { fromUtf8 } from "../../../src/shared/parts.ts";
import { outlineBinary, outlineText } from "../../../src/workers/models/fbx/outline.ts";
import { read } from "../../node/support/models.js";
import { Fbx } from "../models/fbx.js";
import { banner } from "../models/gltf.js";
import { assertFinite, passes } from "./checks.js";
import { damageEnvelope, jsonMutator, mutateBytes, mutateText } from "./mutate.js";

const CODES = [
  "bad-file",
  "unknown-version",
  "unsupported-feature",
  "no-importer",
  "nothing-walkable",
  "level-too-large",
];

async function load(bytes) {
  const model = await read(bytes);
  if (model.triangles > 0) assertFinite(model.bounds, "a model's bounds");
  return model.triangles;
}

function glbOf(json, binary) {
  const text = Buffer.from(json + " ".repeat(-Buffer.byteLength(json) & 3));
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const head = words(0x46546c67, 2, 28 + text.length + binary.length, text.length, 0x4e4f534a);
  return Buffer.concat([head, text, words(binary.length, 0x4e4942), binary]);
}

export async function gltf() {
  const good = await banner().glb();
  const [json, binary] = splitGlb(good);
  const mutateJson = jsonMutator(JSON.parse(fromUtf8(json)), [
    "matrix",
    "scale",
    "mode",
    "normalized",
    "sparse",
  ]);
  const settings = checkSidecar({});
  const bout = {
    make(random) {
      const bytes = random(8)
        ? glbOf(mutateJson(random), binary)
        : glbOf(fromUtf8(json), mutateBytes(binary, random));
      return Buffer.from(damageEnvelope(bytes, random));
    },
    take: (bytes) =>
      passes(() => {
        const [json, binary] = splitGlb(bytes);
        checkGltf(JSON.parse(fromUtf8(json)), [binary?.length ?? 0]);
      }) && bytes,
    async use(bytes, random) {
      if (random(2)) await load(bytes);
      else
        gatherLevel(await readGltf(bytes, "x.glb", "x.glb"), settings, { name: "x.glb", code: "bad-file" });
    },
    close: async () => assert.equal(await load(good), 2),
  };
  return { codes: CODES, useEvery: 32, open: () => bout };
}

export function fbx() {
  const file = new Fbx();
  const sheet = file.sheet();
  file.model("Flag", { parts: [sheet, file.material("Cloth")], "Lcl Translation": [1, 2, 3] });
  const bone = file.model("Pole", { type: "LimbNode" });
  file.skin(sheet, 4, [bone]);
  file.take("Lean", [bone], [0, 4]);
  const [binary, text] = [file.binary(), file.text().toString()];
  const bout = {
    make: (random) => (random(2) ? mutateBytes(binary, random) : mutateText(text, random)),
    take: (input) =>
      passes(() => (typeof input === "string" ? outlineText(input) : outlineBinary(input))) && input,
    use: load,
    close: async () => assert.equal(await load(binary), 2),
  };
  return { codes: CODES, useEvery: 64, open: () => bout };
}
