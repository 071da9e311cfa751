import {
  AmbientLight,
  Bone,
  type BufferGeometry,
  DirectionalLight,
  Group,
  type InstancedBufferAttribute,
  InstancedMesh,
  Line,
  LineSegments,
  type Material,
  Mesh,
  Object3D,
  OrthographicCamera,
  PerspectiveCamera,
  PointLight,
  Points,
  Skeleton,
  SkinnedMesh,
  SpotLight,
} from "three/webgpu";
import type { NodePart } from "../../shared/models/parts.ts";
import type { Asset } from "./asset.ts";
import { applyExtent, applyFields } from "./fields.ts";

export interface NodeOptions {
  /** Default true: meshes cast and receive shadows. */
  shadows?: boolean;
  /** Default false: the file's lights become plain nodes, since adding a light has every shader built again. */
  lights?: boolean;
}

type Drawn = new (geometry: BufferGeometry, material: Material | Material[], count: number) => Object3D;
const DRAWN: Record<string, Drawn> = { Mesh, SkinnedMesh, InstancedMesh, Line, LineSegments, Points };
const LIGHTS: Record<string, new () => Object3D> = { AmbientLight, DirectionalLight, PointLight, SpotLight };
const OTHERS: Record<string, new () => Object3D> = { Bone, Group, OrthographicCamera, PerspectiveCamera };

/** Adds one copy of the asset's nodes to `nodes`, root first. It pauses after each, for a caller that may not hurry. */
export function* buildNodes(asset: Asset, options: NodeOptions, nodes: Object3D[]): Generator<void> {
  for (const part of asset.nodes) {
    const node = part.geometry === undefined ? plainNode(part, options) : drawnNode(part, asset, options);
    if (part.parent !== undefined) nodes[part.parent]!.add(node);
    node.updateWorldMatrix(false, false);
    nodes.push(node);
    yield;
  }
  for (const { meshes, bones, inverses } of asset.skins) {
    const skeleton = new Skeleton(
      bones.map((place) => nodes[place] as Bone),
      inverses,
    );
    for (const place of meshes) (nodes[place] as SkinnedMesh).skeleton = skeleton;
    yield;
  }
  for (const { light, target } of options.lights ? asset.aims : []) {
    (nodes[light] as SpotLight).target = nodes[target]!;
  }
}

function plainNode({ type, fields }: NodePart, { lights }: NodeOptions): Object3D {
  const Class = (lights ? LIGHTS[type] : undefined) ?? OTHERS[type] ?? Object3D;
  if (lights || LIGHTS[type] === undefined) return applyFields(new Class(), fields);
  const { color: _, ...numbers } = fields.numbers;
  const { name = "", userData = {} } = fields.plain;
  return applyFields(new Class(), { ...fields, numbers, plain: { name, userData } });
}

function drawnNode(part: NodePart, asset: Asset, { shadows = true }: NodeOptions): Object3D {
  const materialAt = (place: number) => asset.variants[place]!.material;
  const material = Array.isArray(part.material) ? part.material.map(materialAt) : materialAt(part.material!);
  const node = applyFields(
    new DRAWN[part.type]!(asset.geometries[part.geometry!]!, material, 0),
    part.fields,
  );
  if (part.extent) applyExtent(node, part.extent);
  if (node instanceof Mesh) node.castShadow = node.receiveShadow = shadows;
  // Its bounds are those at rest, which a clip may leave.
  if (node instanceof SkinnedMesh) node.frustumCulled = false;
  if (node instanceof InstancedMesh) {
    const { matrices, colors = -1 } = part.instances!;
    node.instanceMatrix = asset.attributes[matrices] as InstancedBufferAttribute;
    node.instanceColor = (asset.attributes[colors] as InstancedBufferAttribute) ?? null;
    node.count = node.instanceMatrix.count;
  }
  return node;
}
