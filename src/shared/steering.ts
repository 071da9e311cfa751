// Joins a character in the physics worker to an agent in the nav worker, without the page between them.

import { captured } from "./capture/tap.ts";
import type { Vec3 } from "./vectors.ts";

/** A sequence number and three floats, on a cache line of their own. */
const CELL_BYTES = 64;
const READ_TRIES = 3;
const copy = new Float32Array(3);

/** A vector that one thread writes and another reads. Neither ever waits. */
class Cell {
  private readonly sequence: Int32Array;
  private readonly values: Float32Array;

  constructor(buffer: SharedArrayBuffer, byteOffset: number) {
    this.sequence = new Int32Array(buffer, byteOffset, 1);
    this.values = new Float32Array(buffer, byteOffset + 4, 3);
  }

  write({ x, y, z }: Vec3): void {
    const { sequence, values } = this;
    // It is odd already if the last writer died in the middle.
    Atomics.or(sequence, 0, 1);
    values[0] = x;
    values[1] = y;
    values[2] = z;
    Atomics.add(sequence, 0, 1);
  }

  /** False, with `out` left alone, before the first write and when writes overlapped each of a few tries. */
  read(out: Vec3): boolean {
    const values = captured(this.tryRead());
    if (values === undefined) return false;
    out.x = values[0]!;
    out.y = values[1]!;
    out.z = values[2]!;
    return true;
  }

  private tryRead(): Float32Array | undefined {
    const { sequence, values } = this;
    for (let tries = 0; tries < READ_TRIES; tries++) {
      const before = Atomics.load(sequence, 0);
      copy.set(values);
      if (before !== 0 && (before & 1) === 0 && Atomics.add(sequence, 0, 0) === before) return copy;
    }
  }
}

/** What a physics world hands out for a character, and a nav worker takes. */
export interface Steering {
  readonly buffer: SharedArrayBuffer;
}

export class SteeringCells {
  /** The physics worker writes where the character's feet are, after each step. */
  readonly feet: Cell;
  /** The nav worker writes the velocity that it wants: x and z to walk, and a y above zero to jump. */
  readonly velocity: Cell;

  static allocate(): Steering {
    return { buffer: new SharedArrayBuffer(2 * CELL_BYTES) };
  }

  constructor({ buffer }: Steering) {
    this.feet = new Cell(buffer, 0);
    this.velocity = new Cell(buffer, CELL_BYTES);
  }
}
