// `skein3d/planner/local`: the script worker's planner, on the thread that calls it.

export { type ErrorCode, SkeinError } from "../../../shared/errors.ts";
export type * from "../../../shared/planner/public-types.ts";
export { type CompileOptions, compileDomain, type LocalDomain } from "./local-domain.ts";
