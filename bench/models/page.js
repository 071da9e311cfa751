// Loads one model into a lit scene that is already being drawn, with Skein or with three.js's loaders alone.

import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import * as THREE from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { fbx } from "../../src/main/models/fbx/index.ts";
import { gltf } from "../../src/main/models/gltf/index.ts";
import { loadModel } from "../../src/main/models/index.ts";

let runtime;

async function frames(count) {
  for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
}

const LOADERS = {
  skein: async (url) => (await loadModel(runtime, url, { importers: [gltf, fbx] })).scene,

  /** As three.js's manual advises: wait for the textures, and compile before adding. */
  async three(url) {
    const manager = new THREE.LoadingManager();
    const allLoaded = new Promise((onLoad) => Object.assign(manager, { onLoad }));
    const loaded = await new (url.endsWith(".fbx") ? FBXLoader : GLTFLoader)(manager).loadAsync(url);
    await allLoaded;
    const scene = loaded.scene ?? loaded;
    scene.traverse((node) => Object.assign(node, { castShadow: true, receiveShadow: true }));
    await runtime.renderer.compileAsync(scene, runtime.camera, runtime.scene);
    return scene;
  },
};

globalThis.bench = {
  async open(backend) {
    runtime = await createRuntime({
      canvas: document.querySelector("canvas"),
      backend,
      frameBudgetMs: false,
    });
    const floor = new THREE.Mesh(new THREE.BoxGeometry(30, 1, 30), new THREE.MeshStandardMaterial());
    floor.position.y = -4;
    floor.castShadow = floor.receiveShadow = true;
    runtime.scene.add(floor);
    runtime.camera.position.set(0, 0, 9);
    runtime.camera.lookAt(0, 0, 0);
    runtime.start();
    await frames(10);
  },

  async load(loader, url, framesAfter) {
    const { info } = runtime.renderer;
    const before = info.render.triangles;
    const { startTime } = performance.mark("request");
    runtime.scene.add(await LOADERS[loader](url));
    performance.mark("added");
    await frames(1);
    const loadMs = performance.now() - startTime;
    await frames(framesAfter);
    performance.mark("drawn");
    runtime.stop();
    return { loadMs, trianglesDrawn: info.render.triangles - before };
  },
};
