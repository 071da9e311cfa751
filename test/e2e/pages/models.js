// A user's page, bundled from the built package. The camera looks down -Z at 8 x 8 m, with 8 pixels to the metre.

import { createRuntime } from "skein3d";
import { loadModel } from "skein3d/models";
import { draco } from "skein3d/models/draco";
import { fbx } from "skein3d/models/fbx";
import { gltf } from "skein3d/models/gltf";
import { ktx2 } from "skein3d/models/ktx2";
import { meshopt } from "skein3d/models/meshopt";
import { autoInstance } from "skein3d/scene";
import * as THREE from "three/webgpu";
import { loseGpu } from "../../support/lose-gpu.js";

const SIDE = 64;

async function openStage(backend) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.cssText = `width:${SIDE}px;height:${SIDE}px`;
  const scene = new THREE.Scene().add(new THREE.AmbientLight(0xffffff, Math.PI));
  scene.background = new THREE.Color(0);
  const camera = new THREE.OrthographicCamera(-4, 4, 4, -4, -10, 10);
  const options = { backend, antialias: false, frameBudgetMs: false, showErrors: false };
  const runtime = await createRuntime({ canvas, scene, camera, ...options });

  /** Draws, and names the colours at `points`, in metres. */
  async function coloursAt(...points) {
    await new Promise(requestAnimationFrame);
    // After a recent frame, the next load would wait a second for another.
    runtime.update(performance.now() - 2000);
    runtime.render();
    const pen = new OffscreenCanvas(SIDE, SIDE).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    const names = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
    return points.map(([x, y]) => {
      const [red, green, blue] = pen.getImageData(SIDE / 2 + 8 * x, SIDE / 2 - 8 * y, 1, 1).data;
      return names[(red > 127) + 2 * (green > 127) + 4 * (blue > 127)];
    });
  }
  const load = (source, more) =>
    loadModel(runtime, source, { importers: [gltf, fbx], decoders: [draco, meshopt, ktx2], ...more });
  return { runtime, load, coloursAt };
}

const workers = () => [...globalThis[Symbol.for("skein.threads")].threads].map(({ name }) => name);
const outcomeOf = (promise) =>
  promise.then(
    () => "loaded",
    ({ code, message }) => `${code}: ${message}`,
  );

Object.assign(globalThis, { THREE, autoInstance, gltf, loseGpu, openStage, workers, outcomeOf });
