import { Vector3 } from "three/webgpu";
import {
  EPOCH_MASK,
  IDENTITY,
  RECORD_WORDS,
  STAMPS_PER_SECOND,
  stampsBetween,
} from "../../shared/channel/record.ts";
import { PoseRow } from "../../shared/channel/row.ts";
import type { Handle } from "../../shared/channel/table.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";

const latest = new Vector3();
const former = new Vector3();

/**
 * Where one entity is drawn. Its pose is the latest record, but the shader fades in each record from what
 * was on screen (`blendInto` in `motion-nodes.ts`), and this does the same.
 */
export class ShownEntity {
  private readonly record = new PoseRow(new Int32Array(2 * RECORD_WORDS));
  private handle: Handle | undefined;
  /** What was shown less what the record said, when it arrived. */
  private readonly offset = new Vector3();
  private arrival = 0;
  private blendStamps = 0;

  constructor(
    private readonly layer: PoseLayer,
    private readonly id: number,
  ) {}

  /** Call it once a frame. `out` is in world coordinates. False if the entity is not live. */
  read(out: Vector3): boolean {
    const { table } = this.layer.reader;
    if (!table.readId(this.id)) {
      this.handle = undefined;
      return false;
    }
    if (table.handle !== this.handle || !isSameMotion(table.row, this.record))
      this.take(table.row, table.handle);
    this.shown(out);
    return true;
  }

  private take(row: PoseRow, handle: Handle): void {
    const { record, offset } = this;
    const { now, blend, horizonStamps } = this.layer.frame;
    const ahead = stampsBetween(now.value, row.time);
    row.getPositionAt(now.value, horizonStamps, latest);
    if (handle !== this.handle) {
      // With no past to go by, its velocity says how far the picture trails the record.
      row.getVelocity(offset);
      offset.multiplyScalar(-Math.max(0, ahead - horizonStamps) / STAMPS_PER_SECOND);
    } else if (epochOf(row) === epochOf(record)) offset.subVectors(this.shown(former), latest);
    else offset.setScalar(0);

    this.handle = handle;
    this.arrival = now.value;
    this.blendStamps = Math.max(blend.value, ahead);
    for (let word = 0; word < RECORD_WORDS; word++) {
      record.words[word] = row.words[row.at + word]!;
      record.words[RECORD_WORDS + word] = row.words[row.at + row.lookGap + word]!;
    }
  }

  private shown(out: Vector3): Vector3 {
    const { now, horizonStamps } = this.layer.frame;
    const left = this.blendStamps - Math.max(0, stampsBetween(this.arrival, now.value));
    // Once it is over it must stay so, although the stamps wrap.
    if (left <= 0) this.blendStamps = 0;
    this.record.getPositionAt(now.value, horizonStamps, out);
    return left > 0 ? out.addScaledVector(this.offset, left / this.blendStamps) : out;
  }
}

const epochOf = ({ words, at }: PoseRow) => words[at + IDENTITY]! & EPOCH_MASK;

function isSameMotion(row: PoseRow, copy: PoseRow): boolean {
  for (let word = 0; word < RECORD_WORDS; word++)
    if (row.words[row.at + word] !== copy.words[word]) return false;
  return true;
}
