import * as THREE from "three/webgpu";
import type { Building, Plot } from "./layout.ts";
import { grown, type Shapes } from "./shapes.ts";

const PLASTER = [0xf4e7cd, 0xeed6ab, 0xf7f0e1, 0xe6c6a0, 0xdde0d0, 0xf0cfb8];
const TILES = [0xb5523a, 0xc4653f, 0x9e4636, 0xa95c40, 0xcb7a48, 0x66707f, 0x8d4a3a];
const AWNINGS = [0xd8433a, 0x2f78c4, 0xf0b429, 0x3c9d68];
const LEAVES = [0x4f8a3a, 0x5f9c3f, 0x3f7a3c, 0x7fa83f, 0xc59a35];
const STONE = 0xb9b1a0;
const SLATE = 0x3f5f86;
const TIMBER = 0x5a3d29;

/** Each palette is walked at its own pace, so that one number picks unrelated colours. */
const pick = (palette: number[], style: number) =>
  palette[Math.floor(style * 997 * palette.length) % palette.length]!;

export function addHouse(shapes: Shapes, house: Building): void {
  const { x, z, height, style } = house;
  const [plaster, isTurned] = [pick(PLASTER, style), style > 0.5];
  shapes.box(house, 0, height, plaster);
  shapes.box(grown(house, 0.06), 0, 0.4, 0x958c7c);
  shapes.box(grown(house, 0.08), height - 0.18, height, TIMBER);
  shapes.gable(grown(house, 0.4), height, 1.9, isTurned, pick(TILES, style * 1.7));
  shapes.gable(
    isTurned ? grown(house, 0.44, -0.3) : grown(house, -0.3, 0.44),
    height,
    1.55,
    isTurned,
    plaster,
  );
  shapes.box({ x: x + 0.8, z: z - 0.7, width: 0.5, depth: 0.5 }, height, height + 2.1, 0x8a7566);
  for (let sill = 1.1; sill + 1 < height; sill += 1.7) {
    for (const side of [-0.95, 0.95]) {
      const [bottom, tint] = sill < 2 && side > 0 ? [0, TIMBER] : [sill, 0x394a5c];
      shapes.box({ ...grown(house, 0.1), x: x + side, width: 0.7 }, bottom, sill + 0.8, tint);
      shapes.box({ ...grown(house, 0.1), z: z + side, depth: 0.7 }, bottom, sill + 0.8, tint);
    }
  }
}

export function addWall(shapes: Shapes, wall: Building): void {
  const { width, depth, height } = wall;
  shapes.box(wall, 0, height, STONE);
  shapes.box(grown(wall, 0.16), height - 0.3, height + 0.02, 0xcbc4b3);
  const length = Math.max(width, depth);
  for (let along = 1 - length / 2; along < length / 2; along += 1.6) {
    const merlon = width > depth ? { x: wall.x + along, width: 0.8 } : { z: wall.z + along, depth: 0.8 };
    shapes.box({ ...wall, ...merlon }, height, height + 0.55, STONE);
  }
}

export function addTower(shapes: Shapes, tower: Building): void {
  const { width, height } = tower;
  shapes.box(tower, 0, height, 0xc2baa8);
  shapes.box(grown(tower, 0.4), height - 0.6, height, 0xa69e8d);
  shapes.box({ ...grown(tower, 0.06), width: 0.3 }, height - 2, height - 1.1, 0x33343c);
  shapes.box({ ...grown(tower, 0.06), depth: 0.3 }, height - 2, height - 1.1, 0x33343c);
  shapes.pyramid(grown(tower, 0.8), height, 0.9 * width, SLATE);
}

export function addStall(shapes: Shapes, stall: Building): void {
  const { x, z, width, height, style } = stall;
  shapes.box(stall, 0, 0.9, 0x8a623c);
  shapes.box({ x, z, width: 0.15, depth: 0.15 }, 0, height, TIMBER);
  for (let stripe = -2; stripe <= 2; stripe++) {
    const strip = { x: x + stripe * 0.24 * width, z, width: 0.24 * width, depth: 1.2 * width };
    shapes.gable(strip, height, 0.7, true, stripe % 2 === 0 ? pick(AWNINGS, style) : 0xfaf3e3);
  }
}

export function addTree(shapes: Shapes, tree: Building): void {
  const { x, z, height, style } = tree;
  shapes.box(grown(tree, -0.15), 0, 0.7 * height, TIMBER);
  const crown = (radius: number) => new THREE.IcosahedronGeometry(radius * height).rotateY(40 * style);
  shapes.add(crown(0.42).translate(x, 0.85 * height, z), pick(LEAVES, style));
  shapes.add(crown(0.28).translate(x + 0.25 * height, 0.7 * height, z + style - 0.5), pick(LEAVES, style));
}

export function addFountain(shapes: Shapes, { x, z, width }: Plot): void {
  const drum = (radius: number, bottom: number, top: number, tint: number) =>
    shapes.add(
      new THREE.CylinderGeometry(radius, radius, top - bottom, 12).translate(x, (bottom + top) / 2, z),
      tint,
    );
  for (const [radius, bottom, top] of [
    [0.56 * width, 0, 0.6],
    [0.24 * width, 1.6, 1.85],
  ] as const) {
    drum(radius, bottom, top, 0xd9d2c2);
    drum(radius - 0.25, bottom, top + 0.02, 0x49b4dc);
  }
  drum(0.22, 0, 2.8, 0xd9d2c2);
}
