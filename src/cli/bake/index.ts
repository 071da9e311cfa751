export { type ErrorCode, SkeinError } from "../../shared/errors.ts";
export type { BakeOptions, BakeResult } from "./bake.ts";
export { bakeNavMesh, type LevelPart } from "./bake-nav-mesh.ts";
export type { Triangles } from "./level.ts";
export { readLevel } from "./read-level.ts";
export type { Sidecar } from "./sidecar.ts";
