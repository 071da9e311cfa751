import { type InstancedMesh, type Light, Matrix4, type Mesh, type Object3D } from "three";
import { withRoom } from "../../shared/grow.ts";
import type { FrameToSend } from "../../shared/stream/serialize.ts";
import {
  type DrawGroup,
  type FrameMesh,
  type FrameTexture,
  MATRIX_FLOATS,
  type Pass,
} from "../../shared/stream/terms.ts";
import { Catalog, isSame, Stock } from "./catalog.ts";
import { hasBytes, meshStamp, partOf, passOf, type Surface, toLights, toMesh, toTexture } from "./convert.ts";
import { MaterialTable, type Palette } from "./material-table.ts";

/** Its groups are good until the next reading. */
export interface SceneContent {
  catalog: Catalog;
  lights: NonNullable<FrameToSend["lights"]>;
  groups: DrawGroup[];
}

const matrix = new Matrix4();

/** Gathers the instances of one mesh in one pass, in buffers that last from frame to frame. */
class Gathering {
  count = 0;
  indexCount = 0;
  private transforms = new Float32Array(0);
  private materials = new Uint32Array(0);

  constructor(
    private readonly mesh: number,
    private readonly pass: Pass,
  ) {}

  add(object: Mesh | InstancedMesh, { first, rowOf }: Palette): void {
    const own = "isInstancedMesh" in object ? object.instanceMatrix : undefined;
    const count = own ? Math.min(object.count, own.count) : 1;
    this.transforms = withRoom(this.transforms, (this.count + count) * MATRIX_FLOATS);
    this.materials = withRoom(this.materials, this.count + count);
    for (let instance = 0; instance < count; instance++) {
      if (own) matrix.fromArray(own.array, instance * MATRIX_FLOATS).premultiply(object.matrixWorld);
      else matrix.copy(object.matrixWorld);
      matrix.transpose().toArray(this.transforms, this.count * MATRIX_FLOATS);
      this.materials[this.count++] = first + (rowOf?.[instance] ?? 0);
    }
  }

  get group(): DrawGroup {
    const { mesh, indexCount, pass, count } = this;
    const transforms = this.transforms.subarray(0, count * MATRIX_FLOATS);
    return { mesh, indexCount, pass, transforms, materials: this.materials.subarray(0, count) };
  }
}

/** Reads a three.js scene, frame after frame, and notices what changes. */
export class SceneReader {
  private readonly meshes = new Stock<FrameMesh>();
  private readonly textures = new Stock<FrameTexture>();
  private readonly materials = new MaterialTable((material) => this.textureOf(material));
  private readonly gatherings = new Map<string, Gathering>();
  private catalog: Catalog | undefined;
  private catalogParts: unknown[] = [];

  constructor(private readonly warn: (message: string) => void) {}

  read(scene: Object3D): SceneContent {
    const lights: SceneContent["lights"] = [];
    for (const gathering of this.gatherings.values()) gathering.count = 0;
    this.materials.startFrame();
    scene.updateMatrixWorld();
    scene.traverseVisible((object) => {
      const own = "isLight" in object ? toLights(object as Light) : undefined;
      if (own !== undefined) lights.push(...own);
      else if ("isMesh" in object && !("isBatchedMesh" in object)) this.addMesh(object as Mesh);
      else if ("isLight" in object || "material" in object)
        this.warn(`Objects of the type ${object.type} cannot be streamed, and are left out.`);
    });

    const parts = [this.meshes.endFrame(), this.textures.endFrame(), this.materials.endFrame()] as const;
    if (this.catalog === undefined || !isSame(parts, this.catalogParts)) this.catalog = new Catalog(...parts);
    this.catalogParts = [...parts];
    for (const [key, { count }] of this.gatherings) if (count === 0) this.gatherings.delete(key);
    return { catalog: this.catalog, lights, groups: [...this.gatherings.values()].map(({ group }) => group) };
  }

  private addMesh(object: Mesh): void {
    const { geometry, material } = object;
    if ("isSkinnedMesh" in object || object.morphTargetInfluences !== undefined)
      this.warn("Bones and morph targets cannot be streamed, so their meshes keep the rest pose.");
    if (!Array.isArray(material)) this.addPart(object, material as Surface);
    else
      for (const group of geometry.groups)
        this.addPart(object, material[group.materialIndex ?? 0] as Surface, group);
  }

  private addPart(
    object: Mesh,
    material: Surface | undefined,
    range?: { start: number; count: number },
  ): void {
    if (!material?.visible) return;
    const part = partOf(object.geometry, material, range);
    if (part.end - part.start < 3) return;
    if (material.vertexColors) this.warn("Vertex colours cannot be streamed, and are left out.");
    const mesh = this.meshes.use(
      `${part.geometry.id} ${part.start} ${part.end} ${part.isInsideOut} ${part.isFlat}`,
      () => meshStamp(part.geometry),
      (id) => toMesh(id, part),
    );
    const pass = passOf(material);
    const key = `${mesh.id} ${pass}`;
    if (!this.gatherings.has(key)) this.gatherings.set(key, new Gathering(mesh.id, pass));
    const gathering = this.gatherings.get(key)!;
    gathering.indexCount = mesh.indices.length;
    gathering.add(object, this.materials.use(material, (object as InstancedMesh).instanceColor ?? null));
  }

  private textureOf({ map }: Surface): number {
    if (!map) return -1;
    if (hasBytes(map)) {
      const stamp = () => [map.version, map.source, map.source.version];
      return this.textures.use(map.uuid, stamp, (id) => toTexture(id, map)).id;
    }
    this.warn(
      "Only a DataTexture of RGBA bytes, up to 8192 pixels a side, can be streamed. Others are left out.",
    );
    return -1;
  }
}
