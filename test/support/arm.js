// A skinned arm, 4 m tall, with a rigid block in its hand. It is modelled in centimetres, as FBX files are.

import * as THREE from "three/webgpu";

const turn = (bone, times, degrees) =>
  new THREE.QuaternionKeyframeTrack(
    `${bone}.quaternion`,
    times,
    degrees.flatMap((angle) => [0, 0, Math.sin((angle * Math.PI) / 360), Math.cos((angle * Math.PI) / 360)]),
  );

export function makeArm({ width = 40 } = {}) {
  const [shoulder, elbow, hand] = ["shoulder", "elbow", "rigHand"].map((name, index) => {
    const bone = Object.assign(new THREE.Bone(), { name });
    bone.position.y = index === 0 ? 0 : 200;
    return bone;
  });
  shoulder.add(elbow.add(hand));

  const geometry = new THREE.BoxGeometry(width, 400, width, 1, 20).translate(0, 200, 0);
  const { position } = geometry.attributes;
  const upper = Array.from({ length: position.count }, (_, i) =>
    THREE.MathUtils.smoothstep(position.getY(i), 160, 240),
  );
  geometry.setAttribute(
    "skinIndex",
    new THREE.Uint16BufferAttribute(
      upper.flatMap(() => [0, 1, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    "skinWeight",
    new THREE.Float32BufferAttribute(
      upper.flatMap((share) => [1 - share, share, 0, 0]),
      4,
    ),
  );
  const limb = new THREE.SkinnedMesh(geometry, new THREE.MeshBasicNodeMaterial({ color: 0xff0000 }));
  const block = new THREE.Mesh(
    new THREE.BoxGeometry(100, 100, 100),
    new THREE.MeshBasicNodeMaterial({ color: 0x00ff00 }),
  );
  block.scale.x = -1;
  hand.add(block);

  const scene = new THREE.Group().add(shoulder, limb);
  scene.updateMatrixWorld(true);
  limb.bind(new THREE.Skeleton([shoulder, elbow, hand]));
  scene.scale.setScalar(0.01);
  const clips = [
    new THREE.AnimationClip("rest", 1, [turn("elbow", [0], [0])]),
    new THREE.AnimationClip("wave", 2, [turn("elbow", [0, 0.5, 1.5, 2], [0, 90, -90, 0])]),
    new THREE.AnimationClip("fall", 1, [turn("shoulder", [0, 1], [0, -90])]),
  ];
  return { scene, clips, limb, block };
}
