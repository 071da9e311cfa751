import { clone } from "three/addons/utils/SkeletonUtils.js";
import {
  type InstancedMesh,
  Matrix4,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
  Sphere,
} from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { type Merged, mergeParts, type Part } from "./merge-parts.ts";
import { JOINT_FLOATS } from "./skinning.ts";

/** What moves some of a model's vertices: its matrix is `node.matrixWorld * offset`. */
export interface Joint {
  readonly node: Object3D;
  readonly offset: Matrix4;
  /** Round the vertices that it moves. */
  readonly bounds: Sphere;
}

const matrix = new Matrix4();
const sphere = new Sphere();

/** Turns a model, skinned or of rigid parts, into one geometry whose vertices follow joints. */
export class Rig {
  /** A copy of the model, to be posed. Its own position, rotation and scale count; its parent's do not. */
  readonly scene: Object3D;
  readonly joints: Joint[] = [];

  constructor(model: Object3D) {
    this.scene = detachedCopy(model);
  }

  /**
   * Merges the visible meshes, at rest and in the model's space, with a group for each material. `simpler` is
   * another model whose nodes follow the rig's by name.
   */
  merge(simpler?: Object3D): Generator<void, Merged> {
    const root = simpler === undefined ? this.scene : detachedCopy(simpler);
    const parts: Part[] = [];
    root.traverseVisible((node) => {
      if (!(node as Mesh).isMesh) return;
      for (const placement of placementsOf(node as Mesh))
        parts.push(this.partOf(node as Mesh, placement, root));
    });
    if (parts.length === 0)
      throw new SkeinError(
        "bad-argument",
        "The model has no visible mesh.",
        "Give a scene with meshes in it.",
      );
    return mergeParts(parts, this.joints);
  }

  /** Writes each joint's matrix, as `scene` stands now, from `out[at]`. Returns how far the model reaches. */
  writePose(out: Float32Array, at: number): number {
    this.scene.updateMatrixWorld(true);
    let reach = 0;
    for (const [index, { node, offset, bounds }] of this.joints.entries()) {
      matrix.multiplyMatrices(node.matrixWorld, offset);
      if (!bounds.isEmpty()) {
        sphere.copy(bounds).applyMatrix4(matrix);
        reach = Math.max(reach, sphere.center.length() + sphere.radius);
      }
      const { elements } = matrix.transpose();
      for (let i = 0; i < JOINT_FLOATS; i++) out[at + index * JOINT_FLOATS + i] = elements[i]!;
    }
    return reach;
  }

  private partOf(mesh: Mesh, placement: Matrix4, root: Object3D): Part {
    const placed = mesh.matrixWorld.clone().multiply(placement);
    // A part that a clip grows from nothing keeps its own space.
    const toModel = placed.determinant() === 0 ? new Matrix4() : placed;
    const toMesh = toModel.clone().invert();
    const { isSkinnedMesh, skeleton, bindMatrix } = mesh as SkinnedMesh;
    if (!isSkinnedMesh || !mesh.geometry.hasAttribute("skinIndex"))
      return {
        mesh,
        toModel,
        isSkinned: false,
        jointOf: () => this.jointFor(mesh, placement.clone().multiply(toMesh), root),
      };
    const jointOf = (bone: number) => {
      const node = skeleton.bones[bone];
      if (node === undefined) {
        throw new SkeinError(
          "bad-argument",
          `The mesh "${mesh.name}" follows bone ${bone}, which is not part of the model.`,
          "Give a scene that holds the bones as well as the meshes.",
        );
      }
      return this.jointFor(
        node,
        skeleton.boneInverses[bone]!.clone().multiply(bindMatrix).multiply(toMesh),
        root,
      );
    };
    return { mesh, toModel, isSkinned: true, jointOf };
  }

  private jointFor(own: Object3D, offset: Matrix4, root: Object3D): number {
    let node = own;
    if (root !== this.scene) {
      const twinOf = ({ name }: Object3D) => (name === "" ? undefined : this.scene.getObjectByName(name));
      let named = own;
      while (named !== root && twinOf(named) === undefined) named = named.parent!;
      node = twinOf(named) ?? this.scene;
      if (named !== own) offset.premultiply(own.matrixWorld).premultiply(named.matrixWorld.clone().invert());
    }
    const found = this.joints.findIndex((joint) => joint.node === node && joint.offset.equals(offset));
    return found >= 0 ? found : this.joints.push({ node, offset, bounds: new Sphere() }) - 1;
  }
}

function detachedCopy(model: Object3D): Object3D {
  if (!model?.isObject3D)
    throw new SkeinError(
      "bad-argument",
      "The model has no scene.",
      "Give { scene, clips }, as loadModel does.",
    );
  const copy = clone(model);
  copy.updateMatrixWorld(true);
  return copy;
}

function placementsOf(mesh: Mesh): Matrix4[] {
  const { isInstancedMesh, instanceMatrix, count } = mesh as InstancedMesh;
  if (!isInstancedMesh) return [new Matrix4()];
  return Array.from({ length: count }, (_, index) =>
    new Matrix4().fromArray(instanceMatrix.array, 16 * index),
  );
}
