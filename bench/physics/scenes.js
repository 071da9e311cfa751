// The same bodies for every contestant: unit boxes over a floor.

const sideOf = (count) => Math.ceil(Math.sqrt(count / 8));

export const SCENES = {
  /** Eight deep and askew, between four walls, and never asleep. */
  pile: (count) => ({
    ...lattice(count, sideOf(count), 1.15, 0.15),
    walls: 1.15 * sideOf(count) + 1,
    gravity: -9.81,
    canSleep: false,
  }),
  /** Drifting and spinning, never near each other. */
  apart: (count) => ({
    ...lattice(count, sideOf(count), 3, 0),
    gravity: 0,
    canSleep: false,
    velocity: [0, 0.5, 0],
    spin: [1, 0.5, 0],
  }),
  /** One layer, at rest. */
  asleep: (count) => ({
    ...lattice(count, Math.ceil(Math.sqrt(count)), 1.5, 0),
    gravity: -9.81,
    canSleep: true,
  }),
};

function lattice(count, side, gap, skew) {
  const positions = new Float32Array(3 * count);
  for (let body = 0; body < count; body++) {
    const layer = Math.floor(body / side ** 2);
    const across = (cell, salt) =>
      gap * (cell - (side - 1) / 2) + skew * ((layer % 2) * 2 - 1 + 0.4 * Math.sin(salt * body));
    positions.set(
      [across(body % side, 1.7), gap * (layer + 0.5), across(Math.floor(body / side) % side, 2.3)],
      3 * body,
    );
  }
  return { count, positions, reach: gap * side };
}

/** Sizes and positions. */
function sceneryOf({ walls }) {
  const floor = [
    [400, 1, 400],
    [0, -0.5, 0],
  ];
  if (walls === undefined) return [floor];
  const out = walls / 2 + 0.5;
  return [
    floor,
    ...[-out, out].flatMap((at) => [
      [
        [1, 30, walls],
        [at, 15, 0],
      ],
      [
        [walls, 30, 1],
        [0, 15, at],
      ],
    ]),
  ];
}

export const BOX = { type: "box", size: [1, 1, 1] };

export function addToSkein(world, scene) {
  const { positions, canSleep, velocity, spin } = scene;
  world.setGravity([0, scene.gravity, 0]);
  for (const [size, position] of sceneryOf(scene))
    world.add({ type: "static", shape: { type: "box", size }, position });
  return world.addMany({ shape: BOX, canSleep, velocity, angularVelocity: spin, look: {} }, { positions });
}

export function buildBare(R, scene) {
  const { positions, canSleep, velocity = [0, 0, 0], spin: [x, y, z] = [0, 0, 0] } = scene;
  const world = new R.World({ x: 0, y: scene.gravity, z: 0 });
  for (const [size, position] of sceneryOf(scene)) {
    const body = world.createRigidBody(R.RigidBodyDesc.fixed().setTranslation(...position));
    world.createCollider(R.ColliderDesc.cuboid(...size.map((side) => side / 2)), body);
  }
  const bodies = Array.from({ length: scene.count }, (_, at) => {
    const description = R.RigidBodyDesc.dynamic().setTranslation(...positions.subarray(3 * at, 3 * at + 3));
    const body = world.createRigidBody(
      description
        .setCanSleep(canSleep)
        .setLinvel(...velocity)
        .setAngvel({ x, y, z }),
    );
    world.createCollider(R.ColliderDesc.cuboid(0.5, 0.5, 0.5), body);
    return body;
  });
  return { world, bodies };
}
