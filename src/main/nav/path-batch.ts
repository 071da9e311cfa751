import { checkInteger, SkeinError } from "../../shared/errors.ts";
import { withRoom } from "../../shared/grow.ts";
import { type Answers, toPath } from "../../shared/nav/nav-records.ts";
import { PATH_STATUSES, type Path, type PathStatus } from "../../shared/nav/nav-terms.ts";

/** Many paths in flat arrays, which may be longer than they need. Pass it in again, and they are reused. */
export class PathBatch {
  count = 0;
  lengths = new Float32Array(0);
  /** Path `i` has the points from `starts[i]` up to `starts[i + 1]`. */
  starts = new Uint32Array(1);
  /** Three floats for each point. */
  points = new Float32Array(0);
  /** For each point, the id of the link that starts there, or 0. */
  links = new Uint32Array(0);
  private statuses = new Uint8Array(0);
  private revisions = new Uint32Array(0);
  /** The call that is writing to it. One that was aborted writes no more, though it has yet to reject. */
  private filling: { signal?: AbortSignal } | undefined;

  status(index: number): PathStatus {
    return PATH_STATUSES[this.statuses[this.check(index)]!]!;
  }

  /** A copy of one, as `findPath` gives it. */
  path(index: number): Path {
    const [start, end] = [this.starts[this.check(index)]!, this.starts[index + 1]!];
    const [points, links] = [this.points.subarray(3 * start, 3 * end), this.links.subarray(start, end)];
    return toPath(this.statuses[index]!, this.lengths[index]!, points, links, this.revisions[index]!);
  }

  /** @internal Empties it, and keeps others out until `ask` has given all its answers or failed. */
  async fill(
    signal: AbortSignal | undefined,
    ask: (onAnswers: (answers: Answers) => void) => Promise<void>,
  ): Promise<this> {
    if (this.filling && !this.filling.signal?.aborted) {
      throw new SkeinError(
        "bad-argument",
        "That PathBatch is still being filled by an earlier findPaths.",
        "Wait for it, or give each call its own.",
      );
    }
    const filling = { signal };
    this.filling = filling;
    this.count = 0;
    try {
      await ask((answers) => this.append(answers));
      return this;
    } finally {
      if (this.filling === filling) this.filling = undefined;
    }
  }

  private append({ revision, statuses, lengths, pointCounts, points, links }: Answers): void {
    const first = this.count;
    const firstPoint = this.starts[first]!;
    this.count += statuses.length;
    this.statuses = withRoom(this.statuses, this.count);
    this.revisions = withRoom(this.revisions, this.count);
    this.lengths = withRoom(this.lengths, this.count);
    this.starts = withRoom(this.starts, this.count + 1);
    this.points = withRoom(this.points, 3 * firstPoint + points.length);
    this.links = withRoom(this.links, firstPoint + links.length);
    this.statuses.set(statuses, first);
    this.revisions.fill(revision, first, this.count);
    this.lengths.set(lengths, first);
    this.points.set(points, 3 * firstPoint);
    this.links.set(links, firstPoint);
    for (let index = first; index < this.count; index++)
      this.starts[index + 1] = this.starts[index]! + pointCounts[index - first]!;
  }

  private check(index: number): number {
    return checkInteger("The path's index", index, 0, this.count - 1);
  }
}
