export type { RerunResult } from "../../shared/capture/rerun.ts";
export { type CaptureOptions, captureThread, type ThreadCapture } from "./capture.ts";
export { type ProfilerHud, type ProfilerOptions, showProfiler } from "./hud/hud.ts";
export { type RerunOptions, rerunCapture } from "./rerun.ts";
