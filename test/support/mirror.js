import { NO_KIND } from "../../src/shared/channel/header.ts";
import { PoseReader } from "../../src/shared/channel/reader.ts";
import {
  copyRecord,
  HAS_LOOK,
  IDENTITY,
  IS_LOOK,
  RECORD_WORDS,
  SLOT_MASK,
} from "../../src/shared/channel/record.ts";
import { PoseRow } from "../../src/shared/channel/row.ts";
import { PAGE_SLOTS, PAGE_WORDS } from "../../src/shared/channel/segment.ts";
import { PoseWriter } from "../../src/shared/channel/writer.ts";
import { withRoom } from "../../src/shared/grow.ts";

/** A sink that keeps what a GPU would. It ignores records of pages that no kind owns. */
export class Mirror {
  row = new PoseRow(new Int32Array(0));
  kinds = [];
  received = 0;
  snapped = 0;
  awaitsLook = false;

  constructor(inspect = () => {}) {
    this.inspect = inspect;
  }

  setPageKind(page, kind) {
    this.row = new PoseRow(withRoom(this.row.words, (page + 1) * PAGE_WORDS));
    this.row.words.fill(0, page * PAGE_WORDS, (page + 1) * PAGE_WORDS);
    this.kinds[page] = kind;
  }

  write(words, first, count, snap) {
    for (let at = first * RECORD_WORDS; at < (first + count) * RECORD_WORDS; at += RECORD_WORDS) {
      const identity = words[at + IDENTITY];
      const isLook = (identity & IS_LOOK) !== 0;
      if (isLook !== this.awaitsLook) throw new Error("A look record is out of place.");
      if (!isLook) this.slot = identity & SLOT_MASK;
      this.awaitsLook = !isLook && (identity & HAS_LOOK) !== 0;
      if ((this.kinds[Math.floor(this.slot / PAGE_SLOTS)] ?? NO_KIND) === NO_KIND) continue;
      const row = this.at(this.slot);
      copyRecord(words, at, row.words, row.at + (isLook ? RECORD_WORDS : 0));
      if (!this.awaitsLook) this.inspect(row, snap);
    }
    this.received += count;
    if (snap) this.snapped += count;
  }

  at(slot) {
    this.row.at = 2 * slot * RECORD_WORDS;
    return this.row;
  }

  /** The rows that would be drawn. */
  *shown() {
    for (let slot = 0; slot < this.kinds.length * PAGE_SLOTS; slot++) {
      const row = this.at(slot);
      if (row.alive && row.kind === this.kinds[Math.floor(slot / PAGE_SLOTS)]) yield row;
    }
  }
}

/** Both ends of a channel on one thread. */
export function openChannel(options = {}) {
  const reader = new PoseReader();
  const writer = new PoseWriter({ announce: (buffer) => reader.attach(buffer), ...options });
  const mirror = new Mirror();
  return { reader, writer, mirror, table: reader.table, drain: () => reader.drain(mirror) };
}

export function read(row, field) {
  const out = {};
  row[`get${field}`](out);
  return out;
}
