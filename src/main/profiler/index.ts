export { type CaptureOptions, captureThread, type ThreadCapture } from "./capture.ts";
export { type ProfilerHud, type ProfilerOptions, showProfiler } from "./hud/hud.ts";
