import { expect, test } from "vitest";
import { loadOf, OverlayView } from "../../src/shared/overlay-contract.ts";
import { findClusters } from "../../src/workers/overlay/core/clusters.ts";
import { nearestEntity } from "../../src/workers/overlay/core/walk.ts";
import { openChannel } from "../support/mirror.js";
import { seededRandom } from "../support/random.js";

/** A view 1,000 pixels square, in which world x and y are pixels from the middle. */
const view = new OverlayView();
view.viewProjection.set([1 / 500, 0, 0, 0, 0, 1 / 500, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
view.screen.set([1000, 1000, 1, 1]);

function tableOf(points) {
  const { writer, table } = openChannel();
  for (const [id, [x, y]] of points.entries()) writer.edit(writer.spawn(id, 0)).setPosition({ x, y, z: 0 });
  writer.commit();
  return table;
}

test("load is green below 75%, amber from there, and red from 90%", () => {
  const levels = [1349, 1350, 1619, 1620].map((count) => loadOf(count, 1800).level);
  expect(levels).toEqual(["green", "amber", "amber", "red"]);
});

test("dots within 24 pixels merge, at their middle, and those off screen are left out", () => {
  const clusters = findClusters(
    tableOf([
      [0, 0],
      [23, 0],
      [0, 25],
      [700, 0],
    ]),
    view,
  );
  const centre = {};
  clusters[0].getCentre(view, centre);
  expect([clusters.map(({ count }) => count), centre]).toEqual([[2, 1], { x: 11.5, y: 0, z: 0 }]);
});

test("a crowd's clusters count everyone, and keep apart", () => {
  const random = seededRandom(5);
  const clusters = findClusters(
    tableOf(Array.from({ length: 20_000 }, () => [random(400) - 499, random(400) - 499])),
    view,
  );
  expect(clusters.reduce((sum, { count }) => sum + count, 0)).toBe(20_000);
  const gaps = clusters.flatMap((a, at) =>
    clusters.slice(0, at).map((b) => Math.hypot(a.seed.x - b.seed.x, a.seed.y - b.seed.y)),
  );
  expect(Math.min(...gaps)).toBeGreaterThan(24);
});

test("the nearest entity is found across zones", () => {
  const point = { x: 9, y: 9, z: 0 };
  expect(
    nearestEntity(
      [
        tableOf([[0, 0]]),
        tableOf([
          [50, 50],
          [10, 10],
        ]),
      ],
      point,
    ),
  ).toEqual({ zone: 1, id: 1 });
  expect(nearestEntity([tableOf([])], point)).toBeNull();
});
