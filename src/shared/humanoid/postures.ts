// A triplet of zeros is mid-range, with knees and elbows bent, so even standing takes a table.

import type { Triple, Vec3 } from "../vectors.ts";
import { HUMANOID_BONES } from "./bones.ts";

/** Each key stands for the bones whose names end with it; the first that fits counts. */
function posture(triplets: Record<string, Triple>): readonly Vec3[] {
  return HUMANOID_BONES.map((name) => {
    const [x, y, z] = Object.entries(triplets).find(([end]) => name.endsWith(end))?.[1] ?? [0, 0, 0];
    return { x, y, z };
  });
}

/** Upright and facing +Z, with arms and fingers straight out and palms down. Models are matched to this. */
export const T_POSE = posture({
  UpperLeg: [0, 0, 0.6],
  LowerLeg: [0, 0, 1],
  UpperArm: [0, 0.3, 0.4],
  LowerArm: [0, 0, 1],
  ThumbMetacarpal: [0, 0.39, -0.7],
  ThumbProximal: [0, 0, 0.65],
  ThumbDistal: [0, 0, 0.65],
  IndexProximal: [0, -0.46, 0.67],
  LittleProximal: [0, -0.46, 0.67],
  Proximal: [0, -0.6, 0.67],
  Intermediate: [0, 0, 0.81],
  Distal: [0, 0, 0.81],
});

/** Standing, with the arms down. A bone that nobody has spoken of stays so. */
export const AT_EASE = posture({
  UpperLeg: [0, 0.04, 0.55],
  LowerLeg: [0, 0, 0.95],
  UpperArm: [0, 0.12, -0.6],
  LowerArm: [0, 0, 0.8],
  ThumbMetacarpal: [0, 0, -0.7],
  Proximal: [0, -0.4, 0.35],
  Intermediate: [0, 0, 0.3],
  Distal: [0, 0, 0.4],
});
