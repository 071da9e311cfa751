// A user's page. The camera looks down -Z at the 2.4 m above (0, 0), with 40 pixels to the metre.

import { createRuntime } from "skein3d";
import { drawAvatars } from "skein3d/avatars";
import { humanoidFromVrm } from "skein3d/avatars/vrm";
import { loadModel } from "skein3d/models";
import { gltf } from "skein3d/models/gltf";
import { connectZone } from "skein3d/net";
import * as THREE from "three/webgpu";

const SIDE = 96;

async function openStage(backend) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.cssText = `position:fixed;left:0;top:0;width:${SIDE}px;height:${SIDE}px`;
  const scene = new THREE.Scene().add(new THREE.AmbientLight(0xffffff, Math.PI));
  scene.background = new THREE.Color(0x0000ff);
  const camera = new THREE.OrthographicCamera(-1.2, 1.2, 2.4, 0, -10, 10);
  const options = { backend, antialias: false, frameBudgetMs: false };
  globalThis.runtime = await createRuntime({ canvas, scene, camera, ...options });
}

async function join(url) {
  globalThis.zone?.dispose();
  globalThis.zone = await connectZone(runtime, url);
  globalThis.avatars = drawAvatars(zone);
}

async function wearVrm(bytes) {
  const file = await loadModel(runtime, new Uint8Array(bytes), { importers: [gltf] });
  globalThis.avatars = drawAvatars(zone, { model: await humanoidFromVrm(file) });
}

function jointOf(player, bone) {
  runtime.update();
  return avatars.jointPosition(player, bone)?.toArray();
}

/** Draws, and says what is at each of `points`, in metres. */
async function seenAt(points) {
  await new Promise(requestAnimationFrame);
  runtime.update();
  runtime.render();
  const pen = new OffscreenCanvas(SIDE, SIDE).getContext("2d");
  pen.drawImage(runtime.canvas, 0, 0);
  return points.map(([x, y]) => {
    const colour = pen.getImageData(SIDE / 2 + 40 * x, SIDE - 40 * y, 1, 1).data.slice(0, 3);
    return { "0,0,255": "sky", "255,0,0": "red", "0,255,0": "green" }[colour.join()] ?? "body";
  });
}

Object.assign(globalThis, { openStage, join, wearVrm, jointOf, seenAt });
