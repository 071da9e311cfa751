// What stands in the crypt and round it. Whatever burns is added to `fires`.

import * as THREE from "three/webgpu";
import * as crypt from "../layout.ts";
import type { Fire } from "./fire.ts";
import { isTall, SIDES, weathered } from "./masonry.ts";
import { between, glowing, type Shapes, shaded, type Triple } from "./shapes.ts";

export const IRON = 0x3a3b44;
export const GOLD = 0xe0a63a;
export const BONE = 0xd9cfb4;
const GRAVEYARD_TILES = 11;

export function addFurniture(shapes: Shapes, fires: Fire[]): void {
  for (const [index, pillar] of crypt.pillars.entries()) addPillar(shapes, fires, pillar, index % 3 === 1);
  for (const tomb of crypt.tombs) addTomb(shapes, fires, tomb);
  for (const brazier of crypt.braziers) addBrazier(shapes, brazier);
  for (const wall of crypt.tilesOf("t")) addTorch(shapes, fires, wall);
  for (const tile of crypt.tiles.filter(crypt.isFloor)) addLitter(shapes, tile);
  for (const { x, z } of crypt.tilesOf("j"))
    for (const edge of [0.6, 2 * crypt.TILE - 0.6])
      shapes.block([0.14, 0.03, 1.3], [x + edge, 0, z], glowing(0x35e0b0, 0.8));
  const { x, z } = crypt.pedestal;
  shapes.turned(
    [0.5, 0, 0.5, 0.2, 0.25, 0.35, 0.22, 0.8, 0.45, 0.95, 0.45, 1.05, 0, 1.05],
    [x, 0, z],
    weathered(1.3),
  );
  addGateposts(shapes);
  addGraveyard(shapes);
}

function addPillar(shapes: Shapes, fires: Fire[], { x, z }: crypt.Plot, isBroken: boolean): void {
  shapes.block([1.3, 0.35, 1.3], [x, 0, z], weathered(), { bevel: 0.05 });
  shapes.turned([0.6, 0.35, 0.6, 0.5, 0.46, 0.62], [x, 0, z], weathered(1.2));
  const drums = isBroken ? 1 : 3;
  for (let drum = 0; drum < drums; drum++)
    shapes.turned(
      [0.42, 0, 0.46, 0.04, 0.45, 0.76, 0.4, 0.8, 0, 0.8],
      [x, 0.6 + 0.8 * drum, z],
      weathered(1.25),
    );
  if (isBroken) addCandles(shapes, fires, [x, 1.4, z]);
  else shapes.block([0.9, 0.3, 0.9], [x, 3, z], weathered(1.2), { bevel: -0.15 });
}

function addCandles(shapes: Shapes, fires: Fire[], [x, y, z]: Triple): void {
  for (let candle = 0; candle < 3; candle++) {
    const [foot, height] = [
      [x + 0.2 * Math.sin(2.1 * candle), y, z + 0.2 * Math.cos(2.1 * candle)] as Triple,
      between(0.15, 0.4),
    ];
    shapes.turned([0.06, 0, 0.05, height, 0, height], foot, glowing(0xffc27a, 0.35), { sides: 5 });
    fires.push({ position: [foot[0], y + height + 0.03, foot[2]], size: 0.17, tint: 0xff9a3c });
  }
}

function addTomb(shapes: Shapes, fires: Fire[], { x, z, width, depth }: crypt.Plot): void {
  shapes.block([width + 0.1, 0.2, depth + 0.1], [x, 0, z], weathered(0.8), { bevel: 0.05 });
  shapes.block([width - 0.25, 0.55, depth - 0.25], [x, 0.2, z], weathered(), { bevel: -0.05 });
  shapes.block([width, 0.2, depth], [x, 0.75, z], weathered(1.4), { bevel: 0.12, turn: between(-0.1, 0.1) });
  shapes
    .block([0.14, 0.04, 1.1], [x, 0.95, z - 0.25], GOLD)
    .block([0.55, 0.04, 0.14], [x, 0.951, z - 0.5], GOLD);
  addCandles(shapes, fires, [x + 0.1, 0.95, z + 0.65]);
}

function addBrazier(shapes: Shapes, { x, z }: crypt.Plot): void {
  const inlay = (inner: number, outer: number, sides: number) =>
    new THREE.RingGeometry(inner, outer, sides).rotateX(-Math.PI / 2).translate(x, 0.03, z);
  shapes.add(inlay(0, 2.7, 16).translate(0, -0.008, 0), weathered(0.45));
  for (const ring of [inlay(2.5, 2.62, 16), inlay(2.35, 2.5, 4), inlay(1.55, 1.63, 16)])
    shapes.add(ring, shaded(GOLD, 0.7));
  shapes.turned([0.85, 0, 0.8, 0.25, 0.45, 0.35, 0.3, 0.8], [x, 0, z], weathered(1.2));
  shapes.turned([0.25, 0.75, 0.7, 1, 0.85, 1.35, 0.72, 1.35, 0, 1.15], [x, 0, z], shaded(GOLD, 0.55));
  for (let prong = 0; prong < 8; prong++) {
    const [east, south] = [Math.sin((prong * Math.PI) / 4), Math.cos((prong * Math.PI) / 4)];
    shapes.rod(
      [x + 0.75 * east, 1.15, z + 0.75 * south],
      [x + 0.95 * east, 1.75, z + 0.95 * south],
      [0.08, 0],
      IRON,
    );
  }
}

