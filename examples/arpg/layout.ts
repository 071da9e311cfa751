// The crypt's plan. Its meshes, its colliders and its nav file are all made from this.

export const TILE = 2;

/**
 * `#` wall, `t` wall with a torch, `w` wall with a window, `~` chasm, `=` drawbridge, `D` gate, `o` pillar, `s` tomb,
 * `k` the key's pedestal, `1` to `3` braziers, `j` a jump to the east, `p` plate, `C` its crate, `c` other crates,
 * `g` guard, `h` hero.
 */
const MAP = [
  "         ##t#w#tww#t#w#t#",
  "         #..............#",
  "         w.o..s....s..o.#",
  "         t..............t",
  "         #......33......#",
  "         w.o....33....o.#",
  "         t..............t",
  "         #..............#",
  "         #.o..........o.#",
  "##t##w##t#~~~~~~==~~~~~~t",
  "#~~~~~~~~~~~~~~~==~~~~~~#",
  "w~~~~~~~~~~~~~~~==~~~~~~#",
  "t.......~~..............#",
  "#p.C....~~..o........o..t",
  "#.......~~..............#",
  "w.......j~..............#",
  "t..22...j~......11......#",
  "#..22...j~..o...11...o..t",
  "w.......~~..............#",
  "#.s...s.~~..............#",
  "t.......~~..o..s..s..o..t",
  "####t###~~..............#",
  "       ##t###t##DD##t####",
  "          w..........c#  ",
  "          t........g..#  ",
  "          #.k.........t  ",
  "          w........c..#  ",
  "          t.....hh..cc#  ",
  "          #s..........#  ",
  "          ###t#####t###  ",
];

export const [COLUMNS, ROWS] = [MAP[0]!.length, MAP.length];

export interface Tile {
  kind: string;
  column: number;
  row: number;
  x: number;
  z: number;
}

/** A box on the plan, by its middle. */
export interface Plot {
  x: number;
  z: number;
  width: number;
  depth: number;
}

export function tileAt(column: number, row: number): Tile {
  return { kind: MAP[row]?.[column] ?? " ", column, row, x: TILE * (column - 16.5), z: TILE * (row - 22) };
}

export function beside({ column, row }: Tile, east: number, south: number): Tile {
  return tileAt(column + east, row + south);
}

export const isWall = ({ kind }: Tile) => "#tw".includes(kind);
export const isChasm = ({ kind }: Tile) => "~=".includes(kind);
export const isFloor = (tile: Tile) => tile.kind !== " " && !isWall(tile) && !isChasm(tile);

export const tiles = MAP.flatMap((line, row) => [...line].map((_, column) => tileAt(column, row)));
export const tilesOf = (kinds: string) => tiles.filter(({ kind }) => kinds.includes(kind));

/** The box round all the tiles of a kind. */
function plotOf(kind: string): Plot {
  const [first, last] = [tilesOf(kind)[0]!, tilesOf(kind).at(-1)!];
  const [width, depth] = [last.x - first.x + TILE, last.z - first.z + TILE];
  return { x: (first.x + last.x) / 2, z: (first.z + last.z) / 2, width, depth };
}

/** From wall to wall, each way from a tile. */
export function roomAround(tile: Tile): Plot {
  const last = (from: Tile, east: number, south: number): Tile => {
    const next = beside(from, east, south);
    return isWall(next) || " D".includes(next.kind) ? from : last(next, east, south);
  };
  const [west, east, north, south] = [
    last(tile, -1, 0),
    last(tile, 1, 0),
    last(tile, 0, -1),
    last(tile, 0, 1),
  ];
  const [width, depth] = [east.x - west.x + TILE, south.z - north.z + TILE];
  return { x: (west.x + east.x) / 2, z: (north.z + south.z) / 2, width, depth };
}

/** Tiles that pass the test, joined along their rows. */
function runsOf(test: (tile: Tile) => boolean): Plot[] {
  const starts = tiles.filter((tile) => test(tile) && !test(beside(tile, -1, 0)));
  return starts.map((start) => {
    let length = 1;
    while (test(beside(start, length, 0))) length++;
    return { x: start.x + (TILE * (length - 1)) / 2, z: start.z, width: TILE * length, depth: TILE };
  });
}

const sized = ({ x, z }: Tile | Plot, width: number, depth = width): Plot => ({ x, z, width, depth });

export const floors = runsOf(isFloor);
export const walls = runsOf(isWall);
export const pillars = tilesOf("o").map((tile) => sized(tile, 1.2));
export const tombs = tilesOf("s").map((tile) => sized(tile, 1.2, 2.2));
export const braziers = [..."123"].map((kind) => sized(plotOf(kind), 1.5));
export const pedestal = sized(plotOf("k"), 0.8);
export const furniture = [...pillars, ...tombs, ...braziers, pedestal];

export const gate = sized(plotOf("D"), 2 * TILE, 0.3);
export const bridge = plotOf("=");
export const plate = sized(plotOf("p"), 1.7);
export const guardPost = plotOf("g");
export const entrance = plotOf("h");

/** A point on the floor, beside the middle of a plot. */
export function at({ x, z }: Tile | Plot, east = 0, south = 0): { x: number; y: number; z: number } {
  return { x: x + east, y: 0, z: z + south };
}
