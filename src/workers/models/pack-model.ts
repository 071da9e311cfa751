import {
  type AnimationClip,
  type BufferAttribute,
  BufferGeometry,
  type InstancedMesh,
  type InterleavedBufferAttribute,
  type Material,
  type Object3D,
  type SkinnedMesh,
  type SpotLight,
  Texture,
} from "three";
import type { NodePart, Part } from "../../shared/models/parts.ts";
import type { Parsed } from "./format.ts";
import { type Picture, placeHolders } from "./images.ts";
import { extentOf } from "./measure.ts";
import { packAttribute } from "./pack-attribute.ts";
import { packFields } from "./pack-fields.ts";

/** Turns three.js objects into parts. Materials that the loader made up are added to `materialNames`. */
export function packModel(parsed: Parsed): Part[] {
  const packer = new Packer(parsed);
  const nodes: Object3D[] = [];
  parsed.scene.traverse((node) => nodes.push(node));
  for (const node of nodes) packer.node(node);
  packer.links(nodes);
  for (const clip of parsed.clips) packer.clip(clip);
  return packer.parts;
}

class Packer {
  readonly parts: Part[] = [];
  private readonly places = new Map<object, number>();
  private readonly counts = new Map<string, number>();
  private readonly freshByClass = new Map<unknown, object>();

  constructor(private readonly parsed: Parsed) {}

  node(node: Object3D): number {
    return this.once(node, () => {
      const { geometry, material, isInstancedMesh, instanceMatrix, instanceColor } = node as InstancedMesh;
      const part: NodePart = {
        kind: "node",
        type: isInstancedMesh ? "InstancedMesh" : node.type,
        parent: node.parent ? this.node(node.parent) : undefined,
        fields: packFields(node, this.freshLike(node)),
      };
      if (geometry === undefined) return part;
      part.geometry = this.geometry(geometry);
      part.material = Array.isArray(material)
        ? material.map((each) => this.material(each))
        : this.material(material);
      if ("boundingSphere" in node) part.extent = extentOf(node as InstancedMesh);
      if (isInstancedMesh) {
        const colors = instanceColor ? this.attribute(instanceColor) : undefined;
        part.instances = { matrices: this.attribute(instanceMatrix), colors };
      }
      return part;
    });
  }

  /** What may point at a later node. */
  links(nodes: Object3D[]): void {
    const skins = new Map<object, number[]>();
    for (const [place, node] of nodes.entries()) {
      const { skeleton, target } = node as SkinnedMesh & SpotLight;
      if (this.places.has(target)) this.parts.push({ kind: "aim", light: place, target: this.node(target) });
      if (skeleton === undefined || skins.get(skeleton)?.push(place)) continue;
      const meshes = [place];
      skins.set(skeleton, meshes);
      // An FBX cluster may have lost its bone. What it held then stays with the root.
      const bones = Array.from(skeleton.bones, (bone) => this.places.get(bone) ?? 0);
      const inverses = new Float32Array(skeleton.boneInverses.flatMap(({ elements }) => elements));
      this.parts.push({ kind: "skin", meshes, bones, inverses });
    }
  }

  clip({ name, duration, userData, tracks }: AnimationClip): void {
    this.parts.push({ kind: "clip", name, duration, userData });
    for (const track of tracks) {
      const [times, values] = [Float32Array.from(track.times), Float32Array.from(track.values)];
      const { name, ValueTypeName: type } = track;
      this.parts.push({ kind: "track", type, name, times, values, mode: track.getInterpolation() });
    }
  }

  private geometry(geometry: BufferGeometry): number {
    return this.once(geometry, () => ({
      kind: "geometry",
      fields: packFields(geometry, new BufferGeometry()),
      index: geometry.index ? this.attribute(geometry.index) : undefined,
      attributes: Object.entries(geometry.attributes).map(([name, each]) => [name, this.attribute(each)]),
      morphs: Object.entries(geometry.morphAttributes).map(([name, targets = []]) => [
        name,
        targets.map((target) => this.attribute(target)),
      ]),
      extent: extentOf(geometry),
    }));
  }

  private attribute(attribute: BufferAttribute | InterleavedBufferAttribute): number {
    const isInstanced = "isInstancedBufferAttribute" in attribute;
    return this.once(attribute, () => ({ kind: "attribute", isInstanced, ...packAttribute(attribute) }));
  }

  private material(material: Material): number {
    return this.once(material, () => {
      placeHolders(material);
      const { indexOf, materialNames } = this.parsed;
      const index = indexOf(material) ?? materialNames.push("") - 1;
      const fields = packFields(material, this.freshLike(material), (texture) => this.texture(texture));
      return { kind: "material", type: material.type, index, fields };
    });
  }

  private texture(texture: Texture): number {
    return this.once(texture, () => {
      const picture = texture.image as Picture;
      const data = "mipmaps" in picture ? { levels: picture } : { bitmap: picture };
      const image = this.once(picture, () => ({ kind: "image", ...data }));
      return { kind: "texture", image, fields: packFields(texture, new Texture()) };
    });
  }

  private once(object: object, pack: () => Part): number {
    if (!this.places.has(object)) {
      const part = pack();
      const place = this.counts.get(part.kind) ?? 0;
      this.counts.set(part.kind, place + 1);
      this.places.set(object, place);
      this.parts.push(part);
    }
    return this.places.get(object)!;
  }

  private freshLike(object: object): object {
    const Class = object.constructor as new () => object;
    if (!this.freshByClass.has(Class)) this.freshByClass.set(Class, new Class());
    return this.freshByClass.get(Class)!;
  }
}
