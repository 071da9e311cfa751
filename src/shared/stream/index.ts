// `skein3d/stream/format`: scene frames as bytes, on any thread and in Node.

export { type ErrorCode, SkeinError } from "../errors.ts";
export { deserializeFrame } from "./deserialize.ts";
export type { StreamInput } from "./input.ts";
export { DEFAULT_LAYOUTS, type FieldPlace, type LayoutOverrides, type Layouts } from "./layouts.ts";
export { type FrameToSend, serializeFrame } from "./serialize.ts";
export type {
  Bloom,
  DrawGroup,
  FrameLight,
  FrameMaterial,
  FrameMesh,
  FrameResources,
  FrameTexture,
  FrameViewport,
  LightType,
  Pass,
  SceneFrame,
} from "./terms.ts";
