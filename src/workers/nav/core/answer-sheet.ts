import { withRoom } from "../../../shared/grow.ts";
import type { Answers } from "../../../shared/nav/nav-records.ts";
import { PATH_STATUSES, type PathStatus } from "../../../shared/nav/nav-terms.ts";
import type { Vec3 } from "../../../shared/vectors.ts";

/** Gathers answers in flat arrays: first an answer's points, then `finish`. */
export class AnswerSheet {
  count = 0;
  pointCount = 0;
  private finishedPoints = 0;
  private statuses = new Uint32Array(64);
  private lengths = new Float32Array(64);
  private pointCounts = new Uint32Array(64);
  private points = new Float32Array(3 * 1024);
  private links = new Uint32Array(1024);

  addPoint({ x, y, z }: Vec3, link = 0): void {
    const index = this.pointCount++;
    this.points = withRoom(this.points, 3 * this.pointCount);
    this.links = withRoom(this.links, this.pointCount);
    this.points[3 * index] = x;
    this.points[3 * index + 1] = y;
    this.points[3 * index + 2] = z;
    this.links[index] = link;
  }

  finish(status: PathStatus, length = 0): void {
    const index = this.count++;
    this.statuses = withRoom(this.statuses, this.count);
    this.lengths = withRoom(this.lengths, this.count);
    this.pointCounts = withRoom(this.pointCounts, this.count);
    this.statuses[index] = PATH_STATUSES.indexOf(status);
    this.lengths[index] = length;
    this.pointCounts[index] = this.pointCount - this.finishedPoints;
    this.finishedPoints = this.pointCount;
  }

  /** Empties the sheet. The arrays are good until its next use. */
  take(ticket: number, revision: number): Answers {
    const { count, pointCount } = this;
    this.count = this.pointCount = this.finishedPoints = 0;
    return {
      type: "answers",
      ticket,
      revision,
      statuses: this.statuses.subarray(0, count),
      lengths: this.lengths.subarray(0, count),
      pointCounts: this.pointCounts.subarray(0, count),
      points: this.points.subarray(0, 3 * pointCount),
      links: this.links.subarray(0, pointCount),
    };
  }
}
