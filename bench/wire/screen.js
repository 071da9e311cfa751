import { EPOCH_MASK, IDENTITY, stampsBetween } from "../../src/shared/channel/record.ts";
import { PAGE_SLOTS } from "../../src/shared/channel/segment.ts";
import { withRoom } from "../../src/shared/grow.ts";
import { Mirror } from "../../test/support/mirror.js";

export class Point {
  x = 0;
  y = 0;
  z = 0;
}

const point = new Point();
const [ARRIVAL, DURATION, EPOCH, NUMBERS] = [3, 4, 5, 6];
const DEAD = -1;

/**
 * Stands where a layer's GPU buffers do, and works out each position as the shaders would, so that all of
 * them can be read on every frame. A browser test holds it to the pixels of the real renderer.
 */
export class Screen {
  #next = new Mirror((row, snap) => this.#blendInto(row, snap));
  #shown = new Mirror();
  /** For each slot: the offset that is fading, then the rest by name. */
  #blends = new Float64Array(0);

  constructor(frame) {
    this.frame = frame;
  }

  get slotCount() {
    return this.#shown.kinds.length * PAGE_SLOTS;
  }

  setPageKind(page, kind) {
    this.#next.setPageKind(page, kind);
    this.#shown.setPageKind(page, kind);
    this.#blends = withRoom(this.#blends, this.slotCount * NUMBERS);
    this.#blends.fill(DEAD, page * PAGE_SLOTS * NUMBERS, (page + 1) * PAGE_SLOTS * NUMBERS);
  }

  write(words, first, count, snap) {
    this.#next.write(words, first, count, snap);
  }

  flush() {}

  dispose() {}

  /** Puts in `out` where the slot is drawn in this frame. Returns its entity's id, or -1 if it is empty. */
  read(slot, out) {
    const row = this.#shown.at(slot);
    if (!row.alive) return -1;
    const blends = this.#blends;
    const at = slot * NUMBERS;
    const now = this.frame.now.value;
    row.getData(out);
    const id = out.x;
    row.getPositionAt(now, this.frame.horizonStamps, out);
    const duration = blends[at + DURATION];
    const remaining =
      Math.max(0, duration - stampsBetween(blends[at + ARRIVAL], now)) / Math.max(1, duration);
    out.x += remaining * blends[at];
    out.y += remaining * blends[at + 1];
    out.z += remaining * blends[at + 2];
    return id;
  }

  #blendInto(row, snap) {
    const { slot } = row;
    const blends = this.#blends;
    const at = slot * NUMBERS;
    const now = this.frame.now.value;
    const epoch = row.words[row.at + IDENTITY] & EPOCH_MASK;
    const hasJustJumped = blends[at + DURATION] === 0 && blends[at + ARRIVAL] === now;
    const glides = !snap && !hasJustJumped && blends[at + EPOCH] === epoch && this.read(slot, point) !== -1;
    if (glides) {
      const { x, y, z } = point;
      row.getPositionAt(now, this.frame.horizonStamps, point);
      blends[at] = x - point.x;
      blends[at + 1] = y - point.y;
      blends[at + 2] = z - point.z;
    }
    blends[at + ARRIVAL] = now;
    blends[at + DURATION] = glides ? Math.max(this.frame.blend.value, stampsBetween(now, row.time)) : 0;
    blends[at + EPOCH] = epoch;
    const shown = this.#shown.at(slot);
    for (let word = 0; word < 2 * row.lookGap; word++)
      shown.words[shown.at + word] = row.words[row.at + word];
  }
}
