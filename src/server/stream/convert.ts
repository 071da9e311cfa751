// From three.js's objects to a frame's.

import {
  BackSide,
  type BufferAttribute,
  type BufferGeometry,
  Color,
  type DataTexture,
  DoubleSide,
  type HemisphereLight,
  type InterleavedBufferAttribute,
  type Light,
  type Material,
  type MeshStandardMaterial,
  type Object3D,
  type SpotLight,
  SRGBColorSpace,
  type Texture,
  Vector3,
} from "three";
import { SkeinError } from "../../shared/errors.ts";
import { DEFAULT_MATERIAL } from "../../shared/stream/layouts.ts";
import type { FrameToSend } from "../../shared/stream/serialize.ts";
import {
  type FrameMaterial,
  type FrameMesh,
  type FrameTexture,
  LIMITS,
  type Pass,
  VERTEX_FLOATS,
} from "../../shared/stream/terms.ts";

/** Any material, with whichever of these it has. */
export type Surface = Material & Partial<MeshStandardMaterial>;

/** The part of a geometry that one material draws. */
interface Part {
  geometry: BufferGeometry;
  start: number;
  end: number;
  isInsideOut: boolean;
  isFlat: boolean;
}

const TO_SRGB = Uint8Array.from({ length: 256 }, (_, byte) =>
  Math.round(255 * new Color(byte / 255, 0, 0).convertLinearToSRGB().r),
);

export function passOf({ transparent, side }: Surface): Pass {
  if (transparent) return "transparent";
  return side === DoubleSide ? "double-sided" : "opaque";
}

export function partOf(
  geometry: BufferGeometry,
  material: Surface,
  { start = 0, count = Infinity } = {},
): Part {
  const { drawRange, index, attributes } = geometry;
  return {
    geometry,
    start: Math.max(start, drawRange.start),
    end: Math.min(
      start + count,
      drawRange.start + drawRange.count,
      (index ?? attributes.position)?.count ?? 0,
    ),
    isInsideOut: material.side === BackSide,
    isFlat: material.flatShading === true,
  };
}

export function meshStamp({ index, attributes: { position, normal, uv } }: BufferGeometry): unknown[] {
  const versionOf = (each?: BufferAttribute | InterleavedBufferAttribute | null) =>
    each && "isInterleavedBufferAttribute" in each ? each.data.version : each?.version;
  return [index, position, normal, uv].flatMap((each) => [each, versionOf(each)]);
}

/** It has only the vertices that the part uses. */
export function toMesh(id: number, { geometry, start, end, isInsideOut, isFlat }: Part): FrameMesh {
  const { position, normal, uv } = geometry.attributes;
  const indices = new Uint32Array(end - start - ((end - start) % 3));
  const placeOf = new Int32Array(position!.count).fill(-1);
  const vertices = new Float32Array(Math.min(indices.length, position!.count) * VERTEX_FLOATS);
  // A normal of zero has the page shade by faces.
  const outwards = isFlat ? 0 : isInsideOut ? -1 : 1;
  let count = 0;
  for (let at = 0; at < indices.length; at++) {
    const from = geometry.index?.getX(start + at) ?? start + at;
    if (placeOf[from] === undefined) {
      const problem = `The geometry "${geometry.name}" has the index ${from}, but only ${position!.count} vertices.`;
      throw new SkeinError("bad-argument", problem, "Correct its index.");
    }
    if (placeOf[from] === -1) {
      const to = count * VERTEX_FLOATS;
      placeOf[from] = count++;
      for (let axis = 0; axis < 3; axis++) {
        vertices[to + axis] = position!.getComponent(from, axis);
        vertices[to + 3 + axis] = outwards * (normal?.getComponent(from, axis) ?? 0);
        if (axis < 2) vertices[to + 6 + axis] = uv?.getComponent(from, axis) ?? 0;
      }
    }
    indices[isInsideOut ? indices.length - 1 - at : at] = placeOf[from]!;
  }
  return { id, vertices: vertices.subarray(0, count * VERTEX_FLOATS), indices };
}

/** Node has no images, so only a texture that holds its own RGBA bytes can be sent. */
export function hasBytes(texture: Texture): texture is DataTexture {
  const { data, width, height } = (texture as DataTexture).image ?? {};
  const isBytes = data instanceof Uint8Array || data instanceof Uint8ClampedArray;
  return isBytes && data.length === 4 * width * height && Math.max(width, height) <= LIMITS.texturePixels;
}

export function toTexture(id: number, { image, flipY, colorSpace }: DataTexture): FrameTexture {
  const { width, height } = image;
  const pixels = new Uint8Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    const from = 4 * width * (flipY ? height - 1 - row : row);
    pixels.set((image.data as Uint8Array).subarray(from, from + 4 * width), 4 * width * row);
  }
  if (colorSpace !== SRGBColorSpace)
    for (let at = 0; at < pixels.length; at++) if (at % 4 < 3) pixels[at] = TO_SRGB[pixels[at]!]!;
  return { id, width, height, pixels };
}

export function toMaterial(material: Surface, texture: number): FrameMaterial {
  const { color, emissive, emissiveIntensity = 1, opacity, metalness = 0, roughness = 1, map } = material;
  return {
    color: color ? rgbOf(color) : DEFAULT_MATERIAL.color,
    opacity,
    emissive: emissive ? rgbOf(emissive, emissiveIntensity) : DEFAULT_MATERIAL.emissive,
    metalness,
    roughness,
    texture,
    unlit: /^MeshBasic/.test(material.type) ? 1 : 0,
    uvScale: map ? [map.repeat.x, map.repeat.y] : DEFAULT_MATERIAL.uvScale,
    uvOffset: map ? [map.offset.x, map.offset.y] : DEFAULT_MATERIAL.uvOffset,
  };
}

/** Undefined for a kind that the format lacks. */
export function toLights(light: Light): FrameToSend["lights"] {
  const placeOf = (object: Object3D) => object.getWorldPosition(new Vector3());
  const position = placeOf(light);
  const common = { position: position.toArray(), color: rgbOf(light.color), intensity: light.intensity };
  if ("isAmbientLight" in light) return [{ type: "ambient", ...common }];
  if ("isHemisphereLight" in light) {
    const ground = rgbOf((light as HemisphereLight).groundColor);
    return [
      { type: "hemisphere", ...common, direction: position.clone().negate().toArray() },
      { type: "hemisphere", ...common, direction: common.position, color: ground },
    ];
  }
  const { distance: range, decay, target, angle, penumbra } = light as SpotLight;
  if ("isPointLight" in light) return [{ type: "point", ...common, range, decay }];
  if (target === undefined) return undefined;
  const direction = placeOf(target).sub(position).normalize().toArray();
  if (!("isSpotLight" in light)) return [{ type: "directional", ...common, direction }];
  return [
    {
      type: "spot",
      ...common,
      direction,
      range,
      decay,
      innerAngle: angle * (1 - penumbra),
      outerAngle: angle,
    },
  ];
}

function rgbOf({ r, g, b }: Color, scale = 1): [number, number, number] {
  return [r * scale, g * scale, b * scale];
}
