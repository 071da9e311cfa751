export type { ModelUnit } from "../../shared/models/contract.ts";
export type { Decoder, Importer } from "./importer.ts";
export type { InstanceOptions, ModelInstance } from "./instance.ts";
export { type LoadModelOptions, loadModel } from "./load-model.ts";
export type { Model } from "./model.ts";
export type { ModelProgress } from "./progress.ts";
