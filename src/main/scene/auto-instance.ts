import {
  type BufferGeometry,
  type Material,
  type Mesh,
  MeshBasicMaterial,
  MeshBasicNodeMaterial,
  MeshLambertMaterial,
  MeshLambertNodeMaterial,
  MeshPhongMaterial,
  MeshPhongNodeMaterial,
  MeshPhysicalMaterial,
  MeshPhysicalNodeMaterial,
  MeshStandardMaterial,
  MeshStandardNodeMaterial,
  MeshToonMaterial,
  MeshToonNodeMaterial,
  Object3D,
  ObjectSpaceNormalMap,
  VSMShadowMap,
} from "three/webgpu";
import type { Runtime } from "../runtime.ts";
import { type DrawItem, editRenderLists, type RenderContext, type RenderList } from "./drawing-pipeline.ts";
import { CASTS, InstanceBatch, MIRRORED, RECEIVES } from "./instance-batch.ts";
import { SceneFeature } from "./scene-feature.ts";

/** WebGPU has eight vertex buffers, and the matrices take one. */
const MOST_ATTRIBUTES = 7;
/** For one geometry and material. A `renderOrder` for each object would otherwise make a long search. */
const MOST_VARIANTS = 64;
const PLAIN = Object3D.prototype;
const STANDARD = new Set<unknown>([
  MeshBasicMaterial,
  MeshBasicNodeMaterial,
  MeshLambertMaterial,
  MeshLambertNodeMaterial,
  MeshPhongMaterial,
  MeshPhongNodeMaterial,
  MeshStandardMaterial,
  MeshStandardNodeMaterial,
  MeshPhysicalMaterial,
  MeshPhysicalNodeMaterial,
  MeshToonMaterial,
  MeshToonNodeMaterial,
]);

/** What is known of one material. */
interface Batches {
  version: number;
  isStandard: boolean;
  /** Null for a geometry that cannot be instanced. */
  readonly byGeometry: WeakMap<BufferGeometry, InstanceBatch[] | null>;
}

/**
 * Draws opaque and masked meshes that share a geometry and a material in one call a pass. It changes no
 * object, and three.js culls each as before.
 */
export function autoInstance(runtime: Runtime): Instancing {
  return new Instancing(runtime);
}

/** Turns `autoInstance` off when it is disposed. */
export class Instancing extends SceneFeature {
  private byMaterial = new WeakMap<Material, Batches>();
  private readonly open: (InstanceBatch | undefined)[] = [];
  /** One for each batch that has a mesh. */
  private readonly releases = new Set<() => void>();

  /** @internal */
  constructor(runtime: Runtime) {
    super(runtime);
    const forget = () => {
      for (const release of this.releases) release();
      this.byMaterial = new WeakMap();
    };
    this.live(editRenderLists(runtime, "autoInstance", this), runtime.on("renderer", forget), forget);
  }

  /** @internal */
  edit({ opaque }: RenderList, context: RenderContext): void {
    const { renderer } = this.runtime;
    // Instances have 32-bit matrices, and no identity from frame to frame for motion vectors.
    if (renderer.highPrecision || renderer.getMRT()?.has("velocity")) return;
    const isShadow = context.clippingContext.shadowPass;
    const receiversCast = renderer.shadowMap.type === VSMShadowMap;
    const { open } = this;
    let kept = 0;
    let opened = 0;
    let batch: InstanceBatch | undefined;
    for (let i = 0; i < opaque.length; i++) {
      const item = opaque[i]!;
      const { object } = item;
      if (isShadow && !object.castShadow && !(receiversCast && object.receiveShadow)) continue;
      if (!isPlainMesh(object as Mesh)) {
        opaque[kept++] = item;
        continue;
      }
      let flags = isShadow ? CASTS : object.receiveShadow ? RECEIVES : 0;
      if (object.matrixWorld.determinantAffine() < 0) flags |= MIRRORED;
      // Alike things are often neighbours in the scene.
      const first = batch?.item;
      const isSameShape = first?.material === item.material && first.geometry === item.geometry;
      if (!isSameShape || !batch!.takes(item, context, flags)) batch = this.batchFor(item, context, flags);

      if (batch?.item === undefined) {
        opaque[kept++] = item;
        batch?.open(item);
        if (batch !== undefined) open[opened++] = batch;
      } else {
        if (batch.mesh === undefined) this.releaseWithParts(batch, item);
        batch.join(item);
      }
    }
    opaque.length = kept;
    for (let i = 0; i < opened; i++) {
      open[i]!.close();
      open[i] = undefined;
    }
  }

  private batchFor(item: DrawItem, context: RenderContext, flags: number): InstanceBatch | undefined {
    const { material, geometry } = item;
    let known = this.byMaterial.get(material);
    if (known === undefined) {
      known = { version: -1, isStandard: false, byGeometry: new WeakMap() };
      this.byMaterial.set(material, known);
    }
    if (known.version !== material.version) {
      known.version = material.version;
      known.isStandard = isStandard(material);
    }
    if (!(material.userData.autoInstance ?? known.isStandard)) return undefined;

    let batches = known.byGeometry.get(geometry);
    if (batches === undefined) {
      const fits = Object.keys(geometry.attributes).length <= MOST_ATTRIBUTES;
      batches = fits && !("isInstancedBufferGeometry" in geometry) ? [] : null;
      known.byGeometry.set(geometry, batches);
    }
    if (batches === null) return undefined;
    for (let i = 0; i < batches.length; i++) if (batches[i]!.takes(item, context, flags)) return batches[i];
    if (batches.length === MOST_VARIANTS) return undefined;
    batches.push(new InstanceBatch(item, context, flags));
    return batches.at(-1);
  }

  /** Like three.js's own buffers, a batch's last until its geometry or material is disposed. */
  private releaseWithParts(batch: InstanceBatch, { geometry, material }: DrawItem): void {
    const release = () => {
      geometry.removeEventListener("dispose", release);
      material.removeEventListener("dispose", release);
      this.releases.delete(release);
      this.byMaterial.get(material)?.byGeometry.delete(geometry);
      batch.mesh?.dispose();
    };
    geometry.addEventListener("dispose", release);
    material.addEventListener("dispose", release);
    this.releases.add(release);
  }
}

/** Nothing but its matrix sets it apart from another. */
function isPlainMesh(mesh: Mesh): boolean {
  return (
    mesh.isMesh === true &&
    mesh.count === 1 &&
    mesh.morphTargetInfluences === undefined &&
    mesh.onBeforeRender === PLAIN.onBeforeRender &&
    mesh.onAfterRender === PLAIN.onAfterRender &&
    mesh.onBeforeShadow === PLAIN.onBeforeShadow &&
    mesh.onAfterShadow === PLAIN.onAfterShadow &&
    !("isSkinnedMesh" in mesh || "isInstancedMesh" in mesh || "isBatchedMesh" in mesh) &&
    mesh.occlusionTest !== true
  );
}

/** A shader of the game's own may read the model's matrix or position, which instancing changes. */
function isStandard(material: Material): boolean {
  const { normalMapType, displacementMap } = material as unknown as Record<string, unknown>;
  return (
    STANDARD.has(material.constructor) &&
    normalMapType !== ObjectSpaceNormalMap &&
    !displacementMap &&
    !Object.values(material).some((value) => value?.isNode)
  );
}
