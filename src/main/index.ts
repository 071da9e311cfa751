export { type ErrorCode, SkeinError } from "../shared/errors.ts";
export { createRuntime, type RuntimeOptions } from "./create-runtime.ts";
export type { RuntimeStats } from "./frame-meter.ts";
export type { Backend } from "./gpu/create-renderer.ts";
export type { ViewportSize } from "./gpu/viewport.ts";
export type { Appearance } from "./poses/appearance.ts";
export { entity } from "./poses/entity-nodes.ts";
export { Pose } from "./poses/pose.ts";
export type { Frame, PickedEntity, Runtime, RuntimeEvents } from "./runtime.ts";
