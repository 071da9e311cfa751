import { SkeinError } from "../errors.ts";
import { bytesOf } from "../parts.ts";
import { type Codecs, codecsFor, type LayoutOverrides } from "./layouts.ts";
import {
  badFrame,
  GROUP_HEAD_BYTES,
  type Outline,
  outlineOf,
  RESOURCE_HEAD_BYTES,
  TRANSFORM_BYTES,
} from "./outline.ts";
import {
  type Bloom,
  type DrawGroup,
  type FrameLight,
  type FrameMaterial,
  type FrameMesh,
  type FrameTexture,
  type FrameViewport,
  LIMITS,
  MATRIX_FLOATS,
  PASSES,
  type SceneFrame,
  VERTEX_FLOATS,
} from "./terms.ts";

/** A view times a projection must still fit a float. */
const LARGEST_NUMBER = 1e18;

/**
 * Reads one frame, or throws `bad-frame` with the section and the offset. Its arrays are views of `bytes`
 * where they can be. It cannot know what earlier frames sent, so it takes any mesh and material id.
 */
export function deserializeFrame(
  bytes: ArrayBuffer | ArrayBufferView,
  layouts?: LayoutOverrides,
): SceneFrame {
  if (!(bytes instanceof ArrayBuffer) && !ArrayBuffer.isView(bytes))
    throw new SkeinError("bad-argument", "The frame is not bytes.", "Give an ArrayBuffer or a Uint8Array.");
  return readFrame(bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : bytesOf(bytes), codecsFor(layouts))
    .frame;
}

export function readFrame(bytes: Uint8Array, codecs: Codecs): { frame: SceneFrame; outline: Outline } {
  const reader = new FrameReader(bytes, codecs);
  const { vertex, material, light } = codecs;
  const outline = outlineOf(reader.view, {
    vertex: vertex.bytes,
    material: material.bytes,
    light: light.bytes,
  });
  const { viewports, resources, lights, groups, bloom } = outline;
  const frame: SceneFrame = {
    id: reader.word(0),
    viewports: viewports.map(reader.viewport, reader),
    lights: lights.map(reader.light, reader),
    groups: groups.map(reader.group, reader),
  };
  if (resources !== undefined) {
    frame.resources = {
      meshes: resources.meshes.map(reader.mesh, reader),
      textures: resources.textures.map(reader.texture, reader),
      materials: resources.materials.map(reader.material, reader),
    };
  }
  if (bloom !== undefined) frame.bloom = reader.bloom(bloom);
  return { frame, outline };
}

const NOT_FINITE = "one of its numbers is not finite";
const isFiniteRecord = (record: object) => Object.values(record).flat().every(Number.isFinite);
const otherLayoutOf = (records: string) =>
  `The likely cause is another layout of ${records}. Give the sender's own in the "layouts" option.`;

/** Each method reads the part at an offset of the outline. */
class FrameReader {
  readonly view: DataView;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly codecs: Codecs,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  word(at: number): number {
    return this.view.getUint32(at, true);
  }

  viewport(at: number, index: number): FrameViewport {
    const [x = 0, y = 0, width = 0, height = 0] = this.array(Uint32Array, at, 4);
    if (Math.max(x + width, y + height) > LIMITS.viewportPixels) {
      const cause = `it reaches to (${x + width}, ${y + height}), and the limit is ${LIMITS.viewportPixels} pixels`;
      throw badFrame(`viewport ${index}`, at, cause);
    }
    const both = this.finite(`viewport ${index}`, at + 16, 2 * MATRIX_FLOATS);
    return {
      x,
      y,
      width,
      height,
      view: both.subarray(0, MATRIX_FLOATS),
      projection: both.subarray(MATRIX_FLOATS),
    };
  }

