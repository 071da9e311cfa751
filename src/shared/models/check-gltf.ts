// Checks that glTF libraries leave out: they read past a short buffer as zeros, allocate whatever a count
// asks for, and drop or trip over a reference to nothing. Each error completes "It is not valid glTF: ...".

import { viewOf } from "../parts.ts";
import { MAX_NODE_DEPTH, MAX_NODES, MAX_UNPACKED_BYTES } from "./contract.ts";

type Index = number | undefined;
/** What a buffer view of meshopt unpacks to. */
type Packed = { count?: number; byteStride?: number };

export interface GltfStructure {
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: { children?: number[]; mesh?: number; skin?: number; camera?: number }[];
  meshes?: { primitives: { attributes: Record<string, number>; indices?: number; material?: number }[] }[];
  skins?: { joints: number[]; inverseBindMatrices?: number }[];
  accessors?: {
    bufferView?: number;
    byteOffset?: number;
    count: number;
    type: string;
    componentType: number;
  }[];
  bufferViews?: {
    buffer: number;
    byteOffset?: number;
    byteLength: number;
    byteStride?: number;
    extensions?: Record<string, unknown>;
  }[];
  animations?: { channels: { target: { node?: number } }[]; samplers: { input: number; output: number }[] }[];
  materials?: unknown[];
  cameras?: unknown[];
}

const GLB = { magic: 0x46546c67, version: 4, length: 8, firstChunk: 12, chunkHeader: 8 } as const;
const ELEMENTS: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };
const COMPONENT_BYTES: Record<number, number> = { 5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4 };

/** The JSON and the binary chunk of a GLB. Any other file is taken as JSON alone. */
export function splitGlb(bytes: Uint8Array): [json: Uint8Array, binary?: Uint8Array] {
  const view = viewOf(bytes);
  const word = (at: number) => (at + 4 <= bytes.length ? view.getUint32(at, true) : Infinity);
  if (word(0) !== GLB.magic) return [bytes];
  const length = Math.max(word(GLB.length), GLB.firstChunk + GLB.chunkHeader);
  if (bytes.length < length) {
    throw new Error(`it is cut short at ${bytes.length} bytes${length < Infinity ? ` of ${length}` : ""}`);
  }
  if (word(GLB.version) !== 2) throw new Error(`it is a GLB of version ${word(GLB.version)}, not 2`);
  const chunkAt = (at: number) => bytes.subarray(at + GLB.chunkHeader, at + GLB.chunkHeader + word(at));
  const json = chunkAt(GLB.firstChunk);
  const next = GLB.firstChunk + GLB.chunkHeader + json.length;
  return next < length ? [json, chunkAt(next)] : [json];
}

/** `lengths` are those of the buffers. */
export function checkGltf(json: GltfStructure, lengths: number[]): void {
  checkSizes(json, lengths);
  checkReferences(json);
  checkTree(json);
}

function checkSizes({ bufferViews = [], accessors = [] }: GltfStructure, lengths: number[]): void {
  let decoded = 0;
  for (const [index, { buffer, byteOffset = 0, byteLength, extensions }] of bufferViews.entries()) {
    for (const packed of Object.values(extensions ?? {}) as (Packed | null)[])
      decoded += Math.abs((packed?.count ?? 0) * (packed?.byteStride ?? 0)) || 0;
    if (decoded > MAX_UNPACKED_BYTES) throw new Error("its packed buffer views hold over 1 GiB");
    if (!(byteOffset + byteLength <= lengths[buffer]!)) {
      throw new Error(`bufferViews[${index}] runs past the end of buffer ${buffer}, which may be cut short`);
    }
  }
  let unpacked = 0;
  for (const [index, { bufferView, byteOffset = 0, count, type, componentType }] of accessors.entries()) {
    const itemBytes = ELEMENTS[type]! * COMPONENT_BYTES[componentType]!;
    if (!(count * itemBytes >= 0)) throw new Error(`accessors[${index}] has no valid type and count`);
    unpacked += count * itemBytes;
    if (unpacked > MAX_UNPACKED_BYTES) throw new Error("its accessors hold over 1 GiB");
    if (bufferView === undefined) continue;
    const view = bufferViews[bufferView];
    if (!view || byteOffset + (count - 1) * (view.byteStride ?? itemBytes) + itemBytes > view.byteLength) {
      throw new Error(`accessors[${index}] runs past the end of bufferViews[${bufferView}]`);
    }
  }
}

function checkReferences(json: GltfStructure): void {
  function refer<Item>(from: string, items: Item[] = [], ...links: Link<Item>[]): void {
    for (const [place, item] of items.entries()) {
      for (const [noun, targets, indicesOf] of links) {
        const stray = indicesOf(item).find((index) => index !== undefined && !targets?.[index]);
        if (stray !== undefined)
          throw new Error(`${from}[${place}] has ${noun} ${stray}, which is not there`);
      }
    }
  }
  type Link<Item> = [noun: string, targets: unknown[] | undefined, indicesOf: (item: Item) => Index[]];
  const { scene, scenes, nodes, meshes, skins, accessors, materials, cameras } = json;

  if (scene !== undefined && !scenes?.[scene]) throw new Error(`it shows scene ${scene}, which is not there`);
  refer("scenes", scenes, ["node", nodes, (each) => each.nodes ?? []]);
  refer(
    "nodes",
    nodes,
    ["child", nodes, (node) => node.children ?? []],
    ["mesh", meshes, (node) => [node.mesh]],
    ["skin", skins, (node) => [node.skin]],
    ["camera", cameras, (node) => [node.camera]],
  );
  refer(
    "meshes",
    meshes,
    [
      "accessor",
      accessors,
      (mesh) => mesh.primitives.flatMap((p) => [...Object.values(p.attributes), p.indices]),
    ],
    ["material", materials, (mesh) => mesh.primitives.map((p) => p.material)],
  );
  refer(
    "skins",
    skins,
    ["joint", nodes, (skin) => skin.joints],
    ["accessor", accessors, (skin) => [skin.inverseBindMatrices]],
  );
  refer(
    "animations",
    json.animations,
    ["node", nodes, (clip) => clip.channels.map(({ target }) => target.node)],
    ["accessor", accessors, (clip) => clip.samplers.flatMap(({ input, output }) => [input, output])],
  );
}

function checkTree({ nodes = [] }: GltfStructure): void {
  if (nodes.length > MAX_NODES)
    throw new Error(`it has ${nodes.length} nodes, over the limit of ${MAX_NODES}`);
  const parents = parentsOf(nodes);
  for (const start of nodes.keys()) {
    for (let depth = 0, at = parents[start]; at !== undefined; at = parents[at]) {
      if (at === start) throw new Error(`nodes[${start}] is its own ancestor`);
      if (++depth > MAX_NODE_DEPTH) throw new Error(`its nodes are nested over ${MAX_NODE_DEPTH} deep`);
    }
  }
}

export function parentsOf(nodes: NonNullable<GltfStructure["nodes"]>): Index[] {
  const parents: Index[] = nodes.map(() => undefined);
  for (const [index, { children = [] }] of nodes.entries()) {
    for (const child of children) {
      if (parents[child] !== undefined) throw new Error(`nodes[${child}] has two parents`);
      parents[child] = index;
    }
  }
  return parents;
}
