// Things that move, each about its own origin.

import * as THREE from "three/webgpu";
import { bridge, gate, plate } from "../layout.ts";
import { GOLD, IRON } from "./furniture.ts";
import { painted, stone } from "./materials.ts";
import { between, glowing, Shapes, shaded } from "./shapes.ts";

export const CRATE_SIZE = 1.2;
export const GATE_HEIGHT = 3;
const WOOD = 0x9a6a3c;

export function portcullis(): THREE.Mesh {
  const shapes = new Shapes();
  for (let x = 0.2 - gate.width / 2; x < gate.width / 2; x += 0.4)
    shapes.turned(
      [0.06, 0, 0.06, GATE_HEIGHT - 0.35, 0.11, GATE_HEIGHT - 0.3, 0, GATE_HEIGHT],
      [x, 0, 0],
      0x5a5d6b,
      { sides: 4 },
    );
  for (const y of [0.4, 1.3, 2.2]) shapes.block([gate.width, 0.15, 0.16], [0, y, 0], 0x5a5d6b);
  shapes
    .block([0.55, 0.65, 0.26], [0, 1.05, 0], GOLD, { bevel: 0.04 })
    .block([0.1, 0.28, 0.28], [0, 1.22, 0], glowing(0xffb347, 2));
  return shapes.toMesh(painted);
}

/** Its origin is its hinge, at the north end. */
export function drawbridge(): THREE.Mesh {
  const { width, depth } = bridge;
  const shapes = new Shapes();
  for (let z = 0.25; z < depth; z += 0.5)
    shapes.block([width + between(-0.1, 0.2), 0.2, 0.46], [0, -0.2, z], shaded(WOOD, between(0.5, 0.9)), {
      bevel: 0.02,
    });
  for (const x of [0.3 - width / 2, width / 2 - 0.3])
    shapes.block([0.22, 0.32, depth], [x, -0.28, depth / 2], IRON);
  return shapes.toMesh(stone);
}

export function pressurePlate(): THREE.Mesh {
  const shapes = new Shapes().block([plate.width, 0.06, plate.depth], [0, 0, 0], GOLD, { bevel: 0.05 });
  shapes.add(
    new THREE.RingGeometry(0.45, 0.6, 4).rotateX(-Math.PI / 2).translate(0, 0.065, 0),
    glowing(0x35e0b0, 1.5),
  );
  for (const z of [-0.45, 0.45]) shapes.block([4.6, 0.05, 0.1], [3.1, 0, z], shaded(GOLD, 0.6));
  return shapes.toMesh(painted);
}

export function crate(): THREE.Mesh {
  const [size, half] = [CRATE_SIZE, CRATE_SIZE / 2];
  const shapes = new Shapes();
  for (const plank of [-1.5, -0.5, 0.5, 1.5])
    shapes.block(
      [0.26, size - 0.08, size - 0.1],
      [0.28 * plank, 0.04 - half, 0],
      shaded(WOOD, between(0.65, 0.9)),
    );
  for (const a of [0.07 - half, half - 0.07]) {
    for (const b of [0.07 - half, half - 0.07]) {
      shapes.block([0.15, size + 0.01, 0.15], [a, -half, b], IRON);
      shapes
        .block([size - 0.02, 0.14, 0.14], [0, a - 0.07, b], WOOD)
        .block([0.14, 0.14, size - 0.02], [b, a - 0.07, 0], WOOD);
    }
  }
  return shapes.toMesh(painted);
}

export function key(): THREE.Mesh {
  const gold = glowing(0xffb030, 1.3);
  const shapes = new Shapes().add(new THREE.TorusGeometry(0.15, 0.045, 4, 8).translate(0, 0.3, 0), gold);
  shapes.block([0.07, 0.55, 0.07], [0, -0.38, 0], gold);
  for (const y of [-0.36, -0.2]) shapes.block([0.18, 0.07, 0.06], [0.1, y, 0], gold);
  return shapes.toMesh(painted);
}

export function flask(): THREE.Mesh {
  const shapes = new Shapes().turned(
    [0, 0, 0.22, 0.08, 0.26, 0.28, 0.08, 0.48],
    [0, 0, 0],
    glowing(0xff2440, 2.6),
  );
  return shapes.turned([0.08, 0.48, 0.11, 0.64, 0, 0.64], [0, 0, 0], GOLD).toMesh(painted);
}

/** Held by its origin, and pointing along -Z. */
export function sword(): THREE.Mesh {
  const shapes = new Shapes().turned([0.035, -0.16, 0.035, 0.12], [0, 0, 0], 0x3a2418, { sides: 5 });
  shapes
    .lump([0.12, 0.12, 0.12], [0, -0.18, 0], GOLD)
    .block([0.42, 0.07, 0.08], [0, 0.1, 0], GOLD, { bevel: -0.02 });
  shapes.turned([0.1, 0.17, 0.125, 1.1, 0, 1.4], [0, 0, 0], glowing(0xffe2a6, 1.25), {
    sides: 4,
    squash: 0.3,
  });
  const mesh = shapes.toMesh(painted);
  mesh.geometry.rotateX(-Math.PI / 2);
  return mesh;
}

export function halberd(): THREE.Mesh {
  const shapes = new Shapes().rod([0, -1, 0], [0, 1.1, 0], [0.035, 0.035], WOOD);
  shapes
    .rod([0, 1.05, 0], [0, 1.55, 0], [0.06, 0], 0xc4ccd8)
    .block([0.34, 0.34, 0.04], [0.16, 0.8, 0], 0xc4ccd8);
  const mesh = shapes.toMesh(painted);
  mesh.geometry.rotateX(-Math.PI / 2);
  return mesh;
}
