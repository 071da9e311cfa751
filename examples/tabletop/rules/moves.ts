import type { Body } from "skein3d/simulation";
import { TABLE, TURN } from "./table.ts";

export type Point = [x: number, y: number, z: number];

/** All that a player can do. */
export type Move =
  | { type: "reach"; to: Point; bearing: number }
  | { type: "grab"; body: Body }
  | { type: "throw"; velocity: Point }
  | { type: "toss" | "reset" };

const REACH = TABLE.radius + 2;
const [LOWEST, HIGHEST] = [0.5, 6];
const FASTEST_THROW = 20;

/** Any page can send any JSON. This gives a move that is safe to make, or nothing. */
export function readMove(data: unknown): Move | undefined {
  const { type, to, bearing, body, velocity } = (data ?? {}) as Record<string, unknown>;
  if (type === "toss" || type === "reset") return { type };
  if (type === "grab" && isNumber(body)) return { type, body: body as Body };
  if (type === "throw" && isPoint(velocity)) return { type, velocity: shortened(velocity, FASTEST_THROW) };
  if (type === "reach" && isPoint(to) && isNumber(bearing)) {
    const [x, , z] = shortened([to[0], 0, to[2]], REACH);
    return { type, to: [x, Math.min(HIGHEST, Math.max(LOWEST, to[1])), z], bearing: bearing % TURN };
  }
}

export function shortened([x, y, z]: Point, longest: number): Point {
  const share = Math.min(1, longest / Math.sqrt(x * x + y * y + z * z));
  return [share * x, share * y, share * z];
}

/** JSON can spell infinity, as 1e999. */
function isNumber(value: unknown): value is number {
  return Number.isFinite(value);
}

function isPoint(value: unknown): value is Point {
  return Array.isArray(value) && value.length === 3 && value.every(isNumber);
}
