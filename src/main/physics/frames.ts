// A body has a position and a rotation, and nothing else. These read them from three.js's matrices.

import { type Matrix4, type Object3D, Quaternion, Vector3 } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";

const TOLERANCE = 1e-4;
const axes = [new Vector3(), new Vector3(), new Vector3()] as const;

export class WorldFrame {
  readonly position = new Vector3();
  readonly rotation = new Quaternion();
  readonly scale = new Vector3();

  /** Of an object that stands for a body. */
  readObject(call: string, object: Object3D): this {
    object.updateWorldMatrix(true, false);
    if (hasShear(object.matrixWorld)) {
      throw new SkeinError(
        "bad-argument",
        `${call}: ${nameOf(object)} is sheared or flattened, and a body cannot be.`,
        "It is turned under a parent that is scaled unevenly, or has a scale of 0. Scale the object itself instead.",
      );
    }
    object.matrixWorld.decompose(this.position, this.rotation, this.scale);
    return this;
  }

  /** Of the parent of an object that a body turns. Any turn under an uneven scale is a shear. */
  readParent(call: string, parent: Object3D): this {
    const { x, y, z } = this.readObject(call, parent).scale;
    if (Math.abs(x - y) + Math.abs(x - z) <= TOLERANCE * x) return this;
    throw new SkeinError(
      "bad-argument",
      `${call}: the parent, ${nameOf(parent)}, is scaled by (${x.toPrecision(3)}, ${y.toPrecision(3)}, ${z.toPrecision(3)}), which would shear a body that turns.`,
      "Scale a body's parents evenly, or put the object under another.",
    );
  }
}

function hasShear(matrix: Matrix4): boolean {
  const [x, y, z] = axes;
  x.setFromMatrixColumn(matrix, 0).normalize();
  y.setFromMatrixColumn(matrix, 1).normalize();
  z.setFromMatrixColumn(matrix, 2).normalize();
  const skew = Math.abs(x.dot(y)) + Math.abs(y.dot(z)) + Math.abs(z.dot(x));
  return !(skew < TOLERANCE && x.lengthSq() * y.lengthSq() * z.lengthSq() > 0);
}

const nameOf = (object: Object3D) => (object.name ? `"${object.name}"` : `an unnamed ${object.type}`);

export function checkObject(call: string, object: Object3D): void {
  if (object?.isObject3D) return;
  throw new SkeinError(
    "bad-argument",
    `${call}: the object is ${String(object)}.`,
    "Give a three.js Object3D.",
  );
}
