import type { AnimatedModel } from "skein3d/animation";
import { BOTH_SIDES, clipOf, Figure, type Stance, stride, through, toppling, wave } from "./figure.ts";
import { BONE } from "./furniture.ts";
import { flesh } from "./materials.ts";
import { glowing, shaded } from "./shapes.ts";

export const RISE_SECONDS = 1.1;
export const CLAW_SECONDS = 0.9;
export const DEATH_SECONDS = 1.5;

/** A brute is half as large again, and horned. */
export function ghoul(isBrute: boolean): AnimatedModel {
  const [skin, rags, eyes] = isBrute ? [0x8a3a36, 0x2c2228, 0xff8a10] : [0x62867c, 0x2f2a3c, 0x1fff8a];
  const girth = isBrute ? 1.45 : 1;
  const thick = (outline: number[]) => outline.map((value, at) => (at % 2 ? value : value * girth));
  const figure = new Figure();
  figure
    .on("hips", "chest")
    .turned(thick([0.13, 0.9, 0.1, 1.08, 0.24, 1.28, 0.25, 1.44, 0.05, 1.56]), [0, 0, 0], skin, {
      sides: 6,
      squash: 0.8,
    });
  figure.on("hips").turned(thick([0.24, 0.58, 0.14, 0.98]), [0, 0, 0], rags, { sides: 5 });
  figure.on("chest");
  for (const y of [1.2, 1.33, 1.46]) figure.rod([0, y, 0.1], [0, y + 0.08, 0.33 * girth], [0.06, 0], BONE, 3);
  figure
    .on("head")
    .turned([0.07, 1.52, 0.16, 1.66, 0.16, 1.78, 0, 1.88], [0, 0, -0.04], shaded(skin, 1.25), { sides: 6 });
  figure.block([0.13, 0.08, 0.1], [0, 1.54, -0.13], 0x2a0f14);
  for (const [side, x] of BOTH_SIDES) {
    figure.on("head").block([0.075, 0.06, 0.06], [0.07 * x, 1.7, -0.175], glowing(eyes, 2.4));
    if (isBrute) figure.rod([0.12 * x, 1.78, -0.03], [0.34 * x, 2.08, -0.12], [0.07, 0], BONE);
    figure
      .on(`arm${side}`, `forearm${side}`)
      .turned(thick([0.04, 0.8, 0.065, 1, 0.04, 1.12, 0.09, 1.4, 0, 1.5]), [0.3 * x, 0, 0], skin, {
        sides: 4,
      });
    figure.on(`hand${side}`);
    for (const claw of [-1, 0, 1])
      figure.rod([0.3 * x, 0.85, 0], [0.3 * x + 0.09 * claw, 0.55, 0.06], [0.04, 0], BONE, 3);
    figure
      .on(`thigh${side}`, `shin${side}`)
      .turned(
        thick([0.07, 0, 0.035, 0.1, 0.065, 0.36, 0.05, 0.48, 0.09, 0.86]),
        [0.13 * x, 0, 0],
        shaded(skin, 0.7),
        { sides: 4 },
      );
  }
  const scene = figure.toSkinnedMesh(flesh);
  scene.scale.setScalar(isBrute ? 1.5 : 0.95);
  return { scene, clips: CLIPS };
}

function shambling(share: number, reach: number): Stance {
  const lurch = wave(share);
  return {
    ...stride(share, reach),
    chest: [-0.65 + 0.06 * wave(2 * share), -0.2 * lurch, 0.12 * lurch],
    head: [0.75, 0.15 * lurch, -0.2],
    armLeft: [1 + reach - 0.4 * lurch, 0, -0.2],
    armRight: [0.8 + reach + 0.4 * lurch, 0, 0.2],
    forearmLeft: [0.4, 0, 0],
    forearmRight: [0.6, 0, 0],
    handLeft: [-0.6, 0, 0],
    handRight: [-0.6, 0, 0],
  };
}

const CLIPS = [
  clipOf("run", 0.8, (share) => shambling(share, 0.7)),
  clipOf("rise", RISE_SECONDS, (share) => ({
    ...shambling(0, 0.3),
    lift: through(share, -2.1, -1, -0.75, 0),
    chest: [through(share, 0, 0.2, -0.9, -0.65), 0, 0.2 * wave(2 * share)],
    armLeft: [through(share, 3, 2.8, 1.2, 1.4), 0, -0.4],
    armRight: [through(share, 3, 2.4, 2.6, 1.4), 0, 0.4],
  })),
  clipOf("claw", CLAW_SECONDS, (share) => {
    const arm = through(share, 1.5, 2.8, 3.1, 0.7, 0.9, 1.5);
    return {
      ...shambling(0.25, 0.35),
      chest: [through(share, -0.6, 0, 0.2, -1, -0.9, -0.6), 0, 0],
      armLeft: [arm, 0, -0.35],
      armRight: [arm, 0, 0.35],
    };
  }),
  // It falls in the first half, and sinks into the floor in the second.
  clipOf("die", DEATH_SECONDS, (share) => {
    const fallen = toppling(Math.min(1, 2 * share));
    return { ...fallen, lift: fallen.lift! - through(share, 0, 0, 0, 0.6) };
  }),
];
