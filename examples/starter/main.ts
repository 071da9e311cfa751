import { createRuntime, entity } from "skein3d";
import { connectZone } from "skein3d/net";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { color, hash, mix } from "three/tsl";
import * as THREE from "three/webgpu";

// `skein dev` runs a zone and lists it at /shards. A deployed page names its own zone here.
const ZONE = new URLSearchParams(location.search).get("zone") ?? "/shards";

const canvas = document.querySelector("canvas")!;
const runtime = await createRuntime({ canvas });
const zone = await connectZone(runtime, ZONE);

// One draw for each class, however many entities it has. `entity.data.x` is the id, in the shader.
const darts = new THREE.MeshStandardNodeMaterial({ roughness: 0.4, flatShading: true });
darts.colorNode = mix(color(0x2fb8ff), color(0xff5fa8), hash(entity.data.x));
zone.draw("npc", {
  geometry: new THREE.ConeGeometry(0.3, 1.1, 4).rotateX(-Math.PI / 2),
  material: darts,
  faceVelocity: true,
});
zone.draw("player", {
  geometry: new THREE.IcosahedronGeometry(1),
  material: new THREE.MeshStandardNodeMaterial({ color: 0xffc94d, flatShading: true }),
});

const controls = new OrbitControls(runtime.camera, canvas);
controls.listenToKeyEvents(window);
addEventListener("keydown", ({ key }) => {
  if (key === "+" || key === "=") controls.dollyIn(0.9);
  if (key === "-") controls.dollyOut(0.9);
});
controls.autoRotate = true;
controls.autoRotateSpeed = 0.4;
runtime.on("frame", ({ delta }) => controls.update(delta));
runtime.start();

const output = document.querySelector("output")!;
setInterval(() => {
  output.value = `${zone.count.toLocaleString()} entities, ${zone.status.state}`;
}, 250);
