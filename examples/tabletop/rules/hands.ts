import { type Body, math, type Random, type SimulationWorld } from "skein3d/simulation";
import { type Point, shortened } from "./moves.ts";
import { around, Layer, TABLE, TURN, turnedTo } from "./table.ts";
import { BodyClass, randomSpin } from "./things.ts";

const SEATS = [
  { name: "Coral", color: 0xff6f5e, turn: 0.06 },
  { name: "Sky", color: 0x56b8ff, turn: 0.45 },
  { name: "Lemon", color: 0xffdc4a, turn: 0.75 },
  { name: "Lilac", color: 0xc58bff, turn: 0.25 },
  { name: "Mint", color: 0x6df0b8, turn: 0.62 },
  { name: "Rose", color: 0xff8fc8, turn: 0.88 },
  { name: "Amber", color: 0xffa23e, turn: 0.35 },
  { name: "Pearl", color: 0xeeeef5, turn: 0.15 },
];
/** The share of the way to its goal that a hand goes in a step. It hides the gaps between inputs. */
const EASING = 0.3;
/** How fast a held thing closes on the hand, for each metre between them. */
const PULL = 18;
const FASTEST_CARRY = 24;
const SPIN_KEPT = 0.85;

export interface Hand {
  body: Body;
  seat: number;
  at: Point;
  goal: Point;
  bearing: number;
  held: Body | null;
  throws: number;
}

export const seatOf = ({ seat }: Pick<Hand, "seat">) => SEATS[seat % SEATS.length]!;

export function addHand(world: SimulationWorld, others: Hand[]): Hand {
  let seat = 0;
  while (others.some((other) => other.seat === seat)) seat++;
  const { color, turn } = seatOf({ seat });
  const bearing = turn * TURN;
  const at = around(bearing, TABLE.radius - 0.8, 1);
  const body = world.add({
    type: "kinematic",
    shape: { type: "sphere", radius: 0.3 },
    position: at,
    rotation: turnedTo(bearing),
    layer: Layer.hands,
    collidesWith: 0,
    look: { class: BodyClass.openHand, color },
  });
  return { body, seat, at, goal: [...at], bearing, held: null, throws: 0 };
}

export function hold(world: SimulationWorld, hand: Hand, thing: Body | null): void {
  hand.held = thing;
  world.setLook(hand.body, { class: thing === null ? BodyClass.openHand : BodyClass.fist });
}

/** The faster the throw, the higher its arc and the more it spins. */
export function throwHeld(world: SimulationWorld, hand: Hand, [x, y, z]: Point, random: Random): void {
  if (hand.held === null) return;
  const speed = math.hypot(x, z);
  world.setVelocity(hand.held, [x, y + 0.2 * speed, z]);
  world.setAngularVelocity(hand.held, randomSpin(random, 1 + speed));
  hand.throws++;
  hold(world, hand, null);
}

/** What it holds is steered by velocity, so it still pushes and is stopped by other things. */
export function moveHand(world: SimulationWorld, hand: Hand): void {
  hand.at = hand.at.map((value, axis) => value + EASING * (hand.goal[axis]! - value)) as Point;
  world.moveTo(hand.body, hand.at, turnedTo(hand.bearing));
  if (hand.held === null) return;
  const [x, y, z] = hand.at;
  const { position, angularVelocity: spin } = world.pose(hand.held)!;
  const pull: Point = [PULL * (x - position.x), PULL * (y - position.y), PULL * (z - position.z)];
  world.setVelocity(hand.held, shortened(pull, FASTEST_CARRY));
  world.setAngularVelocity(hand.held, [SPIN_KEPT * spin.x, SPIN_KEPT * spin.y, SPIN_KEPT * spin.z]);
}
