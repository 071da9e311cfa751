export type { StreamStats, StreamStatus } from "../../shared/stream/contract.ts";
export type { LayoutOverrides } from "../../shared/stream/layouts.ts";
export type { ShownFrame } from "./frame-inbox.ts";
export { connectStream, type SceneStream, type StreamEvents, type StreamOptions } from "./scene-stream.ts";
