// Opens a glTF or GLB file for its geometry alone: no image is read, and nothing is fetched.

import { dirname, join } from "node:path";
import { Accessor, type Document, GLB_BUFFER, type GLTF, Logger, NodeIO } from "@gltf-transform/core";
import {
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
} from "@gltf-transform/extensions";
import { checkSyntax } from "../../shared/json-syntax.ts";
import { decodeText, readLimited } from "../read-input.ts";
import { MAX_LEVEL_BYTES } from "./read-level.ts";

const EXTENSIONS = [
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
];
const ONLY_LOOKS = /materials|texture|lights/;
const MAX_UNPACKED_BYTES = 2 ** 30;
const GLB = { length: 8, firstChunk: 12, chunkHeader: 8 } as const;

/** What it throws, other than a `SkeinError`, completes "The file is not valid glTF: ...". */
export async function openGltf(bytes: Buffer, path: string, name: string): Promise<Document> {
  const [jsonBytes, binary] = bytes.toString("latin1", 0, 4) === "glTF" ? splitGlb(bytes) : [bytes];
  const json = parse(decodeText(jsonBytes!), name);
  if (!json.asset?.version) throw new Error('it has no "asset" with a version');
  dropLooks(json);

  const resources: Record<string, Uint8Array<ArrayBuffer>> = {};
  const lengths: number[] = [];
  for (const [index, buffer] of (json.buffers ?? []).entries()) {
    const data = buffer.uri ? await readBuffer(buffer.uri, path, name) : index === 0 ? binary : undefined;
    // The space that meshopt unpacks into is in no file.
    if (!data && !buffer.extensions) throw new Error(`buffer ${index} has no data`);
    lengths.push(data?.length ?? buffer.byteLength);
    if (buffer.uri) buffer.uri = `${index}.bin`;
    if (data) resources[buffer.uri ?? GLB_BUFFER] = new Uint8Array(data);
  }
  checkSizes(json, lengths);

  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(EXTENSIONS);
  return io.registerDependencies(await loadDecoders(json)).readJSON({ json, resources });
}

function splitGlb(bytes: Buffer): Buffer[] {
  const length = bytes.length < GLB.firstChunk + GLB.chunkHeader ? Infinity : bytes.readUInt32LE(GLB.length);
  if (bytes.length < length) throw new Error(`it is cut short at ${bytes.length} bytes`);
  const chunks: Buffer[] = [];
  for (
    let at = GLB.firstChunk;
    at < length && chunks.length < 2;
    at += GLB.chunkHeader + chunks.at(-1)!.length
  ) {
    chunks.push(bytes.subarray(at + GLB.chunkHeader, at + GLB.chunkHeader + bytes.readUInt32LE(at)));
  }
  return chunks;
}

function parse(text: string, name: string): GLTF.IGLTF {
  try {
    return JSON.parse(text);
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

/** The library reads past the end of a short buffer as zeros, and allocates whatever a count asks for. */
function checkSizes(
  { bufferViews = [], accessors = [], nodes = [], meshes = [] }: GLTF.IGLTF,
  lengths: number[],
) {
  for (const [index, { buffer, byteOffset = 0, byteLength }] of bufferViews.entries()) {
    if (!(byteOffset + byteLength <= lengths[buffer]!)) {
      throw new Error(`bufferViews[${index}] runs past the end of buffer ${buffer}, which may be cut short`);
    }
  }
  let unpacked = 0;
  for (const [index, { bufferView, byteOffset = 0, count, type, componentType }] of accessors.entries()) {
    const itemBytes = Accessor.getElementSize(type) * Accessor.getComponentSize(componentType);
    unpacked += count * itemBytes;
    if (!(unpacked <= MAX_UNPACKED_BYTES)) throw new Error("its accessors hold over 1 GiB");
    if (bufferView === undefined) continue;
    const view = bufferViews[bufferView];
    if (!view || byteOffset + (count - 1) * (view.byteStride ?? itemBytes) + itemBytes > view.byteLength) {
      throw new Error(`accessors[${index}] runs past the end of bufferViews[${bufferView}]`);
    }
  }
  // It also takes a reference to nothing for no reference, which would drop a part of the level unnoticed.
  for (const [index, { mesh }] of nodes.entries()) {
    if (mesh !== undefined && !meshes[mesh])
      throw new Error(`nodes[${index}] has mesh ${mesh}, which is not there`);
  }
  for (const [index, { primitives }] of meshes.entries()) {
    const used = primitives.flatMap(({ attributes, indices }) => [attributes.POSITION, indices]);
    const stray = used.find((accessor) => accessor !== undefined && !accessors[accessor]);
    if (stray !== undefined) throw new Error(`meshes[${index}] has accessor ${stray}, which is not there`);
  }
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
