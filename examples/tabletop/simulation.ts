// The game. It runs alike in every tab, in a replay and in Node, so it reads no clock and no Math.random.

import { type Body, defineSimulation, type Game, type SimulationWorld } from "skein3d/simulation";
import { addHand, type Hand, hold, moveHand, throwHeld } from "./rules/hands.ts";
import { type Move, readMove } from "./rules/moves.ts";
import { layOut } from "./rules/opening.ts";
import { addTable, around, TABLE } from "./rules/table.ts";
import { addThing, type KindName, randomSpin } from "./rules/things.ts";

const MOST_THINGS = 180;
const TOSSED: KindName[] = ["die", "die", "ball", "chip", "domino", "gem"];
const STEPS_BETWEEN_RESETS = 30;
const STEPS_BETWEEN_RESCUES = 6;

export interface TableState {
  /** Oldest first. */
  things: Body[];
  /** By player. */
  hands: Map<number, Hand>;
  nextResetStep: number;
}

export default defineSimulation<TableState>({
  id: "tabletop",
  version: 1,
  // The things are far larger than life, and would seem to float under the Earth's gravity.
  world: { gravity: [0, -24, 0], maxBodies: 1024 },

  setup(world, { random }) {
    addTable(world);
    return { things: layOut(world, random), hands: new Map(), nextResetStep: 0 };
  },

  step(world, inputs, game) {
    const { hands } = game.state;
    for (const input of inputs) {
      const hand = hands.get(input.player);
      if (hand === undefined) {
        if (input.type === "join") hands.set(input.player, addHand(world, [...hands.values()]));
      } else if (input.type === "leave") {
        world.remove(hand.body);
        hands.delete(input.player);
      } else if (input.type === "input") {
        const move = readMove(input.data);
        if (move !== undefined) makeMove(world, game, hand, move);
      }
    }
    for (const hand of hands.values()) moveHand(world, hand);
    if (world.steps % STEPS_BETWEEN_RESCUES === 0) rescueFallen(world, game);
  },
});

function makeMove(world: SimulationWorld, game: Game<TableState>, hand: Hand, move: Move): void {
  const { state, random } = game;
  if (move.type === "reach") Object.assign(hand, { goal: move.to, bearing: move.bearing });
  else if (move.type === "throw") throwHeld(world, hand, move.velocity, random);
  else if (move.type === "toss") toss(world, game, hand);
  else if (move.type === "reset") reset(world, game);
  else if (move.type === "grab" && state.things.includes(move.body) && !isHeld(state, move.body))
    hold(world, hand, move.body);
}

function isHeld({ hands }: TableState, thing: Body): boolean {
  return [...hands.values()].some(({ held }) => held === thing);
}

/** From the player's side of the table towards its middle. On a full table, the oldest thing makes way. */
function toss(world: SimulationWorld, { state, random }: Game<TableState>, hand: Hand): void {
  if (state.things.length >= MOST_THINGS) {
    const oldest = state.things.findIndex((thing) => !isHeld(state, thing));
    for (const thing of state.things.splice(oldest, 1)) world.remove(thing);
  }
  const bearing = hand.bearing + random.between(-0.4, 0.4);
  state.things.push(
    addThing(world, TOSSED[random.below(TOSSED.length)]!, random.below(60), {
      position: around(bearing, TABLE.radius, 2.5),
      velocity: around(bearing, -random.between(5, 7), 6),
      angularVelocity: randomSpin(random, 12),
    }),
  );
  hand.throws++;
}

function reset(world: SimulationWorld, { state, random }: Game<TableState>): void {
  if (world.steps < state.nextResetStep) return;
  state.nextResetStep = world.steps + STEPS_BETWEEN_RESETS;
  for (const hand of state.hands.values()) hold(world, hand, null);
  for (const thing of state.things) world.remove(thing);
  state.things = layOut(world, random);
}

function rescueFallen(world: SimulationWorld, { state, random }: Game<TableState>): void {
  for (const thing of state.things) {
    if (world.pose(thing)!.position.y > TABLE.floor) continue;
    world.teleport(thing, [random.between(0, 2), random.between(5, 7), random.between(0, 2)]);
    world.setVelocity(thing, [0, 0, 0]);
  }
}
