// Floors and walls, stone by stone.

import * as THREE from "three/webgpu";
import { beside, bridge, isChasm, isFloor, isWall, TILE, type Tile, tiles } from "../layout.ts";
import { between, glowing, type Shapes, shaded, type Triple } from "./shapes.ts";

export const STONE = 0x8c8e8c;
const MORTAR = 0x1d1c22;
const COURSE = 0.6;
const PIT = -6.6;
export const SIDES = [
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
] as const;

export const weathered = (share = 1) =>
  shaded(STONE, share * between(0.7, 1.1)).offsetHSL(between(-0.06, 0.06), between(-0.02, 0.03), 0);

/** The camera is in the south-east, so a wall that has floor behind it has fallen low. */
export function isTall(wall: Tile): boolean {
  return ![0, -1, -2].some((east) => [0, -1, -2].some((south) => isFloor(beside(wall, east, south))));
}

export function addMasonry(shapes: Shapes): void {
  for (const tile of tiles) {
    if (isFloor(tile)) addFlagstones(shapes, tile);
    if (isWall(tile)) addWall(shapes, tile);
    if (isChasm(tile)) addPit(shapes, tile);
  }
}

function addFlagstones(shapes: Shapes, tile: Tile): void {
  const { x, z } = tile;
  const isAisle = Math.abs(x - bridge.x) < TILE;
  const gloom = SIDES.some(([east, south]) => isWall(beside(tile, east, south))) ? 0.72 : 1;
  shapes.block([TILE, 0.3, TILE], [x, -0.4, z], MORTAR);
  const [across, along] = [between(0.7, 1.3), between(0.7, 1.3)];
  for (const east of [-1, 1]) {
    for (const south of [-1, 1]) {
      const cut = east < 0 ? along : TILE - along;
      const [width, depth] = isAisle
        ? [1, 1]
        : [east < 0 ? across : TILE - across, south < 0 ? cut : TILE - cut];
      const foot: Triple = [x + (east * (TILE - width)) / 2, -0.11, z + (south * (TILE - depth)) / 2];
      const tint = isAisle
        ? shaded(east === south ? 0x847d72 : 0x524846, between(0.75, 1))
        : weathered(0.62 * gloom);
      const size: Triple = [width - 0.03, between(0.09, 0.125), depth - 0.03];
      shapes.block(size, foot, tint, { bevel: 0.045, turn: between(-0.018, 0.018) });
    }
  }
}

function addWall(shapes: Shapes, tile: Tile): void {
  const { x, z, kind } = tile;
  const courses = isTall(tile) ? (kind === "#" ? Math.round(between(6, 8)) : 8) : kind === "w" ? 3 : 2;
  shapes.block([TILE - 0.3, COURSE * courses - 0.1, TILE - 0.3], [x, -0.3, z], MORTAR);
  for (let course = 0; course < courses; course++) {
    const isTop = course === courses - 1;
    const shade = 0.62 + 0.4 * Math.min(1, course / 3);
    for (const half of [-0.5, 0.5]) {
      const [long, short] = [TILE + between(-0.06, 0.08), 0.96];
      const height = COURSE - 0.04 + (isTop ? between(-0.08, 0.12) : 0);
      const [size, foot]: Triple[] =
        (course + tile.column + tile.row) % 2 === 0
          ? [
              [long, height, short],
              [x, COURSE * course - 0.1, z + half * 1.04],
            ]
          : [
              [short, height, long],
              [x + half * 1.04, COURSE * course - 0.1, z],
            ];
      shapes.block(size!, foot!, weathered(shade), {
        bevel: isTop ? 0.09 : 0.03,
        turn: between(-0.02, 0.02),
      });
    }
  }
  if (kind === "#" && between(0, 1) < 0.35) {
    const foot: Triple = [x + between(-0.4, 0.4), COURSE * courses - 0.15, z + between(-0.4, 0.4)];
    shapes.block([1, 0.45, 0.7], foot, weathered(), { bevel: 0.06, turn: between(0, 3) });
  }
  const side = SIDES.slice(0, 2).find(([east, south]) => !" #tw".includes(beside(tile, east, south).kind));
  if (kind === "w" && side && isTall(tile)) addWindow(shapes, tile, side[0] === 1);
}

/** A pointed arch of stained glass. */
function addWindow(shapes: Shapes, { x, z }: Tile, facesEast: boolean): void {
  const place = (shape: THREE.BufferGeometry, out: number) =>
    shape
      .translate(0, 1.3, TILE / 2 + out)
      .rotateY(facesEast ? Math.PI / 2 : 0)
      .translate(x, 0, z);
  const arch = (half: number, bottom: number, top: number) =>
    new THREE.Shape()
      .moveTo(-half, bottom)
      .lineTo(half, bottom)
      .lineTo(half, 1.7)
      .quadraticCurveTo(half, top - 0.35, 0, top)
      .quadraticCurveTo(-half, top - 0.35, -half, 1.7);
  const frame = new THREE.ExtrudeGeometry(arch(0.75, -0.2, 3), {
    depth: 0.14,
    bevelEnabled: false,
    curveSegments: 3,
  });
  shapes.add(place(frame, 0), weathered(1.2));
  shapes.add(place(new THREE.ShapeGeometry(arch(0.56, 0, 2.7), 3), 0.15), MORTAR);
  for (let pane = 0; pane < 12; pane++) {
    const [across, up] = [pane % 2 ? 0.26 : -0.26, 0.22 + 0.38 * (pane >> 1)];
    const narrow = pane > 9 ? 0.6 : 1;
    const glass = new THREE.PlaneGeometry(0.45 * narrow, 0.32).translate(across * narrow, up, 0);
    const tint = [0x3f7dff, 0x35c3e8, 0x7a5cff, 0x3f7dff, 0xff9d42][Math.floor(between(0, 5))]!;
    shapes.add(place(glass, 0.16), glowing(tint, between(0.5, 1.3)));
  }
}

/** Rough rock goes down from each edge, into the haze. */
function addPit(shapes: Shapes, tile: Tile): void {
  shapes.block([TILE, 0.1, TILE], [tile.x, PIT, tile.z], MORTAR);
  for (const [east, south] of SIDES) {
    if (isChasm(beside(tile, east, south))) continue;
    for (let top = -0.12; top > PIT; top -= 1.1) {
      for (const half of [-0.5, 0.5]) {
        const out = TILE / 2 + between(0.25, 0.5);
        const foot: Triple = [
          tile.x + east * out + south * half,
          top - 1.1,
          tile.z + south * out + east * half,
        ];
        shapes.block([1.02, 1.08, 1.02], foot, weathered(0.6), { turn: between(-0.1, 0.1) });
      }
    }
  }
}
