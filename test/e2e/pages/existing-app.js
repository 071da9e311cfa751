// A three.js application that was written without Skein, and the lines that add it.

import * as THREE from "three/webgpu";
import { createRuntime } from "../../../src/main/index.ts";
import { connectZone } from "../../../src/main/net/index.ts";

const renderer = new THREE.WebGPURenderer({ forceWebGL: location.hash === "#webgl2" });
renderer.setSize(32, 32);
document.querySelector("canvas").replaceWith(renderer.domElement);
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1, 1, 500);
camera.position.z = 10;
const geometry = new THREE.BoxGeometry(2, 2, 2);
const material = new THREE.MeshBasicMaterial({ color: 0x00ff00 });
const cube = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color: 0xff0000 }));
scene.add(cube.translateX(-3));

let runtime;
async function addSkein(url) {
  runtime = await createRuntime({ renderer, scene, camera });
  const zone = await connectZone(runtime, url);
  zone.draw("npc", { geometry, material });
  return zone;
}
const removeSkein = () => runtime.dispose();

/** Drawing in software takes every core, so a frame is drawn only for one who waits for it. */
const viewers = [];
renderer.setAnimationLoop((time) => {
  if (viewers.length === 0) return;
  runtime?.update(time);
  renderer.render(scene, camera);
  viewers.shift()();
});

/** The colours of the app's cube and of the zone's entity. */
function look() {
  const pen = new OffscreenCanvas(32, 32).getContext("2d", { willReadFrequently: true });
  pen.drawImage(renderer.domElement, 0, 0);
  return [6, 26].map((x) => pen.getImageData(x, 16, 1, 1).data.slice(0, 3).join());
}

globalThis.app = {
  THREE,
  renderer,
  scene,
  camera,
  geometry,
  material,
  addSkein,
  removeSkein,
  drawFrame: () => new Promise((resolve) => viewers.push(resolve)),
  drawAndLook: () => new Promise((resolve) => viewers.push(() => resolve(look()))),
};
