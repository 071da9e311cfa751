// Draws the operator's overlay from the zones' tables, so that the page never walks the entities.

import { PoseTable } from "../../shared/channel/table.ts";
import { type OverlayApi, OverlayView } from "../../shared/overlay-contract.ts";
import { serveWorker } from "../serve.ts";
import { findClusters } from "./core/clusters.ts";
import { nearestEntity } from "./core/walk.ts";
import { paint, type ShownZone } from "./paint.ts";

const COUNT_EVERY_MS = 1000;
const WALK_EVERY_MS = 150;
/** In a huge zone, walks come less often instead of taking a whole core. */
const REST_PER_WALK = 4;

serveWorker<OverlayApi<OffscreenCanvas>>((context) => {
  const { now } = context;
  const tables: PoseTable[] = [];
  const zones: ShownZone[] = [];
  const view = new OverlayView();
  let nextCount = 0;
  let nextWalk = 0;

  function drawFrame(pen: OffscreenCanvasRenderingContext2D): void {
    const start = now();
    if (start >= nextCount) {
      for (const [index, zone] of zones.entries()) zone.count = tables[index]!.count;
      nextCount = start + COUNT_EVERY_MS;
    }
    if (start >= nextWalk) {
      for (const [index, zone] of zones.entries()) zone.clusters = findClusters(tables[index]!, view);
      nextWalk = now() + Math.max(WALK_EVERY_MS, REST_PER_WALK * (now() - start));
    }
    paint(
      pen,
      view,
      zones.filter(({ isClosed }) => !isClosed),
    );
  }

  return {
    open(surface, buffer) {
      const pen = surface.getContext("2d")!;
      const shared = new OverlayView(buffer);
      const draw = context.arrival("overlay", () => drawFrame(pen));
      requestAnimationFrame(function onFrame() {
        if (view.takeNewer(shared) && view.screen[3] === 1) draw();
        requestAnimationFrame(onFrame);
      });
    },
    describeZone(zone, description) {
      if (description.isClosed || tables[zone] === undefined) tables[zone] = new PoseTable();
      zones[zone] = { count: 0, clusters: [], ...zones[zone], ...description };
      nextCount = 0;
    },
    attach(zone, buffer) {
      if (buffer.role === "header") tables[zone] = new PoseTable();
      tables[zone]!.attach(buffer);
    },
    nearest: (point) => nearestEntity(tables, point),
  };
});