/** On the face of a tall wall, over a banner, or in a bowl on top of a low one. */
function addTorch(shapes: Shapes, fires: Fire[], wall: crypt.Tile): void {
  const side = SIDES.find(([east, south]) => !" #tw".includes(crypt.beside(wall, east, south).kind));
  const [east, south] = side ?? [0, 0];
  const out = (metres: number, y: number): Triple => [wall.x + east * metres, y, wall.z + south * metres];
  const bowl = isTall(wall) ? out(1.55, 2.3) : out(0.55, 1.55);
  if (isTall(wall)) {
    shapes.rod(out(1, 1.6), bowl, [0.05, 0.07], IRON);
    const turn = (east * Math.PI) / 2;
    shapes
      .block([1, 3.3, 0.05], out(1.1, 1.1), 0x8a1c22, { turn })
      .block([1.3, 0.09, 0.12], out(1.12, 4.35), GOLD, { turn });
    shapes
      .block([0.12, 0.9, 0.08], out(1.12, 3.1), GOLD, { turn })
      .block([0.55, 0.12, 0.08], out(1.12, 3.6), GOLD, { turn });
  } else shapes.turned([0.3, -0.55, 0.1, -0.3, 0.08, 0], bowl, IRON, { sides: 6 });
  shapes.turned([0.05, -0.05, 0.3, 0.22, 0.24, 0.22, 0, 0.12], bowl, IRON, { sides: 6 });
  const position: Triple = [bowl[0], bowl[1] + 0.25, bowl[2]];
  const lightsBothSides = crypt.isFloor(crypt.beside(wall, -east, -south));
  const room = lightsBothSides ? undefined : crypt.roomAround(crypt.beside(wall, east, south));
  fires.push({ position, size: 0.6, tint: 0xff7a24, lightAt: out(2.1, bowl[1] + 0.7), room });
}

/** Rubble gathers by the walls, and bones lie anywhere. */
function addLitter(shapes: Shapes, tile: crypt.Tile): void {
  for (const [east, south] of SIDES) {
    if (!crypt.isWall(crypt.beside(tile, east, south)) || between(0, 1) < 0.45) continue;
    for (let piece = 0; piece < 3; piece++) {
      const [along, out, size] = [between(-1, 1), between(0.6, 0.95), between(0.15, 0.5)];
      const middle: Triple = [tile.x + east * out + south * along, 0.04, tile.z + south * out + east * along];
      shapes.lump([size, 0.7 * size, 1.2 * size], middle, weathered());
    }
  }
  if (tile.kind !== "." || between(0, 1) > 0.09) return;
  const near = (): Triple => [tile.x + between(-0.45, 0.45), 0.05, tile.z + between(-0.45, 0.45)];
  shapes
    .rod(near(), near(), [0.045, 0.03], BONE)
    .rod(near(), near(), [0.03, 0.045], BONE)
    .lump([0.26, 0.3, 0.32], near(), BONE);
}

function addGateposts(shapes: Shapes): void {
  const { x, z, width } = crypt.gate;
  for (const side of [-1, 1]) {
    const post = x + side * (width / 2 + 0.55);
    for (let course = 0; course < 5; course++)
      shapes.block([1.15, 0.62, 2.2 - 0.22 * course], [post, 0.64 * course, z], weathered(1.2), {
        bevel: 0.04,
      });
    shapes.block([1.3, 0.8, 1.45], [post, 3.2, z], weathered(1.2), { bevel: 0.6 });
  }
}

function addGraveyard(shapes: Shapes): void {
  for (let row = -GRAVEYARD_TILES; row < crypt.ROWS + GRAVEYARD_TILES; row++) {
    for (let column = -GRAVEYARD_TILES; column < crypt.COLUMNS + GRAVEYARD_TILES; column++) {
      const tile = crypt.tileAt(column, row);
      if (tile.kind !== " ") continue;
      const turf = new THREE.PlaneGeometry(crypt.TILE, crypt.TILE).rotateX(-Math.PI / 2);
      shapes.add(turf.translate(tile.x, -0.1, tile.z), 0x2f3a34);
      const [x, z, chance] = [tile.x + between(-0.4, 0.4), tile.z + between(-0.4, 0.4), between(0, 1)];
      if (chance < 0.1) addGrave(shapes, x, z);
      else if (chance < 0.125) addDeadTree(shapes, [x, -0.1, z], new THREE.Vector3(0, 1.7, 0), 0.22);
      else if (chance < 0.3)
        for (let blade = 0; blade < 4; blade++)
          shapes.rod(
            [x, -0.1, z],
            [x + between(-0.3, 0.3), between(0.2, 0.5), z + between(-0.3, 0.3)],
            [0.05, 0],
            0x4c6046,
            3,
          );
    }
  }
}

function addGrave(shapes: Shapes, x: number, z: number): void {
  const [turn, tint] = [between(-0.25, 0.25), weathered(0.8)];
  shapes.block([0.9, 0.16, 1.5], [x, -0.1, z + 0.5], 0x38322e, { bevel: 0.2, turn });
  if (between(0, 1) < 0.6)
    shapes.block([0.75, between(0.7, 1.1), 0.26], [x, -0.1, z - 0.4], tint, { bevel: 0.06, turn });
  else
    shapes
      .block([0.2, 1.4, 0.18], [x, -0.1, z - 0.4], tint, { turn })
      .block([0.8, 0.2, 0.16], [x, 0.75, z - 0.4], tint, { turn });
}

function addDeadTree(shapes: Shapes, foot: Triple, growth: THREE.Vector3, radius: number): void {
  const tip = new THREE.Vector3(...foot).add(growth).toArray();
  shapes.rod(foot, tip, [radius, 0.55 * radius], 0x2e2724);
  for (let branch = 0; radius > 0.05 && branch < 2; branch++) {
    const lean = new THREE.Vector3(between(-0.9, 0.9), 0, between(-0.9, 0.9));
    addDeadTree(shapes, tip, lean.add(growth).setLength(0.75 * growth.length()), 0.55 * radius);
  }
}
