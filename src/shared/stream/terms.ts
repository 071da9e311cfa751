// What a scene frame holds, as `serializeFrame` takes it and `deserializeFrame` gives it.

import type { Triple } from "../vectors.ts";

/** In the order of their numbers on the wire. */
export const PASSES = ["opaque", "double-sided", "transparent"] as const;
/** How a draw group treats backs and blending. */
export type Pass = (typeof PASSES)[number];

export const LIGHT_TYPES = ["directional", "point", "spot", "ambient", "hemisphere"] as const;
/** The kinds of light that a frame may have. */
export type LightType = (typeof LIGHT_TYPES)[number];

/** All that one message of a streamer holds. */
export interface SceneFrame {
  id: number;
  viewports: FrameViewport[];
  /** Only in a frame that changes them. */
  resources?: FrameResources;
  lights: FrameLight[];
  groups: DrawGroup[];
  bloom?: Bloom;
}

/** In pixels from the top left. */
export interface FrameViewport {
  x: number;
  y: number;
  width: number;
  height: number;
  /** Row-major. */
  view: ArrayLike<number>;
  /** Row-major, with Y pointing down and a depth of 0 to 1. */
  projection: ArrayLike<number>;
}

/** What a frame changes of the meshes, textures and materials that the receiver keeps. */
export interface FrameResources {
  /** Each replaces the mesh with its id. One with no vertices removes it. */
  meshes: FrameMesh[];
  /** Each replaces the texture with its id. One with no pixels removes it. */
  textures: FrameTexture[];
  /** The whole table, by id. An empty list leaves the table as it was. */
  materials: FrameMaterial[];
}

/** Triangles that draw groups name by id. */
export interface FrameMesh {
  id: number;
  /** Eight numbers each: position, normal and UV. */
  vertices: Float32Array;
  /** Three for each triangle, counter-clockwise from its front. */
  indices: Uint32Array;
}

/** An image that materials name by id. */
export interface FrameTexture {
  id: number;
  width: number;
  height: number;
  /** RGBA, in sRGB. The first row is at V = 0. */
  pixels: Uint8Array;
}

/** Colours are linear. */
export interface FrameMaterial {
  color: Triple;
  /** Counts only in the transparent pass. */
  opacity: number;
  emissive: Triple;
  metalness: number;
  roughness: number;
  /** A texture's id, or -1. */
  texture: number;
  /** 1 shows the colour as it is, whatever the lights. */
  unlit: number;
  uvScale: [number, number];
  uvOffset: [number, number];
}

/** In three.js's units. */
export interface FrameLight {
  type: LightType;
  position: Triple;
  /** The way that it shines. A hemisphere lights the surfaces that face against it. */
  direction: Triple;
  color: Triple;
  intensity: number;
  /** Where it has faded to nothing, or 0 for nowhere. */
  range: number;
  decay: number;
  /** Radians from a spot's axis, between which it fades. */
  innerAngle: number;
  outerAngle: number;
}

/** The instances of one mesh in one pass. */
export interface DrawGroup {
  mesh: number;
  /** How many of the mesh's indices to draw, from the first. */
  indexCount: number;
  pass: Pass;
  /** A row-major 4x4 matrix for each instance. */
  transforms: Float32Array;
  /** A material's id for each instance. */
  materials: Uint32Array;
}

/** A frame's glow. */
export interface Bloom {
  enabled: boolean;
  /** What is brighter than this glows. */
  threshold: number;
  intensity: number;
  /** The glow sets in gradually, from this share of the threshold below it. */
  softKnee: number;
}

export const VERTEX_FLOATS = 8;
export const MATRIX_FLOATS = 16;

export const LIMITS = {
  viewports: 16,
  /** How far right or down a viewport may reach. */
  viewportPixels: 8192,
  lights: 256,
  groups: 65_536,
  instances: 500_000,
  /** Each of meshes and textures, in one frame. */
  resources: 65_536,
  materials: 262_144,
  texturePixels: 8192,
} as const;
