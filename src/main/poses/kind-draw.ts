import { uniform } from "three/tsl";
import { BufferGeometry, type Material, Mesh, type NodeMaterial, NormalBlending } from "three/webgpu";
import { type Appearance, type DetailLevel, levelsOf } from "./appearance.ts";
import type { DepthSort } from "./depth-sort.ts";
import { entityMaterial } from "./entity-material.ts";
import type { Deform } from "./entity-nodes.ts";
import { forward } from "./live-view.ts";

/** Below two instances three.js shares one shader among meshes, though each reads its own buffers. */
const FEWEST_INSTANCES = 2;
const SHAPE_KEYS = ["attributes", "index", "morphAttributes", "morphTargetsRelative", "groups", "drawRange"];

/** One level of detail: views of the game's geometry and material, which Skein can add to. */
export class Level {
  readonly belowPixels: number;
  readonly geometry = new BufferGeometry();
  readonly material: Material | Material[];
  /** Where its instances start in a culled list, and its first indirect draw. */
  readonly listStart = uniform(0, "uint");
  firstDraw = 0;
  readonly source: BufferGeometry;

  constructor({ belowPixels, geometry, material }: Required<DetailLevel>) {
    this.belowPixels = belowPixels;
    this.material = Array.isArray(material) ? material.map(entityMaterial) : entityMaterial(material);
    this.source = geometry;
    forward(this.geometry, geometry, SHAPE_KEYS);
    geometry.addEventListener("dispose", this.freeBuffers);
  }

  get vertexCount(): number {
    return (this.geometry.index ?? this.geometry.attributes.position)?.count ?? 0;
  }

  dispose(): void {
    this.source.removeEventListener("dispose", this.freeBuffers);
    // A mesh of the game's that shares these buffers has them uploaded again.
    this.freeBuffers();
    for (const material of [this.material].flat()) material.dispose();
  }

  private readonly freeBuffers = (): void => this.geometry.dispose();
}

/** How one kind is drawn: one mesh, with a child for each further level where the GPU chooses among them. */
export class KindDraw {
  readonly levels: Level[];
  /** Those that are drawn. */
  meshes: Mesh[];
  radius = 0;
  readonly maxDistance: number;
  isCulled = false;
  readonly isTransparent: boolean;
  readonly needsOrder: boolean;
  /** If it needs order, the layer gives it one for each renderer. */
  sort: DepthSort | undefined;
  readonly deform: Deform | undefined;
  /** What else was made for this draw alone. */
  readonly owned: { dispose(): void }[] = [];
  private readonly givenRadius: number | undefined;
  private readonly margin: number;
  private readonly mayBeCulled: boolean;
  private readonly levelMeshes: Mesh[];

  constructor(
    readonly kind: number,
    appearance: Appearance,
  ) {
    const levels = levelsOf(appearance);
    const materials = levels.flatMap(({ material }) => material);
    const { castShadow = true, receiveShadow = true, maxDistance = Number.POSITIVE_INFINITY } = appearance;
    this.levels = levels.map((level) => new Level(level));
    this.givenRadius = appearance.radius;
    this.margin = materials.some(movesVertices) ? 2 : 1;
    this.measure();
    this.maxDistance = maxDistance;
    this.deform = appearance.deform;
    this.isTransparent = materials.some(({ transparent }) => transparent);
    // Culling shuffles the instances on every frame, and blended ones are sorted instead.
    this.needsOrder = levels.length === 1 && materials.some(isBlended);
    this.mayBeCulled =
      !this.needsOrder && !materials.some((material) => "wireframe" in material && material.wireframe);

    this.meshes = this.levelMeshes = this.levels.map(({ geometry, material }) =>
      // three.js would cull by the bounds of one model at the origin; only the GPU knows the poses.
      Object.assign(new Mesh(geometry, material), { frustumCulled: false }),
    );
    Object.assign(this.mesh, { name: `Class ${kind}`, castShadow, receiveShadow });
    for (const simpler of this.meshes.slice(1)) {
      forward(simpler, this.mesh, ["castShadow", "receiveShadow", "layers", "renderOrder"]);
    }
  }

  /** For each renderer, since only WebGPU culls, and VR may move a layer from one back end to the other. */
  reset(canCull: boolean): void {
    const wasCulled = this.isCulled;
    this.isCulled = canCull && this.mayBeCulled;
    this.meshes = this.levelMeshes.slice(0, this.isCulled ? undefined : 1);
    for (const [index, mesh] of this.levelMeshes.entries()) {
      const { geometry, material } = this.levels[index]!;
      if (wasCulled) mesh.onBeforeRender = Mesh.prototype.onBeforeRender;
      Object.assign(mesh, { geometry: geometry.setIndirect(null), material, count: FEWEST_INSTANCES });
      if (index > 0) this.mesh[this.isCulled ? "add" : "remove"](mesh);
    }
  }

  get mesh(): Mesh {
    return this.meshes[0]!;
  }

  /** Takes the radius from the geometries' bounds. True if it has changed. */
  measure(): boolean {
    let reach = 0;
    for (let i = 0; i < this.levels.length; i++) reach = Math.max(reach, reachOf(this.levels[i]!.source));
    const radius = this.givenRadius ?? reach * this.margin;
    if (radius === this.radius) return false;
    this.radius = radius;
    return true;
  }

  /** Without culling, the whole kind takes the best level that keeps it within `vertexBudget`. */
  drawAll(count: number, vertexBudget: number): void {
    const { levels, mesh } = this;
    let level = 0;
    while (level < levels.length - 1 && count * levels[level]!.vertexCount > vertexBudget) level++;
    mesh.geometry = levels[level]!.geometry;
    mesh.material = levels[level]!.material;
    mesh.count = Math.max(FEWEST_INSTANCES, count);
  }

  dispose(): void {
    this.mesh.removeFromParent();
    this.sort?.dispose();
    for (const resource of [...this.levels, ...this.owned]) resource.dispose();
  }
}

function reachOf(geometry: BufferGeometry): number {
  if (geometry.boundingSphere === null) geometry.computeBoundingSphere();
  return geometry.boundingSphere!.center.length() + geometry.boundingSphere!.radius;
}

function movesVertices(material: Material): boolean {
  const { positionNode, displacementMap } = material as NodeMaterial & { displacementMap?: unknown };
  return Boolean(positionNode ?? displacementMap);
}

function isBlended(material: Material): boolean {
  return material.transparent && material.blending === NormalBlending;
}
