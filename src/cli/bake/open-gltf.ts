// Opens a glTF or GLB file for its geometry alone: no image is read, and nothing is fetched.

import { dirname, join } from "node:path";
import { type Document, GLB_BUFFER, type GLTF, Logger, NodeIO } from "@gltf-transform/core";
import {
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
} from "@gltf-transform/extensions";
import { checkSyntax } from "../../shared/json-syntax.ts";
import { checkGltf, splitGlb } from "../../shared/models/check-gltf.ts";
import { parseJson } from "../../shared/parse-json.ts";
import { overLimit } from "../../shared/read-stream.ts";
import { decodeText } from "../../shared/text.ts";
import { readLimited } from "../read-input.ts";
import { MAX_LEVEL_BYTES } from "./read-level.ts";

const EXTENSIONS = [
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
];
const ONLY_LOOKS = /materials|texture|lights/;

/** What it throws, other than a `SkeinError`, completes "The file is not valid glTF: ...". */
export async function openGltf(bytes: Buffer, path: string, name: string): Promise<Document> {
  const [jsonBytes, binary] = splitGlb(bytes);
  const json = parse(decodeText(jsonBytes), name);
  if (!json.asset?.version) throw new Error('it has no "asset" with a version');
  dropLooks(json);

  const resources: Record<string, Uint8Array<ArrayBuffer>> = {};
  const lengths: number[] = [];
  let total = 0;
  for (const [index, buffer] of (json.buffers ?? []).entries()) {
    const data = buffer.uri ? await readBuffer(buffer.uri, path, name) : index === 0 ? binary : undefined;
    total += data?.length ?? 0;
    if (total > MAX_LEVEL_BYTES) throw new Error(`its buffers are together ${overLimit(MAX_LEVEL_BYTES)}`);
    // The space that meshopt unpacks into is in no file.
    if (!data && !buffer.extensions) throw new Error(`buffer ${index} has no data`);
    lengths.push(data?.length ?? buffer.byteLength);
    if (buffer.uri) buffer.uri = `${index}.bin`;
    if (data) resources[buffer.uri ?? GLB_BUFFER] = data as Uint8Array<ArrayBuffer>;
  }
  checkGltf(json, lengths);
  // A `Buffer` may start at any byte of a pool, and its `slice` does not copy.
  for (const [uri, data] of Object.entries(resources)) resources[uri] = new Uint8Array(data);

  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(EXTENSIONS);
  return io.registerDependencies(await loadDecoders(json)).readJSON({ json, resources });
}

function parse(text: string, name: string): GLTF.IGLTF {
  try {
    return parseJson(text);
  } catch (error) {
    checkSyntax(text, name);
    throw error;
  }
}

function dropLooks(json: GLTF.IGLTF): void {
  Object.assign(json, { images: [], textures: [], materials: [], animations: [] });
  for (const primitive of json.meshes?.flatMap(({ primitives }) => primitives) ?? [])
    delete primitive.material;
  json.extensionsRequired = json.extensionsRequired?.filter((extension) => !ONLY_LOOKS.test(extension));
}

async function readBuffer(uri: string, path: string, name: string): Promise<Buffer> {
  if (uri.startsWith("data:")) return Buffer.from(uri.slice(uri.indexOf(",") + 1), "base64");
  if (/^\w+:\/\//.test(uri)) throw new Error(`its buffer is at ${uri}, and the baker reads only files`);
  const file = join(dirname(path), decodeURIComponent(uri));
  return readLimited(file, `${file}, which ${name} needs`, MAX_LEVEL_BYTES, "Copy it too, or export a GLB.");
}

async function loadDecoders({ extensionsUsed = [] }: GLTF.IGLTF): Promise<Record<string, unknown>> {
  const decoders: Record<string, unknown> = {};
  if (extensionsUsed.includes(KHRDracoMeshCompression.EXTENSION_NAME)) {
    decoders["draco3d.decoder"] = await (await import("draco3dgltf")).default.createDecoderModule();
  }
  if (extensionsUsed.includes(EXTMeshoptCompression.EXTENSION_NAME)) {
    const { MeshoptDecoder } = await import("meshoptimizer");
    await MeshoptDecoder.ready;
    decoders["meshopt.decoder"] = MeshoptDecoder;
  }
  return decoders;
}
