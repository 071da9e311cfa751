// A second engine, to show that nothing above the engine knows Rapier: everything is a ball, and what
// is static is a level floor. It has no joints, characters or queries.

const STATE = 13;

class ToySolver {
  bodies = new Map();

  constructor(gravity, seconds) {
    this.gravity = { ...gravity };
    this.seconds = seconds;
  }

  addBody(index, { type, colliders, events, mass = 1 }, states, at) {
    const { shape } = colliders[0];
    if (shape.type !== "box" && shape.type !== "sphere") throw new Error(`it has no ${shape.type}`);
    const reach = shape.radius ?? shape.size.y / 2;
    this.bodies.set(index, {
      type,
      events,
      mass,
      reach,
      state: [...states.subarray(at, at + STATE)],
      on: -1,
      rests: false,
    });
  }

  removeBody(index) {
    this.bodies.delete(index);
    for (const body of this.bodies.values())
      if (body.on === index) Object.assign(body, { on: -1, rests: false });
  }

  read(index, states, at) {
    states.set(this.bodies.get(index).state, at);
  }

  forEachAwake(visit) {
    for (const [index, body] of this.bodies) if (body.type === "dynamic" && !body.rests) visit(index);
  }

  step(listener) {
    const floors = [...this.bodies].filter(([, { type }]) => type === "static");
    this.forEachAwake((index) => {
      const body = this.bodies.get(index);
      const { state } = body;
      for (const [axis, pull] of Object.values(this.gravity).entries()) {
        state[7 + axis] += pull * this.seconds;
        state[axis] += state[7 + axis] * this.seconds;
      }
      const topOf = (floor) => floor.state[1] + floor.reach + body.reach;
      const [on = -1, floor] = floors.find(([, each]) => state[1] <= topOf(each)) ?? [];
      if (floor) state.fill(0, 7, 10)[1] = topOf(floor);
      if (body.events && on !== body.on) listener.touch(index, Math.max(on, body.on), false, on !== -1);
      body.rests = on !== -1 && on === body.on;
      body.on = on;
    });
  }

  teleport(index, { x, y, z }, rotation) {
    const { state } = this.wake(index);
    state.splice(0, 3, x, y, z);
    if (rotation) state.splice(3, 4, rotation.x, rotation.y, rotation.z, rotation.w);
  }

  setVelocity(index, { x, y, z }) {
    this.wake(index).state.splice(7, 3, x, y, z);
  }

  applyImpulse(index, impulse) {
    const { state, mass } = this.wake(index);
    for (const [axis, amount] of Object.values(impulse).entries()) state[7 + axis] += amount / mass;
  }

  debugLines() {
    const points = [...this.bodies.values()].flatMap(({ state: [x, y, z], reach }) => [
      x,
      y - reach,
      z,
      x,
      y + reach,
      z,
    ]);
    return {
      positions: Float32Array.from(points),
      colors: new Float32Array((4 * points.length) / 3).fill(1),
    };
  }

  snapshot() {
    return new TextEncoder().encode(JSON.stringify([this.gravity, this.seconds, [...this.bodies]]));
  }

  dispose() {
    this.bodies.clear();
  }

  wake(index) {
    return Object.assign(this.bodies.get(index), { rests: false });
  }
}

export const toyEngine = {
  name: "Toy 1",
  createSolver: (gravity, seconds) => new ToySolver(gravity, seconds),
  restoreSolver(snapshot) {
    const [gravity, seconds, bodies] = JSON.parse(new TextDecoder().decode(snapshot));
    return Object.assign(new ToySolver(gravity, seconds), { bodies: new Map(bodies) });
  },
};
