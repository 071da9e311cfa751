// How a body lies in the pose channel. Its id is its handle. Bodies are interpolated, never extrapolated,
// so the record's acceleration is free to carry the angular velocity. A character's `data.x` is 1 on the ground.

import type { PoseRow } from "../channel/row.ts";
import type { BodyPose } from "./contract.ts";

export function readPublishedPose(row: PoseRow, out: BodyPose): BodyPose {
  row.getPosition(out.position);
  row.getRotation(out.rotation);
  row.getVelocity(out.velocity);
  row.getAcceleration(out.angularVelocity);
  return out;
}
