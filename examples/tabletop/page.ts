import type { Simulation } from "skein3d/lockstep";
import type { Move } from "./rules/moves.ts";
import type { TableState } from "./simulation.ts";

export type Table = Simulation<TableState, Move>;

export const byId = <Type extends HTMLElement = HTMLButtonElement>(id: string) =>
  document.getElementById(id) as Type;

/** Leaves equal text alone, so that a screen reader does not say it again. */
export function show(id: string, value: string | number): void {
  if (byId(id).textContent !== `${value}`) byId(id).textContent = `${value}`;
}
