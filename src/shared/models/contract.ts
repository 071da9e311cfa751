// What the page, an importer's worker and a decoder's worker agree on.

import type { Attribute, Levels, Part, Point } from "./parts.ts";

export const MAX_MODEL_BYTES = 2 ** 29;
export const MAX_UNPACKED_BYTES = 2 ** 30;
export const MAX_NODES = 200_000;
export const MAX_NODE_DEPTH = 500;
/** What every WebGPU device takes. */
export const MAX_TEXTURE_SIDE = 8192;
export const MAX_IMAGE_SIDE = 16_384;

export type FormatName = "gltf" | "fbx";
export type DecoderName = "draco" | "meshopt" | "ktx2";

export interface Decoders {
  draco(
    data: ArrayBuffer,
    ids: Record<string, number>,
    types: Record<string, string>,
  ): Promise<{ index: Attribute | undefined; attributes: Record<string, Attribute> }>;
  meshopt(
    count: number,
    stride: number,
    data: Uint8Array,
    mode: string,
    filter?: string,
  ): Promise<Uint8Array>;
  ktx2(data: Uint8Array): Promise<Levels>;
}

export interface ModelFile {
  /** For messages. */
  name: string;
  /** What the paths in the file are relative to. */
  base: string;
  chunks: Uint8Array[];
}

/** How the file measured things. The model itself is in metres, with Y up. */
export interface ModelUnit {
  readonly metres: number;
  /** Such as `+Z`. */
  readonly up: string;
}

export interface ModelFacts {
  triangles: number;
  min: Point;
  max: Point;
  unit: ModelUnit;
  /** By the file's own indices, used or not. */
  materialNames: string[];
  extensions: Record<string, unknown>;
  warnings: string[];
}

/** Comes through the port that `parse` is given, since a call's result cannot hand over its buffers. */
export type ImportNews = { filesRead: number; files: number; bytes: number } | { parts: Part[] };

/** One file at a time: `open`, `parse`, then `sendParts` until it says that there are no more. */
export interface ImporterApi<Port> {
  /** Returns those of `decoders` that the file has a use for. */
  open(file: ModelFile, decoders: DecoderName[]): DecoderName[];
  parse(page: Port, decoders: Partial<Record<DecoderName, Port>>): Promise<ModelFacts>;
  sendParts(): boolean;
}

export interface DecoderApi<Port> {
  /** Answers an importer at the other end of `port`. */
  connect(port: Port, gpuFeatures: string[]): void;
}
