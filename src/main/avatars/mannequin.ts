// The built-in humanoid: 1.75 m tall, facing +Z with its arms out.

import { attribute, color, cos, hash, mix, vec3 } from "three/tsl";
import {
  Bone,
  type BufferGeometry,
  Float32BufferAttribute,
  Group,
  LatheGeometry,
  type Material,
  MathUtils,
  Mesh,
  MeshStandardNodeMaterial,
  Object3D,
  Quaternion,
  Skeleton,
  SkinnedMesh,
  SphereGeometry,
  SplineCurve,
  Vector2,
  Vector3,
} from "three/webgpu";
import type { BoneName } from "../../shared/humanoid/bones.ts";
import type { Triple } from "../../shared/vectors.ts";
import { JOINTS, WEIGHTS } from "../animation/skinning.ts";
import { entity } from "../poses/entity-nodes.ts";
import type { Humanoid } from "./humanoid.ts";

/** The shares of a shirt's, trousers' and skin's colours. With none, a part is dark. */
const PAINT = "paint";
const SHIRT: Triple = [1, 0, 0];
const TROUSERS: Triple = [0, 1, 0];
const SKIN: Triple = [0, 0, 1];
const DARK: Triple = [0, 0, 0];

/** How many faces go round a limb, at each level of detail. */
const [FINE, PLAIN, COARSE] = [14, 8, 4];
const THIN = 0.02;
const SPINE: [BoneName, number][] = [
  ["Spine", 1.04],
  ["Chest", 1.17],
  ["UpperChest", 1.3],
];
/** For each, how far forwards it is on the hand, and its length. */
const FINGERS = { Index: [0.03, 0.086], Middle: [0.01, 0.094], Ring: [-0.01, 0.086], Little: [-0.029, 0.07] };

export function mannequin(material: Material): Humanoid {
  const scene = (sides: number) => new Builder(material, sides).scene;
  return {
    scene: scene(FINE),
    levels: [
      { belowPixels: 420, scene: scene(PLAIN) },
      { belowPixels: 110, scene: scene(COARSE) },
    ],
  };
}

/** Each player has colours of its own. */
export function mannequinMaterial(): Material {
  const random = (purpose: number) => hash(entity.data.x.mul(3).add(purpose));
  const shirt = cos(
    vec3(0, 0.33, 0.67)
      .add(random(0))
      .mul(2 * Math.PI),
  )
    .mul(0.38)
    .add(0.5)
    .pow(2.2);
  const trousers = mix(color(0x27324a), color(0x5d6675), random(1));
  const skin = mix(color(0xe9c9a2), color(0x8a5a3b), random(2).pow(2));
  const paint = attribute<"vec3">(PAINT, "vec3");
  const painted = shirt.mul(paint.x).add(trousers.mul(paint.y)).add(skin.mul(paint.z)).add(0.012);
  // It glows a little, so that its far side shows in a dim scene.
  return new MeshStandardNodeMaterial({
    colorNode: painted,
    emissiveNode: painted.mul(0.12),
    roughness: 0.55,
  });
}

class Builder {
  readonly scene = new Group();
  private bone = new Bone();

  constructor(
    private readonly material: Material,
    private readonly sides: number,
  ) {
    this.addTrunk();
    this.addSide("Left", 1);
    this.addSide("Right", -1);
  }

  private addTrunk(): void {
    this.joint("Hips", [0, 0.96, 0]);
    this.ball([0, 0.95, -0.004], [0.15, 0.13, 0.098], TROUSERS);
    const spine = SPINE.map(([name, height]) => this.joint(name, [0, height, 0]));
    const shirt = this.spindle(
      [0, 0.93, 0],
      [0, 1.49, 0],
      [0.172, 0.15, 0.153, 0.176, 0.18],
      0.69,
      [0.02, 0.1],
    );
    this.addBending(paint(shirt.translate(0, 0.93, 0), SHIRT), spine);
    this.joint("Neck", [0, 1.46, -0.005]);
    this.limb([0, 1.43, -0.008], [0, 1.62, 0.002], [0.052, 0.044], SKIN);
    this.joint("Head", [0, 1.56, 0]);
    this.ball([0, 1.635, 0.014], [0.083, 0.113, 0.097], SKIN);
    for (const x of this.sides === COARSE ? [] : [-0.032, 0.032])
      this.ball([x, 1.638, 0.1], [0.009, 0.013, 0.007], DARK);
    this.ball([0, 1.678, -0.004], [0.093, 0.09, 0.106], DARK);
  }

  /** Each vertex follows the two of the spine's bones that are nearest its height. */
  private addBending(geometry: BufferGeometry, spine: Bone[]): void {
    const { position } = geometry.attributes;
    const [joints, weights] = [[], []] as [number[], number[]];
    for (let vertex = 0; vertex < position!.count; vertex++) {
      const along = MathUtils.clamp(
        (position!.getY(vertex) - SPINE[0]![1]) / (SPINE[1]![1] - SPINE[0]![1]),
        0,
        1.999,
      );
      joints.push(Math.floor(along), Math.floor(along) + 1, 0, 0);
      weights.push(1 - (along % 1), along % 1, 0, 0);
    }
    geometry.setAttribute(JOINTS, new Float32BufferAttribute(joints, 4));
    geometry.setAttribute(WEIGHTS, new Float32BufferAttribute(weights, 4));
    const mesh = new SkinnedMesh(geometry, this.material);
    this.scene.add(mesh).updateMatrixWorld();
    mesh.bind(new Skeleton(spine));
  }

