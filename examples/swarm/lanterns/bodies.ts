// A worker that moves the lanterns as their plans say, and the turtles that hunt them.

import { serveChannel } from "skein3d/channel/worker";
import { type Bodies, GAITS, type Gait, LANTERN, LANTERN_COUNT, TURTLE } from "./terms.ts";

const STEP = 0.1;
const TURN = 2 * Math.PI;
const HOME_METRES = 20;
const FRIGHT_METRES = 4;
const PATCH_METRES = 7;
const REGROWTH_MS = 25_000;

const motion = (x = 0, y = 0, z = 0) => ({ x, y, z, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0 });
const spread = (index: number, by: number) => (index * by) % 1;

const turtles = [1, -1].map((way) => ({ ...motion(), way }));
const lanterns = Array.from({ length: LANTERN_COUNT }, (_, id) => {
  const [bearing, radius] = [TURN * spread(id, 0.618), HOME_METRES * Math.sqrt(id / LANTERN_COUNT)];
  return {
    ...motion(radius * Math.sin(bearing), 3 + 11 * spread(id, 0.414), radius * Math.cos(bearing)),
    id,
    heading: TURN * spread(id, 0.732),
    gait: GAITS.drift as Gait,
    glow: 1,
  };
});
type Lantern = (typeof lanterns)[number];
type Turtle = (typeof turtles)[number];

const startled = new Set<number>();
const eatenAt = new Map<string, number>();

function patrol(turtle: Turtle, seconds: number): void {
  const { way } = turtle;
  const [bearing, radius] = [0.17 * way * seconds + way, 13 + 5 * Math.sin(0.11 * seconds + way)];
  const [x, y, z] = [
    radius * Math.sin(bearing),
    8 + 5 * way * Math.sin(0.13 * seconds),
    radius * Math.cos(bearing),
  ];
  const [vx, vy, vz] = [(x - turtle.x) / STEP, (y - turtle.y) / STEP, (z - turtle.z) / STEP];
  Object.assign(turtle, { x, y, z, vx, vy, vz });
}

function move(lantern: Lantern, seconds: number): void {
  const { id, x, y, z, gait } = lantern;
  const turtle = turtles.find((each) => Math.hypot(x - each.x, y - each.y, z - each.z) < FRIGHT_METRES);
  if (turtle) {
    lantern.heading = Math.atan2(x - turtle.x, z - turtle.z);
    if (gait !== GAITS.dart) startled.add(id);
  } else if (Math.hypot(x, z) > HOME_METRES) lantern.heading = Math.atan2(-x, -z);
  else lantern.heading += 0.05 * Math.sin(0.3 * seconds + id);

  const ease = gait === GAITS.dart ? 0.4 : 0.12;
  const climb = Math.max(-2, Math.min(2, 0.6 * ((gait.height ?? y) - y)));
  lantern.vx += ease * (gait.speed * Math.sin(lantern.heading) - lantern.vx);
  lantern.vy += ease * (climb - lantern.vy);
  lantern.vz += ease * (gait.speed * Math.cos(lantern.heading) - lantern.vz);
  lantern.x += STEP * lantern.vx;
  lantern.y += STEP * lantern.vy;
  lantern.z += STEP * lantern.vz;
  lantern.glow += 0.25 * (gait.glow - lantern.glow);
}

serveChannel(({ writer, every, now }): Bodies => {
  const lanternSlots = lanterns.map(({ id }) => writer.spawn(id, LANTERN));
  const turtleSlots = turtles.map((_, index) => writer.spawn(LANTERN_COUNT + index, TURTLE));
  let seconds = 0;
  for (const turtle of turtles) patrol(turtle, seconds);

  function step(): void {
    seconds += STEP;
    for (const [index, turtle] of turtles.entries()) {
      patrol(turtle, seconds);
      writer.edit(turtleSlots[index]!).setMotion(turtle);
    }
    for (const lantern of lanterns) {
      move(lantern, seconds);
      const row = writer.edit(lanternSlots[lantern.id]!);
      row.setMotion(lantern);
      row.setData({ x: lantern.id, y: lantern.glow, z: 0 });
    }
  }
  step();
  every(STEP, step);

  return {
    swim(id, action) {
      lanterns[id]!.gait = GAITS[action];
      // So that one flash stands apart from the next.
      if (action === "flash") lanterns[id]!.glow = 0.5;
    },
    eat(id) {
      const { x, z } = lanterns[id]!;
      const patch = `${Math.floor(x / PATCH_METRES)} ${Math.floor(z / PATCH_METRES)}`;
      const isGrown = now() - (eatenAt.get(patch) ?? -Infinity) > REGROWTH_MS;
      if (isGrown) eatenAt.set(patch, now());
      return isGrown;
    },
    takeStartled() {
      const ids = [...startled];
      startled.clear();
      return ids;
    },
  };
});
