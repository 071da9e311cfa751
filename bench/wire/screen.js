import { applyRecord } from "../../src/main/poses/blend.ts";
import { ARRIVAL, DURATION, OFFSET, STATE_WORDS } from "../../src/main/poses/blend-layout.ts";
import { RECORD_WORDS, stampsSince } from "../../src/shared/channel/record.ts";
import { PoseRow } from "../../src/shared/channel/row.ts";
import { PAGE_SLOTS } from "../../src/shared/channel/segment.ts";
import { withRoom } from "../../src/shared/grow.ts";

/** Stands where a layer's GPU buffers do, and blends with the renderer's own code, so that it can be read. */
export class Screen {
  #slots = new PoseRow(new Int32Array(0));

  constructor(frame) {
    this.frame = frame;
  }

  get slotCount() {
    return Math.floor(this.#slots.words.length / STATE_WORDS);
  }

  setPageKind(page) {
    const words = withRoom(this.#slots.words, (page + 1) * PAGE_SLOTS * STATE_WORDS);
    if (words !== this.#slots.words) this.#slots = new PoseRow(words);
  }

  write(words, first, count, snap) {
    const record = new PoseRow(words);
    for (let index = first; index < first + count; index++) {
      record.at = index * RECORD_WORDS;
      this.#slots.at = record.slot * STATE_WORDS;
      if (record.slot < this.slotCount) applyRecord(this.#slots, record, this.frame, snap);
    }
  }

  flush() {}

  dispose() {}

  /** Where the slot is drawn in this frame, and as `out.id` its entity. False if it is empty. */
  read(slot, out) {
    const row = this.#slots;
    row.at = slot * STATE_WORDS;
    if (!row.alive) return false;
    const { words, floats, at } = row;
    const now = this.frame.now.value;
    row.getData(out);
    out.id = out.x;
    row.getPositionAt(now, this.frame.horizonStamps, out);
    const remaining = Math.max(
      0,
      1 - stampsSince(words[at + ARRIVAL], now) / Math.max(1, words[at + DURATION]),
    );
    out.x += remaining * floats[at + OFFSET];
    out.y += remaining * floats[at + OFFSET + 1];
    out.z += remaining * floats[at + OFFSET + 2];
    return true;
  }
}