  private addSide(side: "Left" | "Right", sign: number): void {
    const at = (x: number, y: number, z: number): Triple => [sign * x, y, z];
    const [shoulder, elbow, wrist] = [0.172, 0.47, 0.725].map((x) => at(x, 1.39, 0)) as [
      Triple,
      Triple,
      Triple,
    ];
    this.joint(`${side}Shoulder`, at(0.04, 1.39, 0));
    this.joint(`${side}UpperArm`, shoulder);
    this.limb(at(0.12, 1.39, 0), at(0.5, 1.39, 0), [0.057, 0.056, 0.048, 0.041], SHIRT);
    this.joint(`${side}LowerArm`, elbow);
    this.limb(at(0.44, 1.39, 0), at(0.74, 1.39, 0), [0.036, 0.041, 0.032, 0.024], SKIN);
    this.joint(`${side}Hand`, wrist);
    this.addHand(side, at);

    this.joint(`${side}UpperLeg`, at(0.088, 0.92, 0));
    this.limb(at(0.082, 0.97, 0), at(0.088, 0.455, 0), [0.076, 0.083, 0.07, 0.056], TROUSERS);
    this.joint(`${side}LowerLeg`, at(0.088, 0.5, 0));
    this.limb(at(0.088, 0.545, 0), at(0.088, 0.06, 0), [0.053, 0.059, 0.047, 0.036], TROUSERS);
    this.joint(`${side}Foot`, at(0.088, 0.08, 0));
    this.limb(at(0.088, 0.045, -0.065), at(0.088, 0.036, 0.14), [0.043, 0.05, 0.044], DARK, 0.9);
    this.joint(`${side}Toes`, at(0.088, 0.025, 0.11));
    this.ball(at(0.088, 0.028, 0.13), [0.045, 0.028, 0.062], DARK);
  }

  private addHand(side: "Left" | "Right", at: (x: number, y: number, z: number) => Triple): void {
    if (this.sides < FINE) {
      this.ball(at(0.8, 1.385, 0), [0.09, 0.02, 0.044], SKIN);
      return;
    }
    this.ball(at(0.777, 1.39, 0), [0.06, 0.018, 0.045], SKIN);
    const digit = (bones: BoneName[], from: Triple, to: Triple, radius: number) => {
      const along = (share: number) => new Vector3(...from).lerp(new Vector3(...to), share).toArray();
      for (const [index, bone] of bones.entries()) {
        this.joint(bone, along(index / 3));
        this.limb(along(index / 3 - 0.1), along(index / 3 + 0.4), [radius, 0.93 * radius], SKIN);
      }
    };
    for (const [finger, [z, length]] of Object.entries(FINGERS)) {
      const bones = ["Proximal", "Intermediate", "Distal"].map((part) => (side + finger + part) as BoneName);
      digit(bones, at(0.815, 1.39, z!), at(0.81 + length!, 1.39, z!), 0.0098);
    }
    const thumb = ["Metacarpal", "Proximal", "Distal"].map((part) => `${side}Thumb${part}` as BoneName);
    digit(thumb, at(0.748, 1.384, 0.02), at(0.828, 1.38, 0.076), 0.012);
  }

  /** The parts that follow belong to it. */
  private joint(name: BoneName, place: Triple): Bone {
    this.bone = Object.assign(new Bone(), { name });
    this.bone.position.set(...place);
    this.scene.add(this.bone);
    return this.bone;
  }

  private limb(from: Triple, to: Triple, radii: number[], shares: Triple, depth = 1): void {
    this.add(this.spindle(from, to, radii, depth), from, shares);
  }

  /** `radii` are spread along it, between round ends that are `ends` long. `depth` flattens it. */
  private spindle(
    from: Triple,
    to: Triple,
    radii: number[],
    depth: number,
    ends?: [number, number],
  ): BufferGeometry {
    const along = new Vector3(...to).sub(new Vector3(...from));
    const length = along.length();
    const [first, last] = [radii[0]!, radii.at(-1)!];
    const [low, high] = ends ?? [first, last];
    const sides = first < THIN ? 6 : this.sides;
    const knots = radii.map(
      (radius, at) => new Vector2(radius, low + ((length - low - high) * at) / (radii.length - 1)),
    );
    const body = new SplineCurve(knots).getPoints(Math.max(1, Math.round(((radii.length - 1) * sides) / 7)));
    const steps = Math.ceil(sides / 4);
    const cap = (radius: number, height: number) =>
      Array.from({ length: steps }, (_, step) => (step * Math.PI) / 2 / steps).map(
        (angle) => new Vector2(radius * Math.sin(angle), height * (1 - Math.cos(angle))),
      );
    const top = cap(last, high).map(({ x, y }) => new Vector2(x, length - y));
    return new LatheGeometry([...cap(first, low), ...body, ...top.reverse()], sides)
      .scale(1, 1, depth)
      .applyQuaternion(new Quaternion().setFromUnitVectors(Object3D.DEFAULT_UP, along.normalize()));
  }

  private ball(centre: Triple, radii: Triple, shares: Triple): void {
    this.add(new SphereGeometry(1, this.sides + 2, this.sides / 2 + 2).scale(...radii), centre, shares);
  }

  private add(geometry: BufferGeometry, place: Triple, shares: Triple): void {
    const mesh = new Mesh(paint(geometry, shares), this.material);
    mesh.position.set(...place).sub(this.bone.position);
    this.bone.add(mesh);
  }
}

function paint(geometry: BufferGeometry, shares: Triple): BufferGeometry {
  const values = Array.from(geometry.attributes.position!.array, (_, at) => shares[at % 3]!);
  return geometry.setAttribute(PAINT, new Float32BufferAttribute(values, 3)).deleteAttribute("uv");
}
