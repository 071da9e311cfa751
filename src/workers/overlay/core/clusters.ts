import { STAMPS_PER_SECOND, stampsBetween } from "../../../shared/channel/record.ts";
import type { PoseTable } from "../../../shared/channel/table.ts";
import type { OverlayView } from "../../../shared/overlay-contract.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import { project, type ScreenPoint } from "./projection.ts";
import { walk } from "./walk.ts";

const MERGE_PIXELS = 24;

/** Sums are in the world, so that a cluster can follow the camera and its members between walks. */
export class Cluster {
  count = 0;
  readonly positionSum = { x: 0, y: 0, z: 0 };
  readonly velocitySum = { x: 0, y: 0, z: 0 };

  constructor(
    /** Where its first member was on screen. */
    readonly seed: ScreenPoint,
    private readonly stamp: number,
    /** The next cluster in the same cell of the screen. */
    readonly next: Cluster | undefined,
  ) {}

  getCentre(view: OverlayView, out: Vec3): void {
    const seconds = Math.min(view.time[1]!, stampsBetween(this.stamp, view.time[0]!)) / STAMPS_PER_SECOND;
    out.x = (this.positionSum.x + this.velocitySum.x * seconds) / this.count;
    out.y = (this.positionSum.y + this.velocitySum.y * seconds) / this.count;
    out.z = (this.positionSum.z + this.velocitySum.z * seconds) / this.count;
  }
}

/** A dot's own cell first: that is where a crowd nearly always finds its cluster. */
const NEIGHBOURS = [0, 0, -1, 0, 1, 0, 0, -1, 0, 1, -1, -1, 1, -1, -1, 1, 1, 1];

/**
 * Each entity on screen joins a cluster that was seeded within 24 pixels, or seeds one. Slots keep
 * their order, so the same entities lead from one walk to the next and the circles hold steady.
 */
export function findClusters(table: PoseTable, view: OverlayView): Cluster[] {
  const [width = 0, height = 0] = view.screen;
  const stamp = view.time[0]! | 0;
  const horizon = view.time[1]! | 0;
  // One spare cell all round saves the checks at the edges.
  const columns = Math.ceil(width / MERGE_PIXELS) + 2;
  const cells = new Array<Cluster | undefined>(columns * (Math.ceil(height / MERGE_PIXELS) + 2)).fill(
    undefined,
  );
  const clusters: Cluster[] = [];
  const vector = { x: 0, y: 0, z: 0 };
  const dot = { x: 0, y: 0 };

  const clusterOfDot = (): Cluster => {
    const cell = (Math.floor(dot.y / MERGE_PIXELS) + 1) * columns + Math.floor(dot.x / MERGE_PIXELS) + 1;
    for (let i = 0; i < NEIGHBOURS.length; i += 2) {
      for (let near = cells[cell + NEIGHBOURS[i]! + NEIGHBOURS[i + 1]! * columns]; near; near = near.next) {
        if ((near.seed.x - dot.x) ** 2 + (near.seed.y - dot.y) ** 2 <= MERGE_PIXELS ** 2) return near;
      }
    }
    const seeded = new Cluster({ ...dot }, stamp, cells[cell]);
    cells[cell] = seeded;
    clusters.push(seeded);
    return seeded;
  };

  walk(table, (row) => {
    row.getPositionAt(stamp, horizon, vector);
    if (!project(view, vector, dot) || !(dot.x >= 0 && dot.x < width && dot.y >= 0 && dot.y < height)) return;
    const cluster = clusterOfDot();
    cluster.count++;
    add(cluster.positionSum, vector);
    row.getVelocity(vector);
    add(cluster.velocitySum, vector);
  });
  return clusters;
}

function add(sum: Vec3, term: Vec3): void {
  sum.x += term.x;
  sum.y += term.y;
  sum.z += term.z;
}
