import type { AnimatedModel } from "skein3d/animation";
import * as THREE from "three/webgpu";
import { BOTH_SIDES, clipOf, Figure, type Stance, stride, through, toppling, wave } from "./figure.ts";
import { GOLD } from "./furniture.ts";
import { painted } from "./materials.ts";
import { glowing, shaded } from "./shapes.ts";

export const STRIKE_SECONDS = 0.46;
export const SLAM_SECONDS = 0.6;
const MAIL = 0x4b505e;

export function knight(cloth: number, steel: number): AnimatedModel {
  const figure = new Figure();
  figure
    .on("hips", "chest")
    .turned([0.2, 0.88, 0.2, 1.05, 0.28, 1.28, 0.27, 1.45, 0.1, 1.54], [0, 0, 0], steel, { squash: 0.75 });
  figure.on("hips").turned([0.31, 0.6, 0.22, 0.95], [0, 0, 0], cloth, { squash: 0.8 });
  figure.turned([0.235, 0.92, 0.225, 1.01], [0, 0, 0], GOLD, { squash: 0.8 });
  figure.on("chest").lump([0.16, 0.2, 0.08], [0, 1.3, -0.2], GOLD);
  figure.on("head").turned([0.15, 1.5, 0.19, 1.58, 0.19, 1.78, 0.12, 1.9, 0, 1.94], [0, 0, 0], steel);
  figure
    .block([0.24, 0.04, 0.06], [0, 1.7, -0.16], glowing(0x8fd8ff, 1.5))
    .block([0.04, 0.3, 0.05], [0, 1.56, -0.185], GOLD);
  figure.lump([0.11, 0.26, 0.42], [0, 1.99, 0.08], cloth).lump([0.1, 0.36, 0.2], [0, 1.84, 0.29], cloth);
  figure.on("cape", "hem").add(cape(), cloth);
  for (const [side, x] of BOTH_SIDES) {
    figure.on(`arm${side}`).turned([0.17, -0.12, 0.18, 0, 0.11, 0.11, 0, 0.14], [0.35 * x, 1.44, 0], steel);
    figure.turned([0.185, -0.15, 0.185, -0.1], [0.35 * x, 1.44, 0], GOLD);
    figure
      .on(`arm${side}`, `forearm${side}`)
      .turned([0.06, 0.86, 0.095, 1.02, 0.07, 1.12, 0.08, 1.22, 0.09, 1.4], [0.32 * x, 0, 0], MAIL, {
        sides: 6,
      });
    figure.on(`hand${side}`).lump([0.17, 0.19, 0.17], [0.32 * x, 0.82, 0], steel);
    figure
      .on(`thigh${side}`, `shin${side}`)
      .turned([0.09, 0.38, 0.095, 0.48, 0.105, 0.6, 0.125, 0.88], [0.13 * x, 0, 0], MAIL, { sides: 6 });
    figure
      .on(`shin${side}`)
      .turned([0.08, 0.08, 0.12, 0.4, 0.11, 0.47], [0.13 * x, 0, 0], steel, { sides: 6 });
    figure.block([0.17, 0.12, 0.32], [0.13 * x, 0, -0.05], shaded(steel, 0.7), { bevel: 0.03 });
  }
  const shield = (radius: number, x: number) =>
    new THREE.CylinderGeometry(0.8 * radius, radius, 0.05, 8).rotateZ(Math.PI / 2).translate(x, 0.98, 0);
  figure
    .on("forearmLeft")
    .add(shield(0.36, -0.43), GOLD)
    .add(shield(0.3, -0.46), cloth)
    .lump([0.14, 0.18, 0.18], [-0.49, 0.98, 0], GOLD);
  const scene = figure.toSkinnedMesh(painted);
  return { scene, clips: CLIPS };
}

/** It widens towards the hem, and curves round the back. */
function cape(): THREE.BufferGeometry {
  const shape = new THREE.BoxGeometry(1, 1.15, 0.03, 4, 5).translate(0, 0.92, 0);
  const positions = shape.getAttribute("position");
  for (let vertex = 0; vertex < positions.count; vertex++) {
    const [x, drop] = [positions.getX(vertex), 1.5 - positions.getY(vertex)];
    const fold = 0.035 * drop * Math.cos(4 * Math.PI * x);
    positions.setX(vertex, x * (0.48 + 0.3 * drop));
    positions.setZ(vertex, positions.getZ(vertex) + 0.22 + 0.13 * drop - 0.3 * x * x + fold);
  }
  return shape;
}

