import { Quaternion, Vector3 } from "three/webgpu";
import type { Handle } from "../../shared/channel/table.ts";

/** One entity's latest state. Make one and pass it in again and again: reading then allocates nothing. */
export class Pose {
  /** Equal for as long as this is the same entity, and different if its id leaves and returns. */
  handle = -1 as Handle;
  class = 0;
  /** In world coordinates, carried forward to the current frame. */
  readonly position = new Vector3();
  readonly velocity = new Vector3();
  readonly acceleration = new Vector3();
  readonly rotation = new Quaternion();
  readonly scale = new Vector3(1, 1, 1);
  /** `0xRRGGBB`. */
  color = 0xffffff;
  /** What shaders see as `entity.data`. */
  readonly data = new Vector3();
}
