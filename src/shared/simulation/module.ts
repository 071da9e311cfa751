import { SkeinError } from "../errors.ts";
import type { Bodies } from "../physics/contract.ts";
import type { WorldOptions } from "../physics/descriptions.ts";
import type { Random } from "./random.ts";

/** The world as a module has it: queries answer at once, and stepping is not its job. */
export type SimulationWorld = Bodies<"local">;

/** `data` is whatever that player's page sent, so check it as you would anything from the network. */
export type GameInput<Data = unknown> =
  { type: "join" | "leave"; player: number } | { type: "input"; player: number; data: Data };

/** What a module has beside its world. */
export interface Game<State> {
  /** All that the module remembers: plain objects, arrays, typed arrays, maps, sets and primitives. */
  state: State;
  readonly random: Random;
  /** Those who are in the game, oldest first. */
  readonly players: readonly number[];
  /** Sends a JSON value to this peer's own page. */
  emit(message: unknown): void;
}

/** A game that gives the same result wherever it runs, from its seed and its inputs alone. */
export interface SimulationModule<State = unknown, Data = unknown> {
  readonly id: string;
  /** Raise it with any change in behaviour. Peers and replays must have the same. */
  readonly version: number;
  readonly world?: WorldOptions;
  /** Builds the world, and returns the first state. */
  setup(world: SimulationWorld, game: Omit<Game<never>, "state">): State;
  /** Runs before each of the 60 steps a second. */
  step(world: SimulationWorld, inputs: readonly GameInput<Data>[], game: Game<State>): void;
}

export const MAX_NAME_LENGTH = 64;

export const isName = (value: unknown) => typeof value === "string" && value.length <= MAX_NAME_LENGTH;

/** Checks a module, and lets TypeScript infer its state. */
export function defineSimulation<State, Data = unknown>(
  module: SimulationModule<State, Data>,
): SimulationModule<State, Data> {
  const { id, version, setup, step } = module ?? {};
  const faults = [
    !(typeof id === "string" && id.length >= 1 && id.length <= MAX_NAME_LENGTH) &&
      `an id of 1 to ${MAX_NAME_LENGTH} characters`,
    !(Number.isSafeInteger(version) && version >= 0) && "a version that is a whole number",
    typeof setup !== "function" && "a setup function",
    typeof step !== "function" && "a step function",
  ].filter(Boolean);
  if (faults.length === 0) return module;
  throw new SkeinError(
    "bad-argument",
    `The simulation module lacks ${faults.join(" and ")}.`,
    "Write it as defineSimulation({ id, version, setup, step }).",
  );
}
