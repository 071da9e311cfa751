import type { AnimationClip, Material, Mesh, Object3D, SkinnedMesh } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type { Asset } from "./asset.ts";
import type { NodeOptions } from "./build-nodes.ts";

/** For one copy of a model. */
export interface InstanceOptions extends NodeOptions {
  /** In place of the file's own, by their indices or names. They stay yours to dispose. */
  materials?: Record<number | string, Material>;
}

const MOST_LISTED = 100;

/** One copy of a model, with nodes and a skeleton of its own. Geometry, materials and clips are shared. */
export class ModelInstance {
  /** Add it to your scene, and move it as you like. */
  readonly scene: Object3D;
  readonly clips: AnimationClip[];

  /** @internal */
  constructor(
    /** @internal */
    protected readonly asset: Asset,
    private readonly nodes: Object3D[],
    private readonly onDispose: () => void,
  ) {
    this.scene = nodes[0]!;
    this.clips = [...asset.clips];
  }

  clip(name: string): AnimationClip {
    const found = this.clips.find((clip) => clip.name === name);
    return found ?? this.refuse("clip", name, this.clips);
  }

  /** A bone or any other node: by its name, as the file or three.js spells it, or by its glTF index. */
  node(key: string | number): Object3D {
    const { nodes } = this;
    const found =
      typeof key === "number"
        ? nodes.find(({ userData }) => userData.gltfIndex === key)
        : (nodes.find(({ name }) => name === key) ?? nodes.find(({ userData }) => userData.name === key));
    const bonesFirst = () => nodes.toSorted((a, b) => Number("isBone" in b) - Number("isBone" in a));
    return found ?? this.refuse("bone or node", key, bonesFirst());
  }

  /** For this copy alone, by the material's index or name in the file. Null brings back the file's own. */
  setMaterial(key: number | string, material: Material | null): void {
    const { materials, variants, nodes: parts } = this.asset;
    const indices = [...materials.keys()].filter(
      (index) => `${index}` === `${key}` || materials[index]!.name === key,
    );
    if (indices.length === 0) {
      const listed = materials.map(({ name }, index) => ({ name: name ? `${index} (${name})` : `${index}` }));
      this.refuse("material", key, listed);
    }
    if (material !== null && !material?.isMaterial) {
      throw new SkeinError(
        "bad-argument",
        `${material} is not a material.`,
        "Give one of three.js's, or null.",
      );
    }
    for (const [place, { material: used }] of parts.entries()) {
      if (used === undefined) continue;
      const mesh = this.nodes[place] as Mesh;
      const now = [mesh.material].flat();
      const next = [used].flat().map((variant, slot) => {
        const { index, material: own } = variants[variant]!;
        return indices.includes(index) ? (material ?? own) : now[slot]!;
      });
      mesh.material = Array.isArray(used) ? next : next[0]!;
    }
  }

  /** Takes it out of the scene, and frees what was its alone. */
  dispose(): void {
    this.scene.removeFromParent();
    for (const node of this.nodes) {
      (node as SkinnedMesh).skeleton?.dispose();
      node.dispose();
    }
    this.onDispose();
  }

  private refuse(kind: string, key: string | number, known: readonly { name: string }[]): never {
    const names = [...new Set(known.map(({ name }) => name).filter(Boolean))];
    const rest = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "";
    const fix =
      names.length > 0
        ? `It has ${names.slice(0, MOST_LISTED).join(", ")}${rest}.`
        : "It has none with a name.";
    throw new SkeinError("bad-argument", `${this.asset.name} has no ${kind} ${JSON.stringify(key)}.`, fix);
  }
}

/** @internal */
export function overrideMaterials(instance: ModelInstance, { materials = {} }: InstanceOptions): void {
  for (const [key, material] of Object.entries(materials)) instance.setMaterial(key, material);
}
