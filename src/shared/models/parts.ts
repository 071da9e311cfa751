// A model as plain data, on its way from an importer's worker to the page. A part refers to earlier parts
// by their place among those of the same kind.

/** What sets a three.js object apart from a new one of its class. */
export interface Fields {
  plain: Record<string, unknown>;
  /** Colours, vectors and matrices. */
  numbers: Record<string, number[]>;
  textures: Record<string, number>;
}

export interface Attribute {
  array: ArrayBufferView;
  itemSize: number;
  normalized: boolean;
}

/** A texture's data as the GPU takes it. `format` and `type` are three.js's constants. */
export interface Levels {
  mipmaps: { data: ArrayBufferView; width: number; height: number }[];
  format: number;
  type: number;
  isCompressed: boolean;
}

export type Point = [x: number, y: number, z: number];

export interface Extent {
  min: Point;
  max: Point;
  center: Point;
  radius: number;
}

export interface GeometryPart {
  kind: "geometry";
  fields: Fields;
  index: number | undefined;
  attributes: [name: string, attribute: number][];
  morphs: [name: string, attributes: number[]][];
  extent: Extent;
}

export interface NodePart {
  kind: "node";
  type: string;
  /** The root has none. */
  parent: number | undefined;
  fields: Fields;
  geometry?: number;
  material?: number | number[];
  /** Of a mesh that is skinned or instanced. three.js would work it out vertex by vertex, in mid-frame. */
  extent?: Extent;
  instances?: { matrices: number; colors: number | undefined };
}

interface SkinPart {
  kind: "skin";
  meshes: number[];
  bones: number[];
  inverses: Float32Array;
}

export type Part =
  | GeometryPart
  | NodePart
  | SkinPart
  | { kind: "image"; bitmap?: object; levels?: Levels }
  | { kind: "texture"; image: number; fields: Fields }
  /** Several may have one `index`: a file's material has a variant for meshes without normals, and so on. */
  | { kind: "material"; type: string; index: number; fields: Fields }
  | ({ kind: "attribute"; isInstanced: boolean } & Attribute)
  | { kind: "aim"; light: number; target: number }
  | { kind: "clip"; name: string; duration: number; userData: Record<string, unknown> }
  /** Of the last clip. */
  | { kind: "track"; type: string; name: string; times: Float32Array; values: Float32Array; mode: number };
