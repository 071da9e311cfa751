// Skins each entity in the vertex shader, from a texture of whole poses.

import {
  attribute,
  float,
  If,
  int,
  ivec2,
  normalLocal,
  positionLocal,
  tangentLocal,
  textureLoad,
  vec3,
  vec4,
} from "three/tsl";
import { DataTexture, FloatType, type Node, type NodeBuilder, RGBAFormat } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";

/** A joint's matrix is its first three rows, one texel each. */
export const JOINT_FLOATS = 12;
export const JOINTS = "skinIndex";
export const WEIGHTS = "skinWeight";
/** Every WebGL 2 device has textures this large. */
const LONGEST_SIDE = 2048;
const MAX_JOINTS = Math.floor(LONGEST_SIDE / 3);

/** Poses of one rig, one after another in `matrices`. A row of the texture holds a whole number of them. */
export class Palette {
  readonly matrices: Float32Array;
  readonly texture: DataTexture;
  readonly poseFloats: number;
  private readonly posesInRow: number;

  constructor(
    private readonly jointCount: number,
    poseCount: number,
  ) {
    const most = Math.floor(MAX_JOINTS / jointCount);
    if (poseCount > most * LONGEST_SIDE) {
      throw most === 0
        ? new SkeinError(
            "bad-argument",
            `The model has ${jointCount} bones and rigid parts, and the limit is ${MAX_JOINTS}.`,
            "Merge the parts that move together.",
          )
        : new SkeinError(
            "bad-argument",
            `${poseCount} poses of ${jointCount} joints are too many: the limit is ${most * LONGEST_SIDE}.`,
            "Use fewer or shorter clips, or a lower rate.",
          );
    }
    this.posesInRow = Math.ceil(poseCount / LONGEST_SIDE);
    this.poseFloats = jointCount * JOINT_FLOATS;
    const rows = Math.ceil(poseCount / this.posesInRow);
    this.matrices = new Float32Array(rows * this.posesInRow * this.poseFloats);
    this.texture = floatTexture(this.matrices, rows);
  }

  /** Where a pose's first texel is. */
  cornerOf(pose: Node<"int">): Node<"ivec2"> {
    const row = pose.div(int(this.posesInRow));
    return ivec2(pose.sub(row.mul(int(this.posesInRow))).mul(int(3 * this.jointCount)), row);
  }
}

export function floatTexture(values: Float32Array, rows: number): DataTexture {
  const texture = new DataTexture(values, values.length / 4 / rows, rows, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return texture;
}

/** One of the poses that an entity shows a mix of. Their weights add up to 1. */
export interface WeightedPose {
  pose: Node<"int">;
  weight: Node<"float">;
}

/** Moves the vertex, with its normal and tangent, to a mix of poses. Call while a vertex shader is being built. */
export function skin(builder: NodeBuilder, palette: Palette, poses: readonly WeightedPose[]): void {
  const joints = attribute<"vec4">(JOINTS, "vec4").toVar();
  const weights = attribute<"vec4">(WEIGHTS, "vec4").toVar();
  const rows = [0, 1, 2].map(() => vec4(0).toVar());
  const texels = textureLoad(palette.texture);
  for (const { pose, weight } of poses) {
    const corner = palette.cornerOf(pose).toVar();
    const poseWeight = float(weight).toVar();
    for (const axis of ["x", "y", "z", "w"] as const) {
      const share = weights[axis].mul(poseWeight).toVar();
      If(share.greaterThan(0), () => {
        const texel = corner.add(ivec2(int(joints[axis]).mul(3), 0)).toVar();
        for (const [index, row] of rows.entries())
          row.addAssign(texels.load(texel.add(ivec2(index, 0))).mul(share));
      });
    }
  }

  const [x, y, z] = rows.map((row) => row.xyz) as [Node<"vec3">, Node<"vec3">, Node<"vec3">];
  const turned = (vector: Node<"vec3">) => vec3(x.dot(vector), y.dot(vector), z.dot(vector));
  positionLocal.assign(turned(positionLocal).add(vec3(rows[0]!.w, rows[1]!.w, rows[2]!.w)));
  normalLocal.assign(turned(normalLocal));
  if (builder.geometry?.hasAttribute("tangent")) tangentLocal.assign(turned(tangentLocal));
}
