import type { GltfStructure } from "../../../shared/models/check-gltf.ts";

export type Extensions = Record<string, unknown>;

/** As much of a file as is read outside three.js's loader. */
export interface GltfJson extends GltfStructure {
  asset?: { version?: unknown };
  extensions?: Extensions;
  extensionsUsed?: string[];
  extensionsRequired?: string[];
  buffers?: { uri?: string; byteLength: number; extensions?: Extensions }[];
  images?: { uri?: string; name?: string; bufferView?: number }[];
  materials?: { name?: string }[];
}
