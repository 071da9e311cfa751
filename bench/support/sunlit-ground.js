import * as THREE from "three/webgpu";

/** A disc under a sun whose shadow covers it. It has no blue in it, so `litShare` counts only what stands on it. */
export function addSunlitGround(scene, radius) {
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(30, 80, 20);
  sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius });
  sun.shadow.mapSize.setScalar(2048);
  const ground = new THREE.Mesh(
    new THREE.CircleGeometry(radius, 64).rotateX(-Math.PI / 2),
    new THREE.MeshLambertMaterial({ color: 0x664400 }),
  );
  ground.receiveShadow = true;
  scene.add(new THREE.HemisphereLight(0xffffff, 0x334455, 1), sun, ground);
}
