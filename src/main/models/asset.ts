import {
  AnimationClip,
  BufferAttribute,
  BufferGeometry,
  CompressedTexture,
  DataTexture,
  InstancedBufferAttribute,
  type InterpolationModes,
  type KeyframeTrack,
  LineBasicMaterial,
  type Material,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshPhongMaterial,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  NumberKeyframeTrack,
  PointsMaterial,
  QuaternionKeyframeTrack,
  Texture,
  type TypedArray,
  VectorKeyframeTrack,
} from "three/webgpu";
import type { ModelFacts } from "../../shared/models/contract.ts";
import type { GeometryPart, Levels, NodePart, Part } from "../../shared/models/parts.ts";
import { applyExtent, applyFields } from "./fields.ts";

const MATERIALS: Record<string, new () => Material> = {
  LineBasicMaterial,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshPhongMaterial,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  PointsMaterial,
};
const TRACKS: Record<string, typeof KeyframeTrack> = {
  number: NumberKeyframeTrack,
  quaternion: QuaternionKeyframeTrack,
  vector: VectorKeyframeTrack,
};

/** All that the instances of one file share. Their nodes are kept as parts, so each starts at rest. */
export class Asset {
  readonly attributes: BufferAttribute[] = [];
  readonly geometries: BufferGeometry[] = [];
  readonly textures: Texture[] = [];
  readonly variants: { index: number; material: Material }[] = [];
  /** By the file's own indices. One that no mesh uses has only its name. */
  readonly materials: Material[];
  readonly clips: AnimationClip[] = [];
  readonly nodes: NodePart[] = [];
  readonly skins: { meshes: number[]; bones: number[]; inverses: Matrix4[] }[] = [];
  readonly aims: { light: number; target: number }[] = [];
  private readonly images: { bitmap?: object; levels?: Levels }[] = [];
  private readonly usedIndices = new Set<number>();

  constructor(
    readonly name: string,
    readonly facts: ModelFacts,
  ) {
    this.materials = facts.materialNames.map((name) => new MeshStandardMaterial({ name }));
  }

  add(part: Part): unknown {
    switch (part.kind) {
      case "image":
        return this.images.push(part);
      case "texture": {
        const { bitmap, levels } = this.images[part.image]!;
        const texture = applyFields(levels ? textureOf(levels) : new Texture(bitmap), part.fields);
        if (levels)
          Object.assign(texture, { format: levels.format, type: levels.type, generateMipmaps: false });
        texture.needsUpdate = true;
        return this.textures.push(texture);
      }
      case "material": {
        const material = applyFields(new MATERIALS[part.type]!(), part.fields, this.textures);
        if (!this.usedIndices.has(part.index)) this.materials[part.index] = material;
        this.usedIndices.add(part.index);
        return this.variants.push({ index: part.index, material });
      }
      case "attribute": {
        const Attribute = part.isInstanced ? InstancedBufferAttribute : BufferAttribute;
        return this.attributes.push(new Attribute(part.array as TypedArray, part.itemSize, part.normalized));
      }
      case "geometry":
        return this.geometries.push(this.geometryOf(part));
      case "node":
        return this.nodes.push(part);
      case "skin": {
        const inverses = part.bones.map((_, bone) => new Matrix4().fromArray(part.inverses, 16 * bone));
        return this.skins.push({ ...part, inverses });
      }
      case "aim":
        return this.aims.push(part);
      case "clip":
        return this.clips.push(
          Object.assign(new AnimationClip(part.name, part.duration), { userData: part.userData }),
        );
      case "track": {
        const track = new TRACKS[part.type]!(
          part.name,
          part.times,
          part.values,
          part.mode as InterpolationModes,
        );
        return this.clips.at(-1)!.tracks.push(track);
      }
    }
  }

  dispose(): void {
    for (const { material } of this.variants) material.dispose();
    for (const each of [...this.geometries, ...this.attributes, ...this.textures]) each.dispose();
    // Kept until now, to fill a new GPU after a loss.
    for (const { bitmap } of this.images) (bitmap as ImageBitmap | undefined)?.close();
  }

  private geometryOf({ fields, index, attributes, morphs, extent }: GeometryPart): BufferGeometry {
    const geometry = applyFields(new BufferGeometry(), fields);
    if (index !== undefined) geometry.setIndex(this.attributes[index]!);
    for (const [name, place] of attributes) geometry.setAttribute(name, this.attributes[place]!);
    geometry.morphAttributes = Object.fromEntries(
      morphs.map(([name, places]) => [name, places.map((place) => this.attributes[place]!)]),
    );
    applyExtent(geometry, extent);
    return geometry;
  }
}

function textureOf({ mipmaps, isCompressed }: Levels): Texture {
  const levels = mipmaps as { data: TypedArray; width: number; height: number }[];
  const { data, width, height } = levels[0]!;
  const texture = isCompressed
    ? new CompressedTexture([], width, height)
    : new DataTexture(data, width, height);
  // An importer's fields are those that differ from a plain texture's.
  const { magFilter, minFilter } = new Texture();
  return Object.assign(texture, { mipmaps: levels, magFilter, minFilter });
}
