import { Quaternion, Vector3 } from "three/webgpu";
import {
  ALIVE,
  copyRecord,
  EPOCH_MASK,
  IDENTITY,
  SHAPE,
  stampsBetween,
  stampsSince,
} from "../../shared/channel/record.ts";
import { PoseRow } from "../../shared/channel/row.ts";
import { ARRIVAL, DURATION, FORMER, OFFSET } from "./blend-layout.ts";
import type { FrameUniforms } from "./motion.ts";

const JUMPED = 0;

const shown = new Vector3();
const target = new Vector3();
const rotation = new Quaternion();
const formerRotation = new Quaternion();
const formerRow = new PoseRow(new Int32Array(0));
const fade = { remaining: 0 };

/** Puts `record` into `slot`, blending from what that shows now. The twin of the shader's `blendInto`. */
export function applyRecord(slot: PoseRow, record: PoseRow, frame: FrameUniforms, snap: boolean): void {
  const { words, floats, at } = slot;
  const now = frame.now.value;
  const differences = words[at + IDENTITY]! ^ record.words[record.at + IDENTITY]!;
  // The compute pass sees only a frame's last record. Here, a jump must carry on through those that follow.
  const hasJustJumped = words[at + DURATION] === JUMPED && words[at + ARRIVAL] === now;

  if (snap || hasJustJumped || (differences & (ALIVE | EPOCH_MASK)) !== 0) {
    words[at + DURATION] = JUMPED;
    for (let axis = 0; axis < 3; axis++) {
      floats[at + OFFSET + axis] = 0;
      words[at + FORMER + axis] = record.words[record.at + SHAPE + axis]!;
    }
  } else {
    const remaining = Math.max(
      0,
      1 - stampsSince(words[at + ARRIVAL]!, now) / Math.max(1, words[at + DURATION]!),
    );
    slot.getPositionAt(now, frame.horizonStamps, shown);
    record.getPositionAt(now, frame.horizonStamps, target);
    floats[at + OFFSET] = shown.x - target.x + floats[at + OFFSET]! * remaining;
    floats[at + OFFSET + 1] = shown.y - target.y + floats[at + OFFSET + 1]! * remaining;
    floats[at + OFFSET + 2] = shown.z - target.z + floats[at + OFFSET + 2]! * remaining;
    fade.remaining = remaining;
    if (isReshaping(words, at)) keepShownShape(slot);
    words[at + DURATION] = Math.max(frame.blendStamps, stampsBetween(now, record.time));
  }
  words[at + ARRIVAL] = now;
  copyRecord(record.words, record.at, words, at);
}

function isReshaping(words: Int32Array, at: number): boolean {
  return (
    words[at + FORMER] !== words[at + SHAPE] ||
    words[at + FORMER + 1] !== words[at + SHAPE + 1] ||
    words[at + FORMER + 2] !== words[at + SHAPE + 2]
  );
}

function keepShownShape(slot: PoseRow): void {
  const { remaining } = fade;
  // A cursor moved so that its shape is the slot's former one.
  formerRow.words = slot.words;
  formerRow.at = slot.at + FORMER - SHAPE;

  slot.getScale(shown);
  formerRow.getScale(target);
  formerRow.setScale(shown.lerp(target, remaining));

  slot.getRotation(rotation);
  formerRow.getRotation(formerRotation);
  const weight = rotation.dot(formerRotation) < 0 ? -remaining : remaining;
  rotation.x = rotation.x * (1 - remaining) + formerRotation.x * weight;
  rotation.y = rotation.y * (1 - remaining) + formerRotation.y * weight;
  rotation.z = rotation.z * (1 - remaining) + formerRotation.z * weight;
  rotation.w = rotation.w * (1 - remaining) + formerRotation.w * weight;
  formerRow.setRotation(rotation.normalize());
}