  mesh(at: number, index: number): FrameMesh {
    const count = this.word(at + 4);
    const indicesAt = at + RESOURCE_HEAD_BYTES + count * this.codecs.vertex.bytes;
    const indices = this.array(Uint32Array, indicesAt, this.word(at + 8));
    const wrong = firstAtLeast(indices, count);
    if (wrong !== -1) {
      const cause = `index ${indices[wrong]} is out of range, since mesh ${this.word(at)} has ${count} vertices`;
      throw badFrame(`the resources' mesh ${index}`, indicesAt + 4 * wrong, cause);
    }
    return { id: this.word(at), vertices: this.vertices(at + RESOURCE_HEAD_BYTES, count), indices };
  }

  texture(at: number, index: number): FrameTexture {
    const [id = 0, width = 0, height = 0] = this.array(Uint32Array, at, 3);
    if (Math.max(width, height) > LIMITS.texturePixels) {
      const cause = `it is ${width} by ${height} pixels, and the limit is ${LIMITS.texturePixels} a side`;
      throw badFrame(`the resources' texture ${index}`, at + 4, cause);
    }
    const start = at + RESOURCE_HEAD_BYTES;
    return { id, width, height, pixels: this.bytes.subarray(start, start + 4 * width * height) };
  }

  material(at: number, index: number): FrameMaterial {
    const material = this.codecs.material.read(this.view, at);
    // Bloom would spread one such pixel over the picture.
    if (isFiniteRecord(material)) return material;
    throw badFrame(`the resources' material ${index}`, at, NOT_FINITE, otherLayoutOf("materials"));
  }

  light(at: number, index: number): FrameLight {
    const light = this.codecs.light.read(this.view, at);
    const type = this.codecs.lightTypes[light.type];
    // One such light would blacken every surface.
    const isSound = isFiniteRecord(light);
    if (type !== undefined && isSound) return { ...light, type };
    const cause = isSound ? `light type ${light.type} is unknown` : NOT_FINITE;
    throw badFrame(`light ${index}`, at, cause, otherLayoutOf("lights"));
  }

  group(at: number): DrawGroup {
    const count = this.word(at + 8);
    return {
      mesh: this.word(at),
      indexCount: this.word(at + 4),
      pass: PASSES[this.word(at + 12)]!,
      transforms: this.array(Float32Array, at + GROUP_HEAD_BYTES, count * MATRIX_FLOATS),
      materials: this.array(Uint32Array, at + GROUP_HEAD_BYTES + count * TRANSFORM_BYTES, count),
    };
  }

  bloom(at: number): Bloom {
    const [threshold = 0, intensity = 0, softKnee = 0] = this.finite("the post-process settings", at + 4, 3);
    return { enabled: this.word(at) !== 0, threshold, intensity, softKnee };
  }

  private vertices(at: number, count: number): Float32Array {
    const { vertex, hasOwnVertex } = this.codecs;
    if (hasOwnVertex) return this.array(Float32Array, at, count * VERTEX_FLOATS);
    const vertices = new Float32Array(count * VERTEX_FLOATS);
    for (let index = 0; index < count; index++) {
      const { position, normal, uv } = vertex.read(this.view, at + index * vertex.bytes);
      vertices.set([...position, ...normal, ...uv], index * VERTEX_FLOATS);
    }
    return vertices;
  }

  private finite(section: string, at: number, length: number): Float32Array {
    const numbers = this.array(Float32Array, at, length);
    const wrong = numbers.findIndex((number) => !(Math.abs(number) <= LARGEST_NUMBER));
    if (wrong !== -1) throw badFrame(section, at + 4 * wrong, `a number there is ${numbers[wrong]}`);
    return numbers;
  }

  /** A view, or where the bytes are not aligned for one, a copy. */
  private array<Numbers>(
    Type: new (buffer: ArrayBufferLike, offset: number, length: number) => Numbers,
    at: number,
    length: number,
  ): Numbers {
    const { buffer, byteOffset } = this.bytes;
    const start = byteOffset + at;
    return start % 4 === 0
      ? new Type(buffer, start, length)
      : new Type(buffer.slice(start, start + 4 * length), 0, length);
  }
}

/** The place of the first number that is `limit` or more, or -1. */
export function firstAtLeast(numbers: Uint32Array, limit: number): number {
  for (let at = 0; at < numbers.length; at++) if (numbers[at]! >= limit) return at;
  return -1;
}
