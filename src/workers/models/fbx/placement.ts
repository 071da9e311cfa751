import {
  type BufferAttribute,
  type BufferGeometry,
  Euler,
  type EulerOrder,
  Group,
  MathUtils,
  Matrix3,
  Matrix4,
  type Mesh,
  type Object3D,
  Quaternion,
  Vector3,
} from "three";
import type { ModelUnit } from "../../../shared/models/contract.ts";
import { childrenOf, type Entry, propertyOf } from "./outline.ts";

/** By FBX's numbers. It names each order the other way round. */
const ROTATION_ORDERS: EulerOrder[] = ["ZYX", "YZX", "XZY", "ZXY", "YXZ", "XYZ"];

/** Puts `root` under a node that makes it metres with Y up, and that under one that is free to be moved. */
export function inMetres(root: Object3D, outline: Entry): { scene: Object3D; unit: ModelUnit } {
  const [settings] = childrenOf(outline, "GlobalSettings");
  const setting = (name: string, usual: number) => propertyOf(settings, name)?.[0] ?? usual;
  const metres = setting("UnitScaleFactor", 1) / 100;
  if (!(metres > 0 && metres < Infinity)) throw new Error(`its UnitScaleFactor is ${100 * metres}`);

  const axes = ["CoordAxis", "UpAxis", "FrontAxis"].map((name, usual) => {
    return new Vector3().setComponent(setting(name, usual), setting(`${name}Sign`, 1) < 0 ? -1 : 1);
  });
  const [right, up, front] = axes as [Vector3, Vector3, Vector3];
  // Some exporters state only which way is up.
  if (right.dot(up) !== 0) right.set(up.y, up.z, up.x);
  if (front.dot(up) !== 0 || front.dot(right) !== 0) front.crossVectors(right, up);

  // For Z up the loader has overwritten the rotation, which may have been a node's own. The matrix still has it.
  root.matrix.decompose(root.position, root.quaternion, root.scale);
  const units = Object.assign(new Group(), { name: "fbx_units" });
  units.applyMatrix4(
    new Matrix4().makeBasis(right, up, front).transpose().scale(new Vector3().setScalar(metres)),
  );
  const upName = `${up.x + up.y + up.z < 0 ? "-" : "+"}${"XYZ"[setting("UpAxis", 1)]}`;
  return { scene: new Group().add(units.add(root)), unit: { metres, up: upName } };
}

/** The loader bakes the geometric transform of a geometry's first model into it, for all its models. */
export function placeGeometries(root: Object3D, outline: Entry): void {
  const objects = childrenOf(outline, "Objects")[0];
  const models = new Map(childrenOf(objects, "Model").map((model) => [model.values[0], model]));
  const firstModels = new Map(
    childrenOf(objects, "Geometry").map(({ values }) => [values[0], undefined as Entry | undefined]),
  );
  const baked = new Map<unknown, Entry>();
  for (const { values } of childrenOf(childrenOf(outline, "Connections")[0], "C")) {
    const [, geometry, id] = values;
    if (!firstModels.has(geometry) || !models.has(id)) continue;
    firstModels.set(geometry, firstModels.get(geometry) ?? models.get(id));
    baked.set(id, firstModels.get(geometry)!);
  }

  root.traverse((node) => {
    const { isMesh, geometry, ID } = node as Mesh & { ID: number };
    const first = baked.get(ID);
    if (!isMesh || first === undefined) return;
    const has = geometricTransform(first, ROTATION_ORDERS[propertyOf(first, "RotationOrder")?.[0] ?? 0]);
    const wanted = geometricTransform(models.get(ID)!);
    const isMirrored = wanted.determinant() < 0;
    if (has.equals(wanted) && !isMirrored) return;
    (node as Mesh).geometry = transformed(geometry, wanted.multiply(has.invert()), isMirrored);
  });
}

function geometricTransform(model: Entry, order: EulerOrder = "ZYX"): Matrix4 {
  const vector = (name: string, usual: number) =>
    new Vector3().fromArray(propertyOf(model, `Geometric${name}`) ?? [usual, usual, usual]);
  const turn = new Euler().setFromVector3(vector("Rotation", 0).multiplyScalar(MathUtils.DEG2RAD), order);
  return new Matrix4().compose(
    vector("Translation", 0),
    new Quaternion().setFromEuler(turn),
    vector("Scaling", 1),
  );
}

function transformed(original: BufferGeometry, matrix: Matrix4, isMirrored: boolean): BufferGeometry {
  const geometry = original.clone().applyMatrix4(matrix);
  for (const offsets of geometry.morphAttributes.position ?? []) {
    (offsets as BufferAttribute).applyMatrix3(new Matrix3().setFromMatrix4(matrix));
  }
  if (!isMirrored) return geometry;
  const { count } = geometry.getAttribute("position");
  return geometry.setIndex(Array.from({ length: count }, (_, corner) => corner + 2 - 2 * (corner % 3)));
}
