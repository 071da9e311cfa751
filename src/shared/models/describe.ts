import type { ModelReport } from "./viewer-contract.ts";

const UNIT_NAMES: Record<number, string> = {
  0.001: "millimetres",
  0.01: "centimetres",
  0.0254: "inches",
  0.3048: "feet",
  1: "metres",
};

/** Labels and values, for the terminal and the viewer alike. */
export function describeModel({
  triangles,
  size,
  bounds,
  unit,
  materials,
  bones,
}: ModelReport): [string, string][] {
  const noise = 1e-6 * Math.max(...size);
  const short = (value: number) => (Math.abs(value) < noise ? 0 : Number(value.toPrecision(4)));
  const point = (at: number[]) => `[${at.map(short).join(", ")}]`;
  const metres = Number(unit.metres.toPrecision(6));
  return [
    ["Triangles", triangles.toLocaleString("en")],
    ["Size", `${size.map(short).join(" x ")} m`],
    ["Bounds", `${point(bounds.min)} to ${point(bounds.max)}`],
    ["File's unit", `${UNIT_NAMES[metres] ?? `${metres} m`}, ${unit.up} up`],
    ["Materials", `${materials.length}`],
    ["Bones", `${bones}`],
  ];
}
