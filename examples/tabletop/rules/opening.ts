import type { Body, Random, SimulationWorld } from "skein3d/simulation";
import { around, TURN, turnedTo } from "./table.ts";
import { addThing, BLOCK_SIZE, CHIP, DOMINO_SIZE, type KindName, randomSpin } from "./things.ts";

const TOWER = { x: -2.3, z: -1.7, storeys: 9 };
const CHIP_STACKS = [
  { x: -3.7, z: 1.5, count: 7 },
  { x: -2.8, z: 2, count: 4 },
  { x: -3.6, z: 2.55, count: 3 },
];
const DOMINOES = 15;
const PILE: KindName[] = ["die", "gem", "ball"];
const PILE_SIZE = 18;

/** Lays the table, and returns all that is on it. */
export function layOut(world: SimulationWorld, random: Random): Body[] {
  return [...tower(world, random), ...dominoes(world), ...chips(world, random), ...pile(world, random)];
}

function tower(world: SimulationWorld, random: Random): Body[] {
  const [length, height] = BLOCK_SIZE;
  return Array.from({ length: 3 * TOWER.storeys }, (_, index) => {
    const storey = Math.floor(index / 3);
    const bearing = 0.5 + ((storey % 2) * TURN) / 4;
    const [x, y, z] = around(bearing, (((index % 3) - 1) * length) / 3, (storey + 0.5) * height);
    const position = [TOWER.x + x, y, TOWER.z + z];
    return addThing(world, "block", random.below(60), { position, rotation: turnedTo(bearing) });
  });
}

function dominoes(world: SimulationWorld): Body[] {
  return Array.from({ length: DOMINOES }, (_, index) => {
    const bearing = 0.95 + 0.155 * index;
    const position = around(bearing, 4.7, DOMINO_SIZE[1] / 2);
    return addThing(world, "domino", 0, { position, rotation: turnedTo(bearing + TURN / 4) });
  });
}

function chips(world: SimulationWorld, random: Random): Body[] {
  return CHIP_STACKS.flatMap(({ x, z, count }, shade) =>
    Array.from({ length: count }, (_, level) =>
      addThing(world, "chip", shade, {
        position: [x + random.between(-0.04, 0.04), (level + 0.5) * CHIP.height, z],
        rotation: turnedTo(random.between(0, TURN)),
      }),
    ),
  );
}

/** They fall from a little way up, so that no two tables start alike. */
function pile(world: SimulationWorld, random: Random): Body[] {
  return Array.from({ length: PILE_SIZE }, (_, index) => {
    const [x, y, z] = around(2.4 * index, 0.5 * Math.sqrt(index + 0.5), random.between(0.6, 1.2));
    return addThing(world, PILE[index % PILE.length]!, Math.floor(index / PILE.length), {
      position: [0.8 + x, y, 1 + z],
      rotation: turnedTo(random.between(0, TURN)),
      angularVelocity: randomSpin(random, 3),
    });
  });
}
