import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { DetourTile } from "../../src/shared/nav/detour-tile.ts";
import { decodeNavFile, encodeNavFile } from "../../src/shared/nav/nav-file.ts";
import { viewOf } from "../../src/shared/parts.ts";
import { newPlace } from "../../src/workers/nav/core/pathfinder.ts";
import { bakeYard } from "../support/yard.js";
import { detour, NavRig } from "./support/nav-rig.js";

const SAMPLES = "../shared/samples/nav";
const RAYS = 2000;
const crypt = readFileSync("test/fixtures/crypt-v1.nav");

/** Pairs of points on the mesh. */
function raysOn(rig, count) {
  const points = rig.askAll("random", [], { count: 2 * count }).map(({ points }) => points[0]);
  return points.slice(count).map((to, index) => [points[index], to]);
}

function detourCaster(level) {
  const query = level.arena.own(new detour.NavMeshQuery());
  query.init(level.mesh, 16);
  const [hit, start] = [level.arena.own(new detour.dtRaycastHit()), newPlace()];
  hit.maxPath = 0;
  return ([x, y, z], to) => {
    level.pathfinder.locate({ x, y, z }, level.queryFilter, 2, start);
    const reference = level.surface.references[start.polygon];
    query.raycast(reference, [start.x, start.y, start.z], to, level.queryFilter.address, 0, hit, 0);
    const length = Math.min(1, hit.t) * Math.hypot(to[0] - start.x, to[2] - start.z);
    return { length, normal: hit.t > 1 ? undefined : [0, 1, 2].map((axis) => hit.get_hitNormal(axis)) };
  };
}

function expectDetoursAnswers(rig) {
  const rays = raysOn(rig, RAYS);
  const answers = rig.askAll("raycast", rays, { count: RAYS });
  const cast = detourCaster(rig.core.levels.get(0));
  for (const [index, { length, points }] of answers.entries()) {
    const expected = cast(...rays[index]);
    expect({ length, normal: points[1] }, `${rays[index].join(" to ")}`).toEqual({
      length: expect.closeTo(expected.length, 2),
      normal: expected.normal?.map((value) => expect.closeTo(value, 2)),
    });
  }
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set(["complete", "partial"]));
}

test("rays stop where Detour's do, with doors open and closed", async () => {
  expectDetoursAnswers(new NavRig(crypt));
  const yard = new NavRig(await bakeYard());
  expectDetoursAnswers(yard);
  yard.setRoute("front", false);
  expectDetoursAnswers(yard);
});

test.for(["nav_test.obj", "undulating.obj"])("rays stop where Detour's do in %s", async (file, { skip }) => {
  if (!existsSync(SAMPLES)) skip(`${SAMPLES} is absent`);
  expectDetoursAnswers(new NavRig((await bakeNavMesh(readFileSync(`${SAMPLES}/${file}`, "utf8"))).bytes));
});

/** Makes each polygon a triangle with no area, which is its own neighbour on both sides. */
function fold(tile) {
  const view = viewOf(tile);
  const count = (at) => view.getUint32(at, true);
  const firstPolygon = 100 + 12 * count(28);
  for (let polygon = 0; polygon < new DetourTile(tile).groundPolygons; polygon++) {
    const at = firstPolygon + 32 * polygon;
    view.setUint16(at + 8, view.getUint16(at + 4, true), true);
    for (const [edge, neighbour] of [polygon + 1, polygon + 1, 0].entries())
      view.setUint16(at + 16 + 2 * edge, neighbour, true);
    tile[at + 30] = 3;
  }
  const firstTriangle = firstPolygon + 32 * count(24) + 12 * (count(32) + count(36) + count(40));
  for (let triangle = 0; triangle < count(44); triangle++) tile.set([0, 1, 2], firstTriangle + 4 * triangle);
}

test("a ray ends among forged polygons that lead back into themselves", () => {
  const rays = raysOn(new NavRig(crypt), 200);
  const nav = decodeNavFile(crypt);
  nav.tiles.forEach(fold);
  const answers = new NavRig(encodeNavFile(nav)).askAll("raycast", rays, { count: rays.length });
  expect(answers).toHaveLength(rays.length);
  expect(answers.filter(({ status }) => status === "partial").length).toBeGreaterThan(50);
  expect(answers.flatMap(({ points }) => points.flat()).every(Number.isFinite)).toBe(true);
});
