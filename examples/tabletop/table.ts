import type { Simulation } from "skein3d/lockstep";
import type { Move } from "./rules/moves.ts";
import type { TableState } from "./simulation.ts";

export type Table = Simulation<TableState, Move>;
