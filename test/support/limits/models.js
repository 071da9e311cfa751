import assert from "node:assert/strict";
import { fbxFormat } from "../../../src/workers/models/fbx/read-fbx.ts";
import { gltfFormat } from "../../../src/workers/models/gltf/read-gltf.ts";
import { checkImageSize } from "../../../src/workers/models/image-size.ts";
import { importerOf } from "../../../src/workers/models/importer.ts";
import { Fbx } from "../models/fbx.js";
import { png } from "../models/images.js";
import { chainOf, gltfOf, manyMeshes, zeros } from "./gltf.js";
import { deflateBomb, MIB, nested, times } from "./inputs.js";

const takes = (format, bytesOf) => (size) => {
  const chunks = [bytesOf(size)];
  return async () => {
    const importer = importerOf(format);
    importer.open({ name: "model", base: "about:blank", chunks }, ["meshopt"]);
    const { triangles, min, max } = await importer.parse({ postMessage() {} }, {});
    assert(triangles >= size && max[0] > min[0]);
  };
};
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** A binary FBX of one entry, whose deflated array says that it has `count` doubles. */
function fbxArray(count, deflated) {
  const value = Buffer.concat([
    Buffer.from("d"),
    words(count, 1, 2 + deflated.length),
    Buffer.of(0x78, 1),
    deflated,
  ]);
  const head = Buffer.concat([Buffer.from("Kaydara FBX Binary  \0\x1a\0", "latin1"), words(7400)]);
  const entry = words(head.length + 14 + value.length, 1, value.length);
  return Buffer.concat([head, entry, Buffer.from("\x01a"), value, Buffer.alloc(200)]);
}

/** Each writes a header that claims a square of that side. */
const IMAGES = {
  PNG(side) {
    const bytes = png(1, 1, () => [0, 0, 0, 0]);
    for (const at of [16, 20]) bytes.writeUInt32BE(side, at);
    return bytes;
  },
  JPEG(side) {
    const size = [side >> 8, side];
    return Buffer.of(0xff, 0xd8, 0xff, 0xe0, 0, 4, 0, 0, 0xff, 0xff, 0xc2, 0, 17, 8, ...size, ...size);
  },
  GIF: (side) => Buffer.concat([Buffer.from("GIF89a"), words(side * 0x10001)]),
  TGA: (side) => Buffer.concat([words(10 << 16, 0, 0, side * 0x10001), Buffer.of(32, 0)]),
  KTX2: (side) => Buffer.concat([Buffer.from("\xabKTX 20\xbb\r\n\x1a\n", "latin1"), words(0, 1, side, side)]),
};

export const refusals = {
  "a glTF's accessors": {
    sizes: [Math.ceil(2 ** 30 / 12), 2 ** 50],
    outcome: /^bad-file: .*over 1 GiB/,
    prepare: takes(gltfFormat, (count) => gltfOf({ accessors: [zeros(count)] })),
  },
  "a glTF's meshopt data": {
    sizes: [2 ** 28 + 1, 2 ** 40],
    outcome: /^bad-file: .*over 1 GiB/,
    prepare: takes(gltfFormat, (count) => {
      const packed = { buffer: 0, byteLength: 3, byteStride: 4, count, mode: "ATTRIBUTES" };
      return gltfOf({
        buffers: [{ byteLength: 3, uri: "data:,abc" }],
        bufferViews: [{ buffer: 0, byteLength: 3, extensions: { EXT_meshopt_compression: packed } }],
      });
    }),
  },
  "a glTF's nodes": {
    sizes: [200_001, 2e6],
    outcome: /^bad-file: .*limit of 200000/,
    prepare: takes(gltfFormat, (count) => gltfOf({ nodes: Array(count).fill({}) })),
  },
  "a glTF's depth": {
    sizes: [502, 200_000],
    outcome: /^bad-file: .*over 500 deep/,
    prepare: takes(gltfFormat, chainOf),
  },
  "a glTF's JSON depth": {
    sizes: [512, 32 * MIB],
    outcome: /^bad-file: .*over 512 deep/,
    prepare: takes(gltfFormat, (depth) => Buffer.from(`{"extras":${nested(depth)}}`)),
  },
  "an FBX's arrays": {
    sizes: [1025, 30_000],
    outcome: /^bad-file: .*over 1 GiB/,
    prepare: takes(fbxFormat, (mebibytes) => fbxArray((mebibytes * MIB) / 8, deflateBomb(mebibytes))),
  },
  "an FBX array that unpacks to more than it says": {
    sizes: [1, 30_000],
    outcome: /^bad-file: .*damaged near byte/,
    prepare: takes(fbxFormat, (mebibytes) => fbxArray(MIB / 8 - 1, deflateBomb(mebibytes))),
  },
  "an FBX's depth": {
    sizes: [65, 4e6],
    outcome: /^bad-file: .*over 64 deep/,
    prepare: takes(fbxFormat, (depth) => Buffer.from(`FBXVersion: 7400\n${"a: {\n".repeat(depth)}`)),
  },
  ...Object.fromEntries(
    Object.entries(IMAGES).map(([kind, make]) => [
      `a ${kind}'s side`,
      {
        sizes: [kind === "KTX2" ? 8193 : 16_385, 65_535],
        outcome: /pixels, over the limit of (8192|16384) a side/,
        prepare(side) {
          checkImageSize(make(8192));
          return () => checkImageSize(make(side));
        },
      },
    ]),
  ),
};

export const jobs = {
  "glTF, meshes": { usual: 1000, prepare: takes(gltfFormat, manyMeshes) },
  "FBX, meshes": {
    usual: 200,
    prepare: takes(fbxFormat, (count) => {
      const file = new Fbx();
      times(count, (index) => file.model(`m${index}`, { parts: [file.sheet({ cuts: 4 })] }));
      return file.binary();
    }),
  },
};
