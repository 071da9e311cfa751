import { Box3, type Material, type Object3D, Vector3 } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type { ModelUnit } from "../../shared/models/contract.ts";
import type { Asset } from "./asset.ts";
import { buildNodes } from "./build-nodes.ts";
import { type InstanceOptions, ModelInstance, overrideMaterials } from "./instance.ts";

/** A loaded file, and its first copy. Made by `loadModel`. */
export class Model extends ModelInstance {
  /** In metres, in the rest pose. */
  readonly bounds: Box3;
  /** Over all the file's instances. */
  readonly triangles: number;
  readonly unit: ModelUnit;
  /** By their indices in the file. Every copy draws with these, unless it has been given others. */
  readonly materials: readonly Material[];
  /** The root `extensions` of a glTF file, such as `VRMC_vrm`. `node(index)` finds the nodes that they name. */
  readonly extensions: Readonly<Record<string, unknown>>;
  /** What could not be read, and what was done about it. */
  readonly warnings: readonly string[];
  private readonly instances = new Set<ModelInstance>();
  private isDisposed = false;

  /** @internal */
  constructor(
    asset: Asset,
    nodes: Object3D[],
    private readonly defaults: InstanceOptions,
    onDispose: () => void,
  ) {
    super(asset, nodes, onDispose);
    const { min, max, triangles, unit, extensions, warnings } = asset.facts;
    this.bounds = new Box3(new Vector3(...min), new Vector3(...max));
    this.triangles = triangles;
    this.unit = unit;
    this.materials = asset.materials;
    this.extensions = extensions;
    this.warnings = warnings;
  }

  /** Another copy, as it was loaded: what you have done to `scene` since is not copied. */
  instantiate(options: InstanceOptions = {}): ModelInstance {
    if (this.isDisposed)
      throw new SkeinError("disposed", `${this.asset.name} was disposed.`, "Load it again.");
    const nodes: Object3D[] = [];
    Array.from(buildNodes(this.asset, { ...this.defaults, ...options }, nodes));
    const instance: ModelInstance = new ModelInstance(this.asset, nodes, () =>
      this.instances.delete(instance),
    );
    overrideMaterials(instance, this.defaults);
    overrideMaterials(instance, options);
    this.instances.add(instance);
    return instance;
  }

  /** With all its copies. The file's geometry and textures are freed once every load of it has been disposed. */
  override dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    for (const instance of this.instances) instance.dispose();
    super.dispose();
  }
}
