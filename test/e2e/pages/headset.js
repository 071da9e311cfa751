// A user's page for VR. It draws props as red balls and players not at all.

import { createRuntime } from "skein3d";
import { connectZone } from "skein3d/net";
import { createXr } from "skein3d/xr";
import * as THREE from "three/webgpu";

globalThis.start = async (backend, url) => {
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x0000ff);
  const canvas = document.querySelector("canvas");
  const runtime = await createRuntime({ canvas, scene, backend, antialias: false, frameBudgetMs: false });
  const zone = url && (await connectZone(runtime, url));
  const ball = {
    geometry: new THREE.SphereGeometry(0.04),
    material: new THREE.MeshBasicMaterial({ color: 0xff0000 }),
  };
  zone?.draw("prop", ball);
  zone?.draw("player", { ...ball, material: new THREE.MeshBasicMaterial({ visible: false }) });
  const xr = createXr(runtime, { zone, showHands: false });
  document.body.append(xr.button);
  const selected = [];
  xr.on("select", ({ hand, entity }) => selected.push([hand.side, entity?.id ?? null]));
  Object.assign(globalThis, { runtime, zone, xr, selected });
};

/** Where the head is in the world, and then how many degrees it is turned to the left. */
globalThis.headPose = () => {
  const { x, z } = xr.head.getWorldDirection(new THREE.Vector3());
  return [...xr.head.getWorldPosition(new THREE.Vector3()), THREE.MathUtils.radToDeg(Math.atan2(-x, -z))];
};

/** Resolves after a few of the headset's frames, in which the page has seen what the test changed. */
globalThis.framesPass = async () => {
  for (let left = 3; left > 0; left--) {
    await new Promise((resolve) => runtime.renderer.xr.getSession().requestAnimationFrame(resolve));
  }
};

/** Draws a frame of the flat page, and counts its red pixels. */
globalThis.flatRed = async () => {
  await new Promise(requestAnimationFrame);
  runtime.update();
  runtime.render();
  const { canvas } = runtime;
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  pen.drawImage(canvas, 0, 0);
  return pen
    .getImageData(0, 0, canvas.width, canvas.height)
    .data.filter((byte, at) => at % 4 === 0 && byte > 200).length;
};