function standing(share: number): Stance {
  const breath = wave(share);
  return {
    lift: 0.012 * breath - 0.03,
    chest: [0.02 * breath - 0.04, 0, 0],
    armLeft: [0.2, 0, -0.2],
    forearmLeft: [1, -0.5, 0],
    armRight: [0.03 * breath, 0, 0.2],
    forearmRight: [1.2, 0, 0],
    handRight: [-0.1, 0, 0],
    thighLeft: [0.3, 0, -0.1],
    thighRight: [0, 0, 0.1],
    shinLeft: [-0.3, 0, 0],
    shinRight: [-0.25, 0, 0],
    hem: [0.05 * wave(share, 0.2) - 0.05, 0, 0],
  };
}

function moving(share: number, reach: number): Stance {
  const swing = reach * wave(share);
  return {
    ...standing(0),
    ...stride(share, reach),
    chest: [-0.3 * reach, -0.3 * swing, 0],
    head: [0.2 * reach, 0.15 * swing, 0],
    armLeft: [0.1 - 0.6 * swing, 0, -0.25],
    armRight: [0.6 * swing - 0.1, 0, 0.25],
    cape: [reach * (0.08 * wave(2 * share) - 0.55), 0, 0],
    hem: [reach * (0.3 * wave(2 * share, -0.25) - 0.45), 0, 0],
  };
}

/** A level cut from right to left, or back if `way` is -1, over whatever the legs are doing. */
function cutting(share: number, way: number, legs: Stance): Stance {
  const sweep = way * through(share, -0.7, -1, 0.9, 1, 0.7);
  return {
    ...legs,
    chest: [-0.2, 0.8 * sweep, 0],
    head: [0.1, -0.6 * sweep, 0],
    armRight: [1.45, 0.9 * sweep - 0.2, 0],
    forearmRight: [0.15, 0, 0],
    handRight: [-1.4, 0, 0],
    armLeft: [0.2, 0, -0.6],
  };
}

const CLIPS = [
  clipOf("idle", 2.4, standing),
  clipOf("walk", 0.85, (share) => moving(share, 0.5)),
  clipOf("run", 0.6, (share) => moving(share, 0.9)),
  ...[1, -1].flatMap((way) => [
    clipOf(`cut ${way}`, STRIKE_SECONDS, (share) => cutting(share, way, standing(0))),
    clipOf(`running cut ${way}`, STRIKE_SECONDS, (share) => cutting(share, way, moving(share, 0.8))),
  ]),
  clipOf("whirl", 0.36, (share) => ({
    ...moving(0.25, 0.4),
    hips: [0, 2 * Math.PI * share, 0],
    armRight: [1.5, -1.3, 0],
    forearmRight: [0, 0, 0],
    handRight: [-1.5, 0, 0],
    armLeft: [0, 0, -1.2],
    cape: [-1.1, 0, -0.3],
  })),
  clipOf("slam", SLAM_SECONDS, (share) => {
    const crouch = through(share, 0.2, 0, 1, 1, 0.3);
    return {
      ...standing(0),
      lift: through(share, 0, 0.6, -0.35, -0.35, -0.1),
      chest: [0.3 - crouch, 0, 0],
      armRight: [through(share, 1.5, 3, 1.2, 1.2, 0.8), 0, 0],
      forearmRight: [0.2, 0, 0],
      handRight: [-1.3, 0, 0],
      thighLeft: [1.3 * crouch, 0, -0.2],
      shinLeft: [-1.4 * crouch, 0, 0],
      shinRight: [-1.5 * crouch, 0, 0],
      cape: [through(share, 0, -0.2, -1.2, -0.5, 0), 0, 0],
    };
  }),
  clipOf("leap", 0.5, (share) => ({
    ...moving(0.25, 1.1),
    shinLeft: [-1.5, 0, 0],
    hem: [0.25 * wave(2 * share) - 0.6, 0, 0],
  })),
  clipOf("reach", 1, (share) => ({
    ...standing(0),
    chest: [through(share, 0, -0.35, -0.35, 0), 0, 0],
    armLeft: [through(share, 0.2, 1.5, 1.5, 0.2), 0, 0],
    forearmLeft: [through(share, 1, 0.2, 0.2, 1), 0, 0],
  })),
  clipOf("die", 1, toppling),
];
