// The plan of the town, in metres. The scene and the nav file are both made from it.

/** A rectangle on the ground, by its middle and its size. */
export interface Plot {
  x: number;
  z: number;
  width: number;
  depth: number;
}

export interface Building extends Plot {
  height: number;
  /** From 0 up to 1: picks its colours. */
  style: number;
}

export interface Gate {
  name: string;
  x: number;
  z: number;
  /** Quarter turns from a gate that faces +Z. */
  turns: number;
  height: number;
}

export const LAND = 58;
export const GATE_WIDTH = 5;
export const MARKET = 14.5;
export const RAMPARTS = 44;
const ROAD_WIDTH = 7;
/** Where the blocks of houses start and end, from the middle outwards. */
const SPANS = [
  [4, 15.5],
  [20, 27.5],
  [32, 39.5],
] as const;
const SIDES = ["south", "east", "north", "west"];

let state = 7;
/** The same town every time. */
function random(least = 0, most = 1): number {
  state = (state * 48_271) % 2_147_483_647;
  return least + ((most - least) * state) / 2_147_483_647;
}

/** The plot, after that many quarter turns round the middle of the town. */
function turned<Shape extends Plot>(plot: Shape, turns: number): Shape {
  const { x, z, width, depth } = plot;
  return turns === 0 ? plot : turned({ ...plot, x: z, z: -x, width: depth, depth: width }, turns - 1);
}

const square = (x: number, z: number, side: number): Plot => ({ x, z, width: side, depth: side });

export const gates: Gate[] = [];
export const walls: Building[] = [];
export const towers: Building[] = [];
export const houses: Building[] = [];
export const stalls: Building[] = [];
export const trees: Building[] = [];
export const gardens: Plot[] = [];
export const fountain = square(0, 0, 4.4);
export const streets = square(0, 0, 2 * RAMPARTS);
export const roads: Plot[] = [];

function addWall(name: string, turns: number, reach: number, height: number, tower: number): void {
  const add = (list: Building[], plot: Plot, height: number) =>
    list.push(turned({ ...plot, height, style: random() }, turns));
  const { x, z } = turned(square(0, reach, 0), turns);
  gates.push({ name: `${SIDES[turns]} ${name}`, x, z, turns, height: 0.9 * height });
  const length = reach - GATE_WIDTH / 2;
  for (const side of [-1, 1]) {
    add(walls, { x: side * (reach - length / 2), z: reach, width: length, depth: 0.4 * tower }, height);
    add(towers, square((side * (GATE_WIDTH + tower)) / 2, reach, tower), 1.5 * height);
  }
  add(towers, square(reach, reach, 1.2 * tower), 1.8 * height);
}

function addTree(x: number, z: number): void {
  trees.push({ ...square(x, z, 0.5), height: random(3, 5), style: random() });
}

/** Two rows of houses, back to back. */
function addHouses({ x, z, width, depth }: Plot): void {
  const [columns, rows] = [Math.round(width / 4), Math.round(depth / 4)];
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      houses.push({
        x: x + ((column + 0.5) / columns - 0.5) * width,
        z: z + ((row + 0.5) / rows - 0.5) * depth,
        width: width / columns,
        depth: depth / rows,
        height: random(2.4, 4.8),
        style: random(),
      });
    }
  }
}

function addBlock(plot: Plot): void {
  if (random() > 0.2) {
    addHouses(plot);
    return;
  }
  gardens.push(plot);
  for (const side of [-0.25, 0.25])
    addTree(plot.x + side * plot.width, plot.z + random(-0.3, 0.3) * plot.depth);
}

for (let turns = 0; turns < 4; turns++) {
  addWall("gate", turns, RAMPARTS, 4, 3.4);
  addWall("market gate", turns, MARKET, 2.6, 2);
  roads.push(turned({ x: 0, z: (LAND + RAMPARTS) / 2, width: ROAD_WIDTH, depth: LAND - RAMPARTS }, turns));
  roads.push(turned({ x: 0, z: RAMPARTS + 6.5, width: 2 * RAMPARTS + 17, depth: 4 }, turns));
  for (const [left, right] of SPANS) {
    for (const [near, far] of SPANS) {
      const plot = { x: (left + right) / 2, z: (near + far) / 2, width: right - left, depth: far - near };
      if (left > MARKET || near > MARKET) addBlock(turned(plot, turns));
    }
  }
  for (const [x, z] of [
    [6.5, 10.5],
    [10.5, 6.5],
  ] as const) {
    stalls.push(turned({ ...square(x, z, 2.4), height: 2, style: random() }, turns));
  }
  for (let along = -LAND + 3; along < LAND - 6; along += random(3, 9)) {
    const { x, z } = turned(square(along, LAND - random(1.5, 3.5), 0), turns);
    if (Math.abs(along) > ROAD_WIDTH) addTree(x, z);
  }
}
