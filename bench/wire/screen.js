import {
  ALIVE,
  copyRecord,
  EPOCH_MASK,
  IDENTITY,
  RECORD_WORDS,
  stampsBetween,
  stampsSince,
} from "../../src/shared/channel/record.ts";
import { PoseRow } from "../../src/shared/channel/row.ts";
import { PAGE_SLOTS } from "../../src/shared/channel/segment.ts";
import { withRoom } from "../../src/shared/grow.ts";

const OFFSET = RECORD_WORDS;
const ARRIVAL = OFFSET + 3;
const DURATION = ARRIVAL + 1;
const SLOT_WORDS = DURATION + 1;

/**
 * Stands where a layer's GPU buffers do, so that every position can be read many times a second.
 * It does what `shownPose` and `blendInto` of src/main/poses/motion-nodes.ts do.
 */
export class Screen {
  #slots = new PoseRow(new Int32Array(0));
  #shown = new Point();
  #target = new Point();

  constructor(frame) {
    this.frame = frame;
  }

  get slotCount() {
    return Math.floor(this.#slots.words.length / SLOT_WORDS);
  }

  setPageKind(page) {
    const words = withRoom(this.#slots.words, (page + 1) * PAGE_SLOTS * SLOT_WORDS);
    if (words !== this.#slots.words) this.#slots = new PoseRow(words);
  }

  write(words, first, count, snap) {
    const record = new PoseRow(words);
    for (let index = first; index < first + count; index++) {
      record.at = index * RECORD_WORDS;
      if (record.slot < this.slotCount) this.#blendInto(record, snap);
    }
  }

  flush() {}

  dispose() {}

  /** Puts in `out` where the slot is drawn in this frame. Returns its entity's id, or -1 if it is empty. */
  read(slot, out) {
    const row = this.#slots;
    row.at = slot * SLOT_WORDS;
    if (!row.alive) return -1;
    row.getData(out);
    const id = out.x;
    this.#locate(out);
    return id;
  }

  #locate(out) {
    const { words, floats, at } = this.#slots;
    const now = this.frame.now.value;
    this.#slots.getPositionAt(now, this.frame.horizon.value, out);
    const remaining = Math.max(
      0,
      1 - stampsSince(words[at + ARRIVAL], now) / Math.max(1, words[at + DURATION]),
    );
    out.x += remaining * floats[at + OFFSET];
    out.y += remaining * floats[at + OFFSET + 1];
    out.z += remaining * floats[at + OFFSET + 2];
  }

  #blendInto(record, snap) {
    const { frame } = this;
    const [shown, target, now] = [this.#shown, this.#target, frame.now.value];
    this.#slots.at = record.slot * SLOT_WORDS;
    const { words, floats, at } = this.#slots;
    const jumps =
      snap || ((words[at + IDENTITY] ^ record.words[record.at + IDENTITY]) & (ALIVE | EPOCH_MASK)) !== 0;
    this.#locate(shown);
    record.getPositionAt(now, frame.horizon.value, target);
    floats[at + OFFSET] = jumps ? 0 : shown.x - target.x;
    floats[at + OFFSET + 1] = jumps ? 0 : shown.y - target.y;
    floats[at + OFFSET + 2] = jumps ? 0 : shown.z - target.z;
    words[at + ARRIVAL] = now;
    words[at + DURATION] = Math.max(frame.blend.value, stampsBetween(now, record.time));
    copyRecord(record.words, record.at, words, at);
  }
}

export class Point {
  x = 0;
  y = 0;
  z = 0;
}
