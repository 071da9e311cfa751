import type { Camera, Scene, Vector3, WebGPURenderer } from "three/webgpu";
import type { SkeinError } from "../shared/errors.ts";
import type { View } from "./frozen-view.ts";
import type { Gpu } from "./gpu/gpu.ts";
import type { ViewportSize } from "./gpu/viewport.ts";
import type { Notices } from "./notices.ts";
import type { Pose } from "./poses/pose.ts";
import type { QualityGovernor } from "./quality.ts";

/** The same object on every frame: copy what you keep. */
export interface Frame {
  /** Milliseconds on the `performance.now()` clock. */
  readonly time: number;
  /** Seconds since the last frame, at most 0.25. */
  readonly delta: number;
  /** What the frame before cost the main thread. */
  readonly lastMainThreadMs: number;
}

/** What a runtime tells of. */
export interface RuntimeEvents {
  /** Before each frame is drawn: move the camera and your own objects here. */
  frame: Frame;
  /** After every `frame` listener, just before drawing: for what must be in step with the picture. */
  view: View;
  resize: ViewportSize;
  /** After `setOrigin`: add this to the positions of your own objects, a camera's parent among them. */
  origin: Readonly<Vector3>;
  /** A new renderer has replaced one whose GPU was lost, or that could not draw for a headset. */
  renderer: WebGPURenderer;
  error: SkeinError;
}

/** Whatever has entities: a zone, a channel, a physics world, a game, a crowd, guests or avatars. */
export interface PoseSource {
  /** How many entities are live. */
  readonly count: number;
  /** Reads one entity from shared memory, at once. Null if it is not live. */
  pose(id: number, out?: Pose): Pose | null;
}

/** An entity that is drawn under a point. */
export interface PickedEntity {
  id: number;
  class: number;
  /** What the entity belongs to, such as a `Zone`. */
  source: PoseSource;
}

/** @internal What the runtime needs to know while it draws for a headset. */
export interface Headset {
  /** The height of one eye's picture. */
  readonly eyePixels: number;
  /** Stands in for the page's, since the budget is another. */
  readonly governor: QualityGovernor | undefined;
  /** Once a frame, before the listeners. */
  update(): void;
}

/** @internal */
export interface RuntimeParts {
  gpu: Gpu;
  notices: Notices | undefined;
  scene: Scene | undefined;
  camera: Camera | undefined;
  maxPixelRatio: number;
  governor: QualityGovernor | undefined;
}
