import { withRoom } from "../../../shared/grow.ts";

/** A set of small integers that keeps their order, and costs nothing for those that are not in it. */
export class IndexSet {
  items = new Int32Array(64);
  size = 0;
  private marks = new Uint8Array(64);

  add(index: number): void {
    if (index >= this.marks.length) {
      this.marks = withRoom(this.marks, index + 1);
      this.items = withRoom(this.items, this.marks.length);
    }
    if (this.marks[index] === 1) return;
    this.marks[index] = 1;
    this.items[this.size++] = index;
  }

  has(index: number): boolean {
    return this.marks[index] === 1;
  }

  clear(): void {
    for (let at = 0; at < this.size; at++) this.marks[this.items[at]!] = 0;
    this.size = 0;
  }
}
