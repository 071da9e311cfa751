// The page of `skein view FILE`. With a model in its address it is the viewer; without, it waits to be asked.

import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { type AnimationAction, AnimationMixer, Vector3 } from "three/webgpu";
import type { SkeinError } from "../../shared/errors.ts";
import type { ModelReport, ModelViewer, ViewRequest } from "../../shared/models/viewer-contract.ts";
import { packError } from "../../shared/worker-contract.ts";
import { createRuntime } from "../create-runtime.ts";
import { draco } from "../models/draco/index.ts";
import { fbx } from "../models/fbx/index.ts";
import { gltf } from "../models/gltf/index.ts";
import { loadModel, type Model } from "../models/index.ts";
import { ktx2 } from "../models/ktx2/index.ts";
import { meshopt } from "../models/meshopt/index.ts";
import type { Runtime } from "../runtime.ts";
import { ModelPanel } from "./model-panel.ts";
import { copyToPlainCanvas } from "./plain-canvas.ts";
import { fitStudio, lightStudio } from "./studio.ts";

const FADE_SECONDS = 0.25;
const TOOLS = { importers: [gltf, fbx], decoders: [draco, meshopt, ktx2] };

const openRuntime = () => createRuntime({ canvas: document.querySelector("canvas")!, frameBudgetMs: false });

function reportOn({ triangles, clips, bounds, unit, materials, warnings, scene }: Model): ModelReport {
  return {
    triangles,
    clips: clips.map(({ name }) => name),
    size: bounds.getSize(new Vector3()).toArray(),
    bounds: { min: bounds.min.toArray(), max: bounds.max.toArray() },
    unit,
    durations: clips.map(({ duration }) => duration),
    materials: materials.map(({ name }) => name),
    bones: scene.getObjectsByProperty("isBone", true).length,
    warnings,
  };
}

async function inspect({ url, name, clip, pictureAt }: Parameters<ModelViewer["inspect"]>[0]) {
  const runtime = await openRuntime();
  const sun = pictureAt === undefined ? undefined : lightStudio(runtime);
  const model = await loadModel(runtime, url, { ...TOOLS, name });
  const mixer = new AnimationMixer(model.scene);
  if (clip !== undefined) mixer.clipAction(model.clip(clip)).play();
  if (sun === undefined) return { report: reportOn(model) };

  fitStudio(runtime, sun, model.bounds);
  runtime.scene.add(model.scene);
  mixer.update(pictureAt!);
  return { report: reportOn(model), picture: (await copyToPlainCanvas(runtime)).toDataURL() };
}

async function show(runtime: Runtime, panel: ModelPanel, { url, name, clip }: ViewRequest): Promise<void> {
  const sun = lightStudio(runtime);
  runtime.start();
  const model = await loadModel(runtime, url, {
    ...TOOLS,
    name,
    onProgress: ({ fraction }) => panel.showProgress(fraction),
  });
  const { square, sphere } = fitStudio(runtime, sun, model.bounds);
  runtime.scene.add(model.scene);

  const controls = new OrbitControls(runtime.camera, runtime.canvas);
  controls.target.copy(sphere.center);
  Object.assign(controls, {
    enableDamping: true,
    minDistance: sphere.radius / 10,
    maxDistance: 40 * sphere.radius,
  });
  const mixer = new AnimationMixer(model.scene);
  runtime.on("frame", ({ delta }) => {
    controls.update(delta);
    mixer.update(delta);
  });

  const report = reportOn(model);
  let playing: AnimationAction | undefined;
  panel.showReport(report, square);
  panel.offerClips(report.clips, clip === undefined ? 0 : report.clips.indexOf(clip), (chosen) => {
    playing?.fadeOut(FADE_SECONDS);
    playing =
      model.clips[chosen] && mixer.clipAction(model.clips[chosen]).reset().fadeIn(FADE_SECONDS).play();
  });
}

const modelViewer: ModelViewer = {
  inspect: (request) => inspect(request).catch((error) => ({ error: packError(error) })),
};
Object.assign(globalThis, { modelViewer });

const request = Object.fromEntries(new URLSearchParams(location.hash.slice(1))) as unknown as ViewRequest;
if (request.url !== undefined) {
  document.title = request.name;
  const runtime = await openRuntime();
  const panel = new ModelPanel(request.name);
  await show(runtime, panel, request).catch((error: SkeinError) => {
    panel.dispose();
    runtime.report(error);
  });
}
