// A field of crates under a sun with a shadow, seen whole, with whatever a case adds.

import * as THREE from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { interpolated } from "../../src/main/poses/motion.ts";
import { autoInstance, createDebugLines, createLabels, manageLights } from "../../src/main/scene/index.ts";
import { PoseWriter } from "../../src/shared/channel/writer.ts";
import { litShare, timeFrames } from "../support/page-frames.js";

const SIDE = 60;
const geometry = new THREE.BoxGeometry();
const shadows = { castShadow: true, receiveShadow: true };
const paint = () => new THREE.MeshStandardMaterial({ color: 0x88aadd });
let runtime;

/** Visits `count` places on a grid over the field, with the gap between neighbours. */
function spread(count, visit) {
  const across = Math.ceil(Math.sqrt(count));
  const along = (step) => SIDE * ((step + 0.5) / across - 0.5);
  for (let i = 0; i < count; i++) visit(i, along(i % across), along(Math.floor(i / across)), SIDE / across);
}

/** Each crate turns on every frame. */
function addCrates({ crates, unlike, byHand }) {
  const material = paint();
  const objects = [];
  spread(crates, (_, x, z, gap) => {
    const crate = Object.assign(new THREE.Mesh(geometry, unlike ? paint() : material), shadows);
    crate.position.set(x, gap / 4, z);
    crate.scale.setScalar(gap / 2);
    objects.push(crate);
  });
  const instanced = byHand && Object.assign(new THREE.InstancedMesh(geometry, material, crates), shadows);
  for (const object of byHand ? [instanced] : objects) runtime.scene.add(object);
  runtime.on("frame", ({ time }) => {
    for (let i = 0; i < objects.length; i++) {
      objects[i].rotation.y = time / 1000 + i;
      if (!instanced) continue;
      objects[i].updateMatrix();
      instanced.setMatrixAt(i, objects[i].matrix);
    }
    if (instanced) instanced.instanceMatrix.needsUpdate = true;
  });
  return objects;
}

/** The eight that are lit move on by one, ten times a second. Without Skein, `visible` is how a game says so. */
function addTorches({ torches, managed }) {
  const lights = [];
  spread(torches, (_, x, z) => {
    lights.push(new THREE.PointLight(0xffaa55, 40, 12));
    lights.at(-1).position.set(x, 4, z);
    runtime.scene.add(lights.at(-1));
  });
  runtime.on("frame", ({ time }) => {
    for (let i = 0; i < torches; i++) {
      const isLit = (i + Math.floor(time / 100)) % torches < 8;
      if (managed) lights[i].userData.priority = isLit ? 1 : 0;
      else lights[i].visible = isLit;
    }
  });
}

function addGhosts({ ghosts }) {
  const layer = runtime.addLayer(interpolated(0.05), runtime);
  const writer = new PoseWriter({ announce: (buffer) => layer.attach(buffer) });
  const material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.4, depthWrite: false });
  layer.draw(0, { geometry, material });
  spread(ghosts, (id, x, z) => writer.edit(writer.spawn(id, 0)).setPosition({ x, y: 3, z }));
  writer.commit();
}

function addOverlays(objects) {
  const [labels, lines] = [createLabels(runtime), createDebugLines(runtime)];
  const { camera } = runtime;
  for (const [i, object] of objects.entries()) labels.add(object, `Crate ${i}`);
  runtime.on("frame", ({ time }) => {
    camera.position.x = 5 * Math.sin(time / 1000);
    for (let i = 0; i < objects.length; i++) lines.bounds(objects[i]);
  });
}

globalThis.bench = {
  async start(work) {
    const camera = new THREE.PerspectiveCamera(55, 1, 1, 300);
    camera.position.set(0, 60, 45);
    camera.lookAt(0, 0, 0);
    const canvas = document.querySelector("canvas");
    runtime = await createRuntime({ canvas, camera, antialias: false, frameBudgetMs: false });
    runtime.scene.background = new THREE.Color(0);
    const sun = new THREE.DirectionalLight(0xffffff, 2);
    sun.position.set(30, 60, 20);
    sun.castShadow = true;
    Object.assign(sun.shadow.camera, { left: -SIDE, right: SIDE, top: SIDE, bottom: -SIDE });
    runtime.scene.add(sun);
    const crates = addCrates(work);
    if (work.torches) addTorches(work);
    if (work.ghosts) addGhosts(work);
    if (work.overlays) addOverlays(crates);
    if (work.managed) manageLights(runtime, { shadow: { distance: 120, resolution: 512 } });
    if (work.instanced) autoInstance(runtime);
  },
  run: (seconds) => timeFrames(runtime, { seconds }),
  async check() {
    const share = await litShare(runtime);
    await new Promise(requestAnimationFrame);
    runtime.update();
    runtime.render();
    return { litShare: share, draws: runtime.renderer.info.render.drawCalls };
  },
};
