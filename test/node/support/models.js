// Reads a model as `loadModel` does, but with the importer on this thread, and with no GPU and no images.

import { onTestFinished } from "vitest";
import { Asset } from "../../../src/main/models/asset.ts";
import { buildNodes } from "../../../src/main/models/build-nodes.ts";
import { Model } from "../../../src/main/models/model.ts";
import { startStaticServer } from "../../../src/server/http/static-server.ts";
import { recognise } from "../../../src/shared/models/recognise.ts";
import { fbxFormat } from "../../../src/workers/models/fbx/read-fbx.ts";
import { gltfFormat } from "../../../src/workers/models/gltf/read-gltf.ts";
import { importerOf } from "../../../src/workers/models/importer.ts";

const FORMATS = { gltf: gltfFormat, fbx: fbxFormat };

/** `contents` are bytes, text, or an object for JSON. */
export async function read(contents, { name = "x", base, ...options } = {}) {
  const isData = ArrayBuffer.isView(contents) || typeof contents === "string";
  const bytes = Buffer.from(isData ? contents : JSON.stringify(contents));
  const importer = importerOf(FORMATS[recognise(name, bytes)]);
  const parts = [];
  const page = {
    postMessage: (news, transfer) => parts.push(...(structuredClone(news, { transfer }).parts ?? [])),
  };
  importer.open({ name, base, chunks: [bytes.subarray(0, 5), bytes.subarray(5)] }, []);
  const asset = new Asset(name, structuredClone(await importer.parse(page, {})));
  while (importer.sendParts());
  for (const part of parts) asset.add(part);
  const nodes = [];
  Array.from(buildNodes(asset, options, nodes));
  return new Model(asset, nodes, options, () => {});
}

/** The code and message with which `read` refuses `contents`. */
export function refusalOf(contents, options) {
  return read(contents, options).then(
    () => "accepted",
    ({ code, message }) => `${code}: ${message}`,
  );
}

export async function serve(options) {
  const server = await startStaticServer(options);
  onTestFinished(() => server.close());
  return server.url;
}

export const rounded = (numbers, digits = 4) =>
  [...numbers].map((value) => Number(value.toFixed(digits)) + 0);
export const boxOf = ({ min, max }) => [rounded(min), rounded(max)];
