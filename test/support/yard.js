// A level for navigation tests: a yard of 40 by 20 m that a wall at x = 0 divides, and an island to its east.
//
//   +---------- door "back" (z = -8, shut) ---------+
//   |   mud          |                              |   link 7   +--------+
//   |             door "front" (z = 0)              |  ------->  | island |
//   |                |                              |            +--------+
//   +-----------------------------------------------+

import { bakeNavMesh } from "../../src/cli/bake/index.ts";

const box = (west, north, east, south) => ({ min: [west, -1, north], max: [east, 2, south] });

export function floor(west, north, east, south, y = 0) {
  return {
    positions: [west, y, north, west, y, south, east, y, south, east, y, north],
    indices: [0, 1, 2, 0, 2, 3],
  };
}

const obstacle = (...sides) => ({ name: "wall", walkable: false, bounds: box(...sides) });

const SIDECAR = {
  tileSize: 9.6,
  areaOverrides: [
    obstacle(-0.3, -11, 0.3, -9),
    obstacle(-0.3, -7, 0.3, -1.2),
    obstacle(-0.3, 1.2, 0.3, 11),
    { name: "mud", bounds: box(-14, -4, -10, 4) },
  ],
  offMeshLinks: [{ id: 7, start: [19, 0, 0], end: [24, 1, 0] }],
  routeGroups: [
    { name: "front", bounds: box(-1, -1.5, 1, 1.5) },
    { name: "back", enabledByDefault: false, bounds: box(-1, -9.3, 1, -6.7) },
    { name: "jump", linkIds: [7] },
  ],
};

export async function bakeYard(changes = {}) {
  const level = [floor(-20, -10, 20, 10), floor(23, -4, 30, 4, 1)];
  return (await bakeNavMesh(level, { ...SIDECAR, ...changes })).bytes;
}
