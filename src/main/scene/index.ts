export { autoInstance, type Instancing } from "./auto-instance.ts";
export { createDebugLines, type DebugLineStyle, type DebugLines } from "./debug-lines.ts";
export type { LabelTarget } from "./label-targets.ts";
export { createLabels, type Label, type LabelOptions, type Labels } from "./labels.ts";
export { type LightOptions, type Lights, manageLights } from "./lights.ts";
export type { ShadowOptions } from "./sun.ts";
