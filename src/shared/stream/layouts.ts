// The bytes of a scene frame, for writer and reader. All is little-endian.

import { checkChoice, checkInteger, SkeinError } from "../errors.ts";
import { type FrameLight, type FrameMaterial, LIGHT_TYPES, type LightType } from "./terms.ts";

export const HAS_RESOURCES = 1;
export const HAS_BLOOM = 2;

const NUMBER_BYTES = { f32: 4, i32: 4, u32: 4, u16: 2, u8: 1 };
const MAX_RECORD_BYTES = 1024;

type NumberType = keyof typeof NUMBER_BYTES;
/** Where a field starts in its record. Its numbers are `f32` unless it says otherwise. */
export type FieldPlace = number | { offset: number; type: NumberType };

interface RecordLayout<Field extends string> {
  bytes: number;
  /** A field that is left out is not on the wire, and has its default. */
  fields: { [Name in Field]?: FieldPlace };
}

/** The records that the frame format leaves to the sender. */
export interface Layouts {
  vertex: RecordLayout<"position" | "normal" | "uv">;
  material: RecordLayout<keyof FrameMaterial>;
  /** `types` are in the order of their numbers. */
  light: RecordLayout<keyof FrameLight> & { types: readonly LightType[] };
}

/** What is given replaces that part of Skein's own layouts. */
export type LayoutOverrides = { [Name in keyof Layouts]?: Partial<Layouts[Name]> };

/** Skein's own records for a vertex, a material and a light. */
export const DEFAULT_LAYOUTS: Readonly<Layouts> = {
  vertex: { bytes: 32, fields: { position: 0, normal: 12, uv: 24 } },
  material: {
    bytes: 64,
    fields: {
      color: 0,
      opacity: 12,
      emissive: 16,
      metalness: 28,
      roughness: 32,
      texture: { offset: 36, type: "i32" },
      unlit: { offset: 40, type: "u32" },
      uvScale: 48,
      uvOffset: 56,
    },
  },
  light: {
    bytes: 64,
    fields: {
      position: 0,
      type: { offset: 12, type: "u32" },
      direction: 16,
      range: 28,
      color: 32,
      intensity: 44,
      innerAngle: 48,
      outerAngle: 52,
      decay: 56,
    },
    types: LIGHT_TYPES,
  },
};

export const DEFAULT_MATERIAL: Readonly<FrameMaterial> = {
  color: [0.85, 0.87, 0.9],
  opacity: 1,
  emissive: [0, 0, 0],
  metalness: 0,
  roughness: 0.7,
  texture: -1,
  unlit: 0,
  uvScale: [1, 1],
  uvOffset: [0, 0],
};

const DEFAULT_VERTEX = { position: [0, 0, 0], normal: [0, 0, 0], uv: [0, 0] };

const DEFAULT_LIGHT: Omit<FrameLight, "type"> & { type: number } = {
  type: 0,
  position: [0, 0, 0],
  direction: [0, -1, 0],
  color: [1, 1, 1],
  intensity: 1,
  range: 0,
  decay: 2,
  innerAngle: 0,
  outerAngle: Math.PI / 4,
};

type Values = Record<string, number | number[]>;

/** Reads and writes one kind of record. */
export class RecordCodec<Shape extends object> {
  readonly bytes: number;
  private readonly places: { name: string; offset: number; type: NumberType; length: number }[];

