// A skinned figure of 16 bones and 2,304 triangles, with three clips.

import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import * as THREE from "three/webgpu";

const limbsOn = (side, x) => [
  [`arm${side}`, "chest", [0.25 * x, 1.42, 0], 0.3, 0.05],
  [`forearm${side}`, `arm${side}`, [0.25 * x, 1.12, 0], 0.26, 0.04],
  [`hand${side}`, `forearm${side}`, [0.25 * x, 0.86, 0], 0.08, 0.045],
  [`thigh${side}`, "hips", [0.1 * x, 0.92, 0], 0.42, 0.075],
  [`shin${side}`, `thigh${side}`, [0.1 * x, 0.5, 0], 0.38, 0.055],
  [`foot${side}`, `shin${side}`, [0.1 * x, 0.12, 0], 0.06, 0.06],
];
/** Name, parent, place, the length that it covers downwards (or upwards, if negative), and radius. */
const BONES = [
  ["hips", null, [0, 0.95, 0], -0.08, 0.15],
  ["spine", "hips", [0, 1.08, 0], -0.12, 0.14],
  ["chest", "spine", [0, 1.25, 0], -0.12, 0.18],
  ["head", "chest", [0, 1.62, 0], -0.06, 0.11],
  ...limbsOn("L", -1),
  ...limbsOn("R", 1),
];

function swing(name, seconds, size) {
  const times = Array.from({ length: 17 }, (_, key) => (seconds * key) / 16);
  const tracks = BONES.map(([bone], index) => {
    const reach = size * (index < 4 ? 0.1 : 1) * (bone.endsWith("L") === /arm|hand/.test(bone) ? 1 : -1);
    const halves = times.map((time) => (reach / 2) * Math.sin((2 * Math.PI * time) / seconds));
    const turns = halves.flatMap((half) => [Math.sin(half), 0, 0, Math.cos(half)]);
    return new THREE.QuaternionKeyframeTrack(`${bone}.quaternion`, times, turns);
  });
  return new THREE.AnimationClip(name, seconds, tracks);
}

/** With 5 sides it has 800 triangles, and with 3, 288. */
export function makeWalker(sides = 8) {
  const scene = new THREE.Group();
  const bones = [];
  const parts = BONES.map(([name, parentName, place, length, radius], index) => {
    const parent = BONES.findIndex(([other]) => other === parentName);
    bones[index] = Object.assign(new THREE.Bone(), { name });
    bones[index].position.fromArray(place);
    (bones[parent] ?? scene).attach(bones[index]);

    const part = new THREE.CapsuleGeometry(radius, Math.abs(length), Math.floor(sides / 2), sides).translate(
      place[0],
      place[1] - length / 2,
      0,
    );
    const { position } = part.attributes;
    const shares = Array.from(
      { length: position.count },
      (_, i) => 0.5 + Math.min(0.45, 3 * Math.abs(position.getY(i) - place[1])),
    );
    part.setAttribute(
      "skinIndex",
      new THREE.Uint16BufferAttribute(
        shares.flatMap(() => [index, Math.max(0, parent), 0, 0]),
        4,
      ),
    );
    return part.setAttribute(
      "skinWeight",
      new THREE.Float32BufferAttribute(
        shares.flatMap((share) => [share, 1 - share, 0, 0]),
        4,
      ),
    );
  });
  const mesh = new THREE.SkinnedMesh(
    mergeGeometries(parts),
    new THREE.MeshStandardMaterial({ color: 0x66ddff }),
  );
  mesh.castShadow = mesh.receiveShadow = true;
  scene.add(mesh).updateMatrixWorld(true);
  mesh.bind(new THREE.Skeleton(bones));
  return { scene, clips: [swing("stroll", 1.6, 0.25), swing("walk", 1, 0.45), swing("run", 0.6, 0.8)] };
}
