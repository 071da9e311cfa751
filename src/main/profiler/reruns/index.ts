// `skein3d/profiler/rerun`. It stands apart because it brings every one of Skein's workers into a build.

export type { RerunResult } from "../../../shared/capture/rerun.ts";
export { type RerunOptions, rerunCapture } from "../rerun.ts";
