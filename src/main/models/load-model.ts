import type { Object3D } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { MAX_MODEL_BYTES } from "../../shared/models/contract.ts";
import { Pacer, unlessAborted } from "../pacer.ts";
import { cancelled, type FileSource, originOf } from "../read-file.ts";
import type { Runtime } from "../runtime.ts";
import { buildNodes } from "./build-nodes.ts";
import type { Decoder, Importer } from "./importer.ts";
import { type InstanceOptions, overrideMaterials } from "./instance.ts";
import { libraryOf, type Tools } from "./library.ts";
import { Model } from "./model.ts";
import { type ModelProgress, progressOf } from "./progress.ts";
import { warmUp } from "./warm-up.ts";

/** For `loadModel`. */
export interface LoadModelOptions extends InstanceOptions {
  /** `gltf` from `skein3d/models/gltf`, `fbx` from `skein3d/models/fbx`, or both. */
  importers: readonly Importer[];
  /** `draco`, `meshopt` and `ktx2`, each from `skein3d/models/NAME`. One starts only for a file that uses it. */
  decoders?: readonly Decoder[];
  onProgress?(progress: ModelProgress): void;
  /** Rejects the load with `cancelled`, and stops its work unless another load wants the same file. */
  signal?: AbortSignal;
  /** For messages. Default: its address. */
  name?: string;
}

/**
 * Reads a model in a worker, and readies it for the runtime's GPU, lights and camera without holding up a frame.
 * Loads of one address share their geometry, materials and clips.
 */
export async function loadModel(
  runtime: Runtime,
  source: FileSource,
  options: LoadModelOptions,
): Promise<Model> {
  const tools = toolsOf(runtime, options);
  const origin = originOf(source, { noun: "model", maxBytes: MAX_MODEL_BYTES }, options.name);
  const library = libraryOf(runtime);
  const stop = new AbortController();
  let model: Model | undefined;
  const disown = runtime.adopt({
    dispose() {
      stop.abort(
        new SkeinError("disposed", `The runtime was disposed as ${origin.name} loaded.`, "Create a new one."),
      );
      model?.dispose();
    },
  });
  const { signal } = options;
  const cancel = () => stop.abort(cancelled(origin.name, signal!));
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);

  const progress = progressOf(options.onProgress);
  const claim = library.claim(origin, tools, progress.report);
  const release = () => {
    disown();
    claim.release();
  };
  try {
    const asset = await unlessAborted(claim.asset, stop.signal);
    const pacer = new Pacer(stop.signal);
    const nodes: Object3D[] = [];
    await pacer.run(buildNodes(asset, options, nodes));
    const { shadows, lights, materials } = options;
    model = new Model(asset, nodes, { shadows, lights, materials }, release);
    overrideMaterials(model, options);
    await warmUp(runtime, model.scene, pacer);
    progress.finish();
    return model;
  } catch (error) {
    if (model) model.dispose();
    else release();
    throw error;
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

function toolsOf(runtime: Runtime, options: LoadModelOptions | undefined): Tools {
  const { importers = [], decoders = [] } = options ?? {};
  const holds = (list: unknown, key: string) => Array.isArray(list) && list.every((tool) => tool?.[key]);
  const isGiven = typeof runtime?.adopt === "function" && options !== undefined;
  if (isGiven && holds(importers, "format") && holds(decoders, "decodes")) return { importers, decoders };
  throw new SkeinError(
    "bad-argument",
    "loadModel needs a runtime, a source, and lists of importers and decoders.",
    'Call it as loadModel(runtime, "hero.glb", { importers: [gltf], decoders: [draco] }), with gltf from "skein3d/models/gltf".',
  );
}
