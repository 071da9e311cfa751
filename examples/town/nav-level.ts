// What the baker is given: flat land, and everything that stands on it as an obstacle.

import * as town from "./layout.ts";

function boundsOf({ x, z, width, depth }: town.Plot) {
  return { min: [x - width / 2, -1, z - depth / 2], max: [x + width / 2, 2, z + depth / 2] };
}

const { LAND, GATE_WIDTH } = town;
const obstacles = [
  ...town.walls,
  ...town.towers,
  ...town.houses,
  ...town.stalls,
  ...town.trees,
  town.fountain,
];

export const land = {
  positions: [-LAND, 0, -LAND, -LAND, 0, LAND, LAND, 0, LAND, LAND, 0, -LAND],
  indices: [0, 1, 2, 0, 2, 3],
};

export const sidecar = {
  agent: { radius: 0.3 },
  cell: { size: 0.15, height: 0.05 },
  areaOverrides: [
    { name: "grass", cost: 2, bounds: boundsOf({ x: 0, z: 0, width: 2 * LAND, depth: 2 * LAND }) },
    ...[town.streets, ...town.roads].map((plot) => ({ name: "street", bounds: boundsOf(plot) })),
    ...town.gardens.map((plot) => ({ name: "grass", bounds: boundsOf(plot) })),
    ...obstacles.map((plot) => ({ name: "built", walkable: false, bounds: boundsOf(plot) })),
  ],
  routeGroups: town.gates.map(({ name, x, z, turns }) => {
    const [across, through] = [GATE_WIDTH + 1, 1.2];
    const [width, depth] = turns % 2 === 0 ? [across, through] : [through, across];
    return { name, bounds: boundsOf({ x, z, width, depth }) };
  }),
};