  constructor(
    kind: string,
    { bytes, fields }: RecordLayout<string>,
    private readonly defaults: Shape,
  ) {
    this.bytes = checkInteger(`layouts.${kind}.bytes`, bytes, 1, MAX_RECORD_BYTES);
    checkKeys(`layouts.${kind}.fields`, fields, defaults);
    this.places = Object.entries(fields).flatMap(([name, place]) => {
      if (place === undefined) return [];
      const { offset, type = "f32" } = typeof place === "object" && place ? place : { offset: place };
      checkChoice("number type", type, Object.keys(NUMBER_BYTES));
      checkInteger(`The offset of layouts.${kind}.fields.${name}`, offset, 0, MAX_RECORD_BYTES);
      const { length } = [(defaults as Values)[name]].flat();
      const end = offset + length * NUMBER_BYTES[type];
      if (end <= bytes) return { name, offset, type, length };
      const problem = `A ${kind} has ${bytes} bytes, but its field ${name} ends at byte ${end}.`;
      throw new SkeinError(
        "bad-argument",
        problem,
        `Give the sender's own offsets as layouts.${kind}.fields.`,
      );
    });
  }

  read(view: DataView, at: number): Shape {
    const record = { ...this.defaults } as Values;
    for (const { name, offset, type, length } of this.places) {
      const numbers: number[] = [];
      for (let i = 0; i < length; i++) numbers.push(get(view, at + offset + i * NUMBER_BYTES[type], type));
      record[name] = length === 1 ? numbers[0]! : numbers;
    }
    return record as Shape;
  }

  write(view: DataView, at: number, record: Partial<Shape>): void {
    for (const { name, offset, type, length } of this.places) {
      const value = (record as Values)[name] ?? (this.defaults as Values)[name]!;
      for (let i = 0; i < length; i++)
        set(view, at + offset + i * NUMBER_BYTES[type], type, typeof value === "number" ? value : value[i]!);
    }
  }
}

export type Codecs = ReturnType<typeof compile>;

const compiled = new WeakMap<LayoutOverrides, Codecs>();
const NO_OVERRIDES = {};

/** Throws `bad-argument` for a layout that cannot be. */
export function codecsFor(overrides: LayoutOverrides = NO_OVERRIDES): Codecs {
  checkKeys("layouts", overrides, DEFAULT_LAYOUTS);
  if (!compiled.has(overrides)) compiled.set(overrides, compile(overrides));
  return compiled.get(overrides)!;
}

function compile(overrides: LayoutOverrides) {
  for (const name of ["vertex", "material", "light"] as const)
    checkKeys(`layouts.${name}`, overrides[name] ?? {}, DEFAULT_LAYOUTS[name]);
  const light = { ...DEFAULT_LAYOUTS.light, ...overrides.light };
  return {
    vertex: new RecordCodec("vertex", { ...DEFAULT_LAYOUTS.vertex, ...overrides.vertex }, DEFAULT_VERTEX),
    /** Such vertices need no converting. */
    hasOwnVertex: overrides.vertex === undefined,
    material: new RecordCodec<FrameMaterial>(
      "material",
      { ...DEFAULT_LAYOUTS.material, ...overrides.material },
      DEFAULT_MATERIAL,
    ),
    light: new RecordCodec("light", light, DEFAULT_LIGHT),
    lightTypes: [light.types].flat().map((type) => checkChoice("light type", type, LIGHT_TYPES)),
  };
}

function checkKeys(name: string, given: unknown, known: object): void {
  const keys = Object.keys(known);
  if (typeof given !== "object" || given === null || Array.isArray(given))
    throw new SkeinError(
      "bad-argument",
      `${name} is not an object.`,
      `Give one with any of ${keys.join(", ")}.`,
    );
  for (const key of Object.keys(given)) checkChoice(`key of ${name} called`, key, keys);
}

function get(view: DataView, at: number, type: NumberType): number {
  if (type === "f32") return view.getFloat32(at, true);
  if (type === "i32") return view.getInt32(at, true);
  if (type === "u32") return view.getUint32(at, true);
  return type === "u16" ? view.getUint16(at, true) : view.getUint8(at);
}

function set(view: DataView, at: number, type: NumberType, value: number): void {
  if (type === "f32") view.setFloat32(at, value, true);
  else if (type === "u16") view.setUint16(at, value, true);
  else if (type === "u8") view.setUint8(at, value);
  else view.setUint32(at, value, true);
}
