// A skeleton that everyone shares, the skin over it, and clips from functions of time. Figures face -Z.

import * as THREE from "three/webgpu";
import { Shapes, type Tint, type Triple } from "./shapes.ts";

export type Side = "Left" | "Right";
type BoneName =
  "hips" | "chest" | "head" | "cape" | "hem" | `${"arm" | "forearm" | "hand" | "thigh" | "shin"}${Side}`;

/** Turns in radians. About X, a limb swings forwards and the back leans back. `lift` raises the hips. */
export type Stance = Partial<Record<BoneName, Triple>> & { lift?: number };

/** Each with its sign on X. */
export const BOTH_SIDES = [
  ["Left", -1],
  ["Right", 1],
] as const;

/** Each bone's parent, and where it is at rest. */
const BONES: [name: BoneName, parent: BoneName | undefined, at: Triple][] = [
  ["hips", undefined, [0, 0.9, 0]],
  ["chest", "hips", [0, 1.08, 0]],
  ["head", "chest", [0, 1.52, 0]],
  ["cape", "chest", [0, 1.46, 0.18]],
  ["hem", "cape", [0, 0.9, 0.27]],
  ...BOTH_SIDES.flatMap(([side, x]): typeof BONES => [
    [`arm${side}`, "chest", [0.32 * x, 1.42, 0]],
    [`forearm${side}`, `arm${side}`, [0.32 * x, 1.12, 0]],
    [`hand${side}`, `forearm${side}`, [0.32 * x, 0.82, 0]],
    [`thigh${side}`, "hips", [0.13 * x, 0.88, 0]],
    [`shin${side}`, `thigh${side}`, [0.13 * x, 0.48, 0]],
  ]),
];
const indexOf = (name: BoneName) => BONES.findIndex(([each]) => each === name);
const heightOf = (name: BoneName) => BONES[indexOf(name)]![2][1];

/** How far each side of a joint the skin follows both bones. */
const BLEND = 0.12;
const KEYS_A_SECOND = 30;

export class Figure extends Shapes {
  private readonly joints: number[] = [];
  private readonly weights: number[] = [];
  private bones: [BoneName, BoneName] = ["hips", "hips"];

  /** The shapes that come next follow `bone`, and `child` past the joint between the two. */
  on(bone: BoneName, child = bone): this {
    this.bones = [bone, child];
    return this;
  }

  override add(shape: THREE.BufferGeometry, tint: Tint): this {
    const [bone, child] = this.bones;
    const direction = Math.sign(heightOf(child) - heightOf(bone));
    const positions = shape.getAttribute("position");
    for (let vertex = 0; vertex < positions.count; vertex++) {
      const share = THREE.MathUtils.smoothstep(
        direction * (positions.getY(vertex) - heightOf(child)),
        -BLEND,
        BLEND,
      );
      this.joints.push(indexOf(bone), indexOf(child), 0, 0);
      this.weights.push(1 - share, share, 0, 0);
    }
    return super.add(shape, tint);
  }

  toSkinnedMesh(material: THREE.Material): THREE.SkinnedMesh {
    const geometry = this.toGeometry();
    geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(this.joints, 4));
    geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(this.weights, 4));
    const mesh = Object.assign(new THREE.SkinnedMesh(geometry, material), {
      castShadow: true,
      receiveShadow: true,
    });
    const bones = BONES.map(([name, parent, at]) => {
      const bone = Object.assign(new THREE.Bone(), { name });
      bone.position.set(...at);
      (parent ? mesh.getObjectByName(parent)! : mesh).attach(bone);
      return bone;
    });
    mesh.bind(new THREE.Skeleton(bones));
    return mesh;
  }
}

/** `stanceAt` is given the share of the clip that has gone, from 0 to 1. */
export function clipOf(
  name: string,
  seconds: number,
  stanceAt: (share: number) => Stance,
): THREE.AnimationClip {
  const steps = Math.ceil(seconds * KEYS_A_SECOND);
  const times = Array.from({ length: steps + 1 }, (_, step) => (seconds * step) / steps);
  const stances = times.map((time) => stanceAt(time / seconds));
  const turns = BONES.map(([bone]) => {
    const values = stances.flatMap(({ [bone]: [x, y, z] = [0, 0, 0] }) =>
      new THREE.Quaternion().setFromEuler(new THREE.Euler(x, y, z, "YXZ")).toArray(),
    );
    return new THREE.QuaternionKeyframeTrack(`${bone}.quaternion`, times, values);
  });
  const places = stances.flatMap(({ lift = 0 }) => [0, heightOf("hips") + lift, 0]);
  return new THREE.AnimationClip(name, seconds, [
    ...turns,
    new THREE.VectorKeyframeTrack("hips.position", times, places),
  ]);
}

/** Eases through values that are spread evenly over a clip. */
export function through(share: number, ...values: number[]): number {
  const place = share * (values.length - 1);
  const before = Math.min(Math.floor(place), values.length - 2);
  return THREE.MathUtils.lerp(
    values[before]!,
    values[before + 1]!,
    THREE.MathUtils.smoothstep(place - before, 0, 1),
  );
}

export const wave = (share: number, offset = 0) => Math.sin(2 * Math.PI * (share + offset));

/** Two steps. `reach` is how far the legs swing. */
export function stride(share: number, reach: number): Stance {
  const knee = (offset: number) => -reach * (0.3 + 1.3 * Math.max(0, wave(share, offset)));
  return {
    lift: reach * (0.05 * wave(2 * share, -0.2) - 0.05),
    hips: [0, 0.12 * wave(share), 0],
    thighLeft: [reach * (0.2 + wave(share)), 0, 0],
    thighRight: [reach * (0.2 - wave(share)), 0, 0],
    shinLeft: [knee(0.3), 0, 0],
    shinRight: [knee(0.8), 0, 0],
  };
}

/** Knocked on its back. */
export function toppling(share: number): Stance {
  const down = through(share, 0, 0.55, 1, 0.94, 1);
  return {
    lift: through(share, 0, 0.2, -0.72, -0.66, -0.74),
    hips: [1.55 * down, 0, 0],
    head: [0.2 * down, 0.6 * down, 0],
    armLeft: [through(share, 0.5, 1.6, 0.3, 0), 0, -1.2 * down],
    armRight: [through(share, 0.5, 1.9, 0.5, 0), 0, 1.4 * down],
    thighLeft: [through(share, 0, 0.7, 0.6, 0.1), 0, -0.2 * down],
    thighRight: [0.5 * down, 0, 0.2 * down],
    shinRight: [-0.9 * down, 0, 0],
  };
}
