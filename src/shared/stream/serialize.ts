import { checkChoice, checkInteger, checkRange, SkeinError } from "../errors.ts";
import { bytesOf, concat } from "../parts.ts";
import {
  type Codecs,
  codecsFor,
  HAS_BLOOM,
  HAS_RESOURCES,
  type LayoutOverrides,
  type RecordCodec,
} from "./layouts.ts";
import {
  type DrawGroup,
  type FrameLight,
  type FrameMaterial,
  type FrameMesh,
  type FrameResources,
  type FrameTexture,
  type FrameViewport,
  LIMITS,
  MATRIX_FLOATS,
  PASSES,
  type SceneFrame,
  VERTEX_FLOATS,
} from "./terms.ts";

/** A `SceneFrame` in which lists, and the fields of a material or a light, may be left out. */
export interface FrameToSend extends Pick<SceneFrame, "id" | "viewports" | "bloom"> {
  resources?: Partial<Omit<FrameResources, "materials"> & { materials: Partial<FrameMaterial>[] }>;
  lights?: (Pick<FrameLight, "type"> & Partial<FrameLight>)[];
  groups?: DrawGroup[];
}

/** The bytes of one WebSocket message. Throws `bad-argument` for what the format cannot hold. */
export function serializeFrame(frame: FrameToSend, layouts?: LayoutOverrides): Uint8Array<ArrayBuffer> {
  const codecs = codecsFor(layouts);
  const { id, viewports, resources, lights = [], groups = [], bloom } = frame;
  const flags = (resources ? HAS_RESOURCES : 0) | (bloom ? HAS_BLOOM : 0);
  countOf(
    "instances",
    groups.reduce((sum, { materials }) => sum + materials.length, 0),
  );
  const numbered = lights.map((light) => {
    const type = codecs.lightTypes.indexOf(checkChoice("light type", light.type, codecs.lightTypes));
    return { ...light, type };
  });
  return concat([
    words(
      whole("The frame's id", id),
      flags,
      countOf("viewports", viewports.length),
      countOf("lights", lights.length),
      countOf("groups", groups.length),
    ),
    ...viewports.flatMap(viewportParts),
    ...(resources ? resourceParts(resources, codecs) : []),
    records(codecs.light, numbered),
    ...groups.flatMap(groupParts),
    ...(bloom ? bloomParts(bloom) : []),
  ]);
}

function viewportParts({ x, y, width, height, view, projection }: FrameViewport): Uint8Array[] {
  const most = LIMITS.viewportPixels;
  return [
    words(
      checkInteger("A viewport's x", x, 0, most),
      checkInteger("A viewport's y", y, 0, most),
      checkInteger("A viewport's width", width, 0, most - x),
      checkInteger("A viewport's height", height, 0, most - y),
    ),
    floats(withLength("A viewport's view", view, MATRIX_FLOATS)),
    floats(withLength("A viewport's projection", projection, MATRIX_FLOATS)),
  ];
}

function resourceParts(resources: NonNullable<FrameToSend["resources"]>, codecs: Codecs): Uint8Array[] {
  const { meshes = [], textures = [], materials = [] } = resources;
  return [
    words(
      countOf("resources", meshes.length),
      countOf("resources", textures.length),
      countOf("materials", materials.length),
    ),
    ...meshes.flatMap((mesh) => meshParts(mesh, codecs)),
    ...textures.flatMap(textureParts),
    records(codecs.material, materials),
  ];
}

function meshParts({ id, vertices, indices }: FrameMesh, codecs: Codecs): Uint8Array[] {
  const count = Math.ceil(vertices.length / VERTEX_FLOATS);
  withLength(`Mesh ${id}'s list of vertices`, vertices, count * VERTEX_FLOATS);
  const head = words(whole("A mesh's id", id), count, indices.length);
  if (codecs.hasOwnVertex) return [head, floats(vertices), wordsOf(indices)];
  const each = Array.from({ length: count }, (_, index) => {
    const numbers = [...vertices.slice(index * VERTEX_FLOATS, (index + 1) * VERTEX_FLOATS)];
    return { position: numbers.slice(0, 3), normal: numbers.slice(3, 6), uv: numbers.slice(6) };
  });
  return [head, records(codecs.vertex, each), wordsOf(indices)];
}

function textureParts({ id, width, height, pixels }: FrameTexture): Uint8Array[] {
  const side = (name: string, value: number) =>
    checkInteger(`Texture ${id}'s ${name}`, value, 0, LIMITS.texturePixels);
  return [
    words(whole("A texture's id", id), side("width", width), side("height", height)),
    withLength(`Texture ${id}'s list of pixels`, pixels, 4 * width * height),
  ];
}

function groupParts({ mesh, indexCount, pass, transforms, materials }: DrawGroup): Uint8Array[] {
  return [
    words(
      whole("A draw group's mesh", mesh),
      whole("A draw group's indexCount", indexCount),
      materials.length,
      PASSES.indexOf(checkChoice("pass", pass, PASSES)),
    ),
    floats(withLength("A draw group's list of transforms", transforms, materials.length * MATRIX_FLOATS)),
    wordsOf(materials),
  ];
}

function bloomParts({
  enabled,
  threshold,
  intensity,
  softKnee,
}: NonNullable<SceneFrame["bloom"]>): Uint8Array[] {
  const settings = Object.entries({ threshold, intensity, softKnee });
  return [
    words(enabled ? 1 : 0),
    floats(settings.map(([name, value]) => checkRange(`bloom.${name}`, value, 0, 1e6))),
  ];
}

function records<Shape extends object>(codec: RecordCodec<Shape>, list: Partial<Shape>[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(list.length * codec.bytes));
  for (const [index, record] of list.entries()) codec.write(view, index * codec.bytes, record);
  return bytesOf(view);
}

const words = (...numbers: number[]) => wordsOf(numbers);
const wordsOf = (list: ArrayLike<number>) =>
  bytesOf(list instanceof Uint32Array ? list : new Uint32Array(list));
const floats = (list: ArrayLike<number>) =>
  bytesOf(list instanceof Float32Array ? list : new Float32Array(list));
const whole = (name: string, value: number) => checkInteger(name, value, 0, 2 ** 32 - 1);
const countOf = (things: keyof typeof LIMITS, count: number) =>
  checkInteger(`The number of ${things} in a frame`, count, 0, LIMITS[things]);

function withLength<List extends ArrayLike<number>>(name: string, list: List, length: number): List {
  if (list?.length === length) return list;
  throw new SkeinError("bad-argument", `${name} has ${list?.length ?? "no"} numbers.`, `Give ${length}.`);
}
