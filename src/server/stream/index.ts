// `skein3d/stream/server`: sends a three.js scene from Node to any number of pages.

export { type ErrorCode, SkeinError } from "../../shared/errors.ts";
export type { StreamInput } from "../../shared/stream/input.ts";
export type { StreamClient } from "./stream-client.ts";
export {
  type SendOptions,
  type Streamer,
  type StreamerEvents,
  type StreamerOptions,
  startStreamer,
} from "./streamer.ts";
export type { StreamView, StreamViewport } from "./viewports.ts";
