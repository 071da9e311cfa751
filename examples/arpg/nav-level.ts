// What the baker is given: the floor with the bridge down, and everything that stands on it as an obstacle.

import * as crypt from "./layout.ts";

function boundsOf({ x, z, width, depth }: crypt.Plot) {
  return { min: [x - width / 2, -1, z - depth / 2], max: [x + width / 2, 2, z + depth / 2] };
}

export const land = [...crypt.floors, crypt.bridge].map((plot) => {
  const { min, max } = boundsOf(plot);
  const [west, north, east, south] = [min[0]!, min[2]!, max[0]!, max[2]!];
  return {
    positions: [west, 0, north, west, 0, south, east, 0, south, east, 0, north],
    indices: [0, 1, 2, 0, 2, 3],
  };
});

export const sidecar = {
  agent: { radius: 0.4 },
  cell: { size: 0.125, height: 0.02 },
  areaOverrides: crypt.furniture.map((plot) => ({ name: "built", walkable: false, bounds: boundsOf(plot) })),
  offMeshLinks: crypt.tilesOf("j").map(({ x, z }, index) => ({
    id: index + 1,
    start: [x + 0.3, 0, z],
    end: [x + 2 * crypt.TILE - 0.3, 0, z],
  })),
  routeGroups: [
    { name: "gate", enabledByDefault: false, bounds: boundsOf({ ...crypt.gate, depth: 1.4 }) },
    {
      name: "bridge",
      enabledByDefault: false,
      bounds: boundsOf({ ...crypt.bridge, depth: crypt.bridge.depth + 1 }),
    },
  ],
};
