// `skein3d/planner/local`: the script worker's planner, on the thread that calls it.

export type * from "../../../shared/planner/public-types.ts";
export { compileDomain, type LocalDomain } from "./local-domain.ts";
