import type { Body, BodyDescription, Random, Shape, SimulationWorld, Tuning } from "skein3d/simulation";
import { around, Layer, TURN } from "./table.ts";

export const BodyClass = { die: 0, ball: 1, chip: 2, domino: 3, gem: 4, block: 5, openHand: 6, fist: 7 };

export const DIE_SIZE = 0.62;
export const BALL_RADIUS = 0.36;
export const CHIP = { radius: 0.42, height: 0.13 };
export const DOMINO_SIZE = [0.56, 1.12, 0.18] as const;
export const BLOCK_SIZE = [1.62, 0.34, 0.52] as const;
/** A brilliant cut: a point below, the girdle, and the table on top. */
export const GEM_POINTS = [
  [0, -0.38, 0],
  ...Array.from({ length: 8 }, (_, corner) => around((corner * TURN) / 8, 0.48, 0.08)),
  ...Array.from({ length: 8 }, (_, corner) => around(((corner + 0.5) * TURN) / 8, 0.29, 0.28)),
];

interface Kind extends Tuning {
  shape: Shape;
  colors: number[];
}

export const KINDS = {
  die: {
    shape: { type: "box", size: [DIE_SIZE, DIE_SIZE, DIE_SIZE] },
    colors: [0xd42a2a, 0x1f5fd0, 0xe07a14, 0x7a34c4],
    restitution: 0.4,
  },
  ball: {
    shape: { type: "sphere", radius: BALL_RADIUS },
    colors: [0xf5b912, 0x1c49c2, 0xd9261c, 0x6a2a9c, 0xf2700f],
    restitution: 0.7,
    angularDamping: 1.2,
  },
  chip: {
    shape: { type: "cylinder", ...CHIP },
    colors: [0xc4202c, 0x1d4fb8, 0x24242c],
    angularDamping: 0.8,
  },
  domino: { shape: { type: "box", size: DOMINO_SIZE }, colors: [0xf4ead2], friction: 0.3 },
  gem: {
    shape: { type: "hull", points: GEM_POINTS.flat() },
    colors: [0xff2a6a, 0x22c8ff, 0xb45cff, 0xffc21f],
    restitution: 0.3,
    angularDamping: 0.6,
  },
  block: {
    shape: { type: "box", size: BLOCK_SIZE },
    colors: [0xe2b679, 0xd39f5e, 0xedc893, 0xc48c4d],
    density: 0.5,
  },
} satisfies Record<string, Kind & Pick<BodyDescription, "density">>;

export type KindName = keyof typeof KINDS;
type Start = Pick<BodyDescription, "position" | "rotation" | "velocity" | "angularVelocity">;

/** `shade` picks among the kind's colours. */
export function addThing(world: SimulationWorld, kind: KindName, shade: number, start: Start): Body {
  const { colors, ...description } = KINDS[kind];
  const look = { class: BodyClass[kind], color: colors[shade % colors.length] };
  return world.add({ ...description, ...start, look, layer: Layer.things });
}

export function randomSpin(random: Random, most: number): number[] {
  return [random.between(-most, most), random.between(-most, most), random.between(-most, most)];
}
