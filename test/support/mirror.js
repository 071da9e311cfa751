import { NO_KIND } from "../../src/shared/channel/header.ts";
import { PoseReader } from "../../src/shared/channel/reader.ts";
import { copyRecord, RECORD_WORDS } from "../../src/shared/channel/record.ts";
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

  constructor(inspect = () => {}) {
    this.inspect = inspect;
  }

  setPageKind(page, kind) {
    this.row = new PoseRow(withRoom(this.row.words, (page + 1) * PAGE_WORDS));
    this.row.words.fill(0, page * PAGE_WORDS, (page + 1) * PAGE_WORDS);
    this.kinds[page] = kind;
  }

  write(words, first, count, snap) {
    const record = new PoseRow(words);
    for (let index = first; index < first + count; index++) {
      record.at = index * RECORD_WORDS;
      this.inspect(record);
      if ((this.kinds[Math.floor(record.slot / PAGE_SLOTS)] ?? NO_KIND) === NO_KIND) continue;
      copyRecord(words, record.at, this.row.words, record.slot * RECORD_WORDS);
    }
    this.received += count;
    if (snap) this.snapped += count;
  }

  at(slot) {
    this.row.at = slot * RECORD_WORDS;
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
