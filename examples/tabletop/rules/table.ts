import { math, type SimulationWorld } from "skein3d/simulation";

export const TURN = 2 * Math.PI;
/** The felt is at y = 0. */
export const TABLE = { radius: 6, rimWidth: 0.6, rimHeight: 0.32, thickness: 0.6, floor: -5 };
export const Layer = { things: 0, table: 1, hands: 2 };

const SIDES = 32;

/** The point that lies `radius` from the middle. A bearing of 0 is towards +Z. */
export function around(bearing: number, radius: number, y: number): [number, number, number] {
  return [radius * math.sin(bearing), y, radius * math.cos(bearing)];
}

export function turnedTo(bearing: number): number[] {
  return [0, math.sin(bearing / 2), 0, math.cos(bearing / 2)];
}

export function addTable(world: SimulationWorld): void {
  const { radius, rimWidth, rimHeight, thickness } = TABLE;
  const outer = radius + rimWidth;
  const bearings = Array.from({ length: SIDES }, (_, side) => (side * TURN) / SIDES);
  const top = {
    shape: { type: "cylinder", radius: outer, height: thickness } as const,
    position: [0, -thickness / 2, 0],
  };
  const rim = bearings.map((bearing) => ({
    shape: { type: "box", size: [(outer * TURN) / SIDES, 2 * rimHeight, rimWidth] } as const,
    position: around(bearing, radius + rimWidth / 2, 0),
    rotation: turnedTo(bearing),
    restitution: 0.5,
  }));
  world.add({
    type: "static",
    shape: { type: "compound", parts: [top, ...rim] },
    friction: 0.7,
    layer: Layer.table,
  });
}
