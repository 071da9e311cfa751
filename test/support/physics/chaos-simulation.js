// A game that makes every kind of call at random, and folds every answer into its state.

import { defineSimulation } from "../../../src/shared/simulation/index.ts";
import { floor } from "./scenes.js";

const MOST_BODIES = 24;
const MOVING = ["dynamic", "kinematic", "sensor"];

export const chaos = defineSimulation({
  id: "chaos",
  version: 1,
  setup(world) {
    world.add(floor());
    return { bodies: [], joints: [], answers: [] };
  },
  step(world, _, { state, random }) {
    state.answers = [world.received().collisions, world.contactForces(), world.awake];
    // Quiet spells let bodies fall asleep.
    if (world.steps % 300 < 150) for (let left = random.below(4); left > 0; left--) act(world, state, random);
  },
});

function act(world, state, random) {
  const pick = (list) => list[random.below(list.length)];
  const flip = () => random.below(2) === 1;
  // On a grid, so that queries meet ties.
  const place = () => [random.below(5) - 2, 0.5 + random.below(3), random.below(5) - 2];
  const vector = () => [random.between(-3, 3), random.between(-3, 3), random.between(-3, 3)];
  const cube = { type: "box", size: [1, 1, 1] };
  const shape = () =>
    pick([
      cube,
      { type: "sphere", radius: 0.5 },
      { type: "cylinder", radius: 0.5, height: 1 },
      { type: "compound", parts: [{ shape: cube }, { shape: cube, position: [1, 0, 0], sensor: flip() }] },
    ]);
  const on = (list, types, action) => () => {
    const fitting = list.filter(({ type, handle }) => world.has(handle) && (types?.includes(type) ?? true));
    if (fitting.length > 0) action(pick(fitting).handle);
  };
  const onBody = (types, action) => on(state.bodies, types, action);
  const add = () => {
    if (state.bodies.length === MOST_BODIES)
      world.remove(state.bodies.splice(random.below(MOST_BODIES), 1)[0].handle);
    const type = pick(["dynamic", "dynamic", "static", "character", ...MOVING]);
    const position = place();
    const handle =
      type === "character"
        ? world.addCharacter({ position })
        : world.add({ type, position, shape: shape(), events: flip(), ccd: flip(), forceThreshold: 5 });
    state.bodies.push({ type, handle });
  };
  const join = onBody(["dynamic"], (a) =>
    onBody(null, (b) => {
      const joint = pick([{ type: "ball" }, { type: "hinge", axis: [0, 0, 1] }, { type: "rope", length: 3 }]);
      if (a !== b) state.joints.push({ type: joint.type, handle: world.addJoint({ ...joint, a, b }) });
    })(),
  );
  const ray = () => ({
    origin: place(),
    direction: pick([[1, 0, 0], [0, -1, 0], vector()]),
    sensors: flip(),
  });
  pick([
    add,
    add,
    add,
    join,
    on(state.joints, null, (joint) => world.removeJoint(joint)),
    on(state.joints, ["hinge"], (joint) => world.setMotor(joint, { velocity: random.next() })),
    onBody(null, (body) => world.teleport(body, place())),
    onBody(null, (body) => world.setEnabled(body, flip())),
    onBody(null, (body) => world.tune(body, { mass: 1 + random.below(9), lockRotation: pick(["", "xz"]) })),
    onBody(null, (body) => state.answers.push(world.pose(body))),
    onBody(["kinematic", "sensor"], (body) => world.moveTo(body, place())),
    onBody(MOVING, (body) => world.setVelocity(body, flip() ? vector() : [0, 0, 0])),
    onBody(["dynamic"], (body) => world.applyForce(body, vector(), place())),
    onBody(["dynamic"], (body) => world.setForce(body, flip() ? vector() : [0, 0, 0])),
    onBody(["character"], (body) => world.move(body, vector())),
    onBody(["character"], (body) => world.jump(body, 3)),
    () => random.below(9) === 0 && world.setGravity([0, -random.between(5, 15), 0]),
    () => state.answers.push(world.raycast(ray())),
    () => state.answers.push(world.cast({ ...ray(), shape: cube })),
    () => state.answers.push(world.overlap({ position: place(), shape: cube })),
  ])();
}
