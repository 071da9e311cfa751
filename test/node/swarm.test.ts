import { expect, test } from "vitest";
import { Swarm } from "../../src/server/swarm/swarm.ts";
import { EntityState } from "../../src/shared/wire/encode.ts";

const TICK = 0.05;
const AXES = ["x", "y", "z"];

function run(swarm, ticks) {
  for (let tick = 0; tick < ticks; tick++) swarm.step(TICK);
  return swarm;
}

function read(swarm, index) {
  const entity = new EntityState();
  swarm.read(index, entity);
  return entity;
}

const snapshot = (swarm) => Array.from({ length: swarm.count }, (_, index) => read(swarm, index));
const ofClass = (entities, number) => entities.filter((entity) => entity.class === number);
const length = ({ x, y, z }) => Math.hypot(x, y, z);
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

test("a seed fixes the whole run", () => {
  const after = (seed) => snapshot(run(new Swarm(400, seed), 100));
  expect(after(7)).toEqual(after(7));
  expect(after(7)[0].position).not.toEqual(after(8)[0].position);
});

test("every class is present, even in a small swarm", () => {
  const counts = (size) =>
    [0, 1, 2, 3, 4, 5].map((number) => ofClass(snapshot(new Swarm(size, 1)), number).length);
  expect(counts(1800)).toEqual([1620, 6, 60, 90, 18, 6]);
  expect(counts(50)).toEqual([45, 1, 1, 1, 1, 1]);
});

test("ids are distinct and lie in their class's range", () => {
  const isNpcId = (id) => id < 100_000 || id >= 5_000_000;
  const million = { 1: 2, 3: 1, 4: 3, 5: 4 };
  const entities = snapshot(new Swarm(120_000, 1));
  const strays = entities.filter(({ id, class: number }) =>
    number in million ? Math.floor(id / 1e6) !== million[number] : !isNpcId(id),
  );
  expect(strays).toEqual([]);
  expect(new Set(entities.map(({ id }) => id)).size).toBe(120_000);
  expect(entities[100_000].id).toBe(5_000_000);
});

test("velocity and acceleration agree with the motion, at every tick", () => {
  const swarm = new Swarm(300, 3);
  let before = snapshot(swarm);
  let worst = 0;
  for (let tick = 0; tick < 600; tick++) {
    const after = snapshot(run(swarm, 1));
    for (const [index, { position, velocity, acceleration }] of after.entries()) {
      for (const axis of AXES) {
        const moved = position[axis] - before[index].position[axis];
        const spedUp = velocity[axis] - before[index].velocity[axis];
        worst = Math.max(
          worst,
          Math.abs(moved - velocity[axis] * TICK),
          Math.abs(spedUp - acceleration[axis] * TICK),
        );
      }
      // The wire clamps beyond 10 m/s, so a jump would not be reported truly.
      if (length(velocity) > 5) expect.fail(`Entity ${index} jumped at tick ${tick}.`);
    }
    before = after;
  }
  expect(worst).toBeLessThan(1e-9);
});

test("1,800 entities drift through a sea about 60 m wide and 15 m deep", () => {
  const swarm = new Swarm(1800, 1);
  for (let sample = 0; sample < 3; sample++) {
    const entities = snapshot(run(swarm, 600));
    const reach = Math.max(
      ...entities.map(({ position }) => Math.max(Math.abs(position.x), Math.abs(position.z))),
    );
    expect(reach).toBeGreaterThan(25);
    expect(reach).toBeLessThan(40);
    expect(entities.filter(({ position }) => position.y < 0 || position.y > 16.5)).toEqual([]);
    expect(mean(ofClass(entities, 0).map(({ velocity }) => length(velocity)))).toBeCloseTo(1.5, 0);
  }
});

test("jellyfish keep apart, swim as their neighbours do, and give players room", () => {
  const swarm = run(new Swarm(900, 1), 400);
  const jellyfish = ofClass(snapshot(swarm), 0);
  const pairs = jellyfish.map((one) => {
    const gaps = jellyfish.map((other) =>
      other === one ? Infinity : distance(one.position, other.position),
    );
    const gap = Math.min(...gaps);
    return { gap, slip: distance(one.velocity, jellyfish[gaps.indexOf(gap)].velocity) };
  });
  expect(pairs.filter(({ gap }) => gap < 0.4).length).toBeLessThan(0.03 * pairs.length);
  expect(mean(pairs.map(({ slip }) => slip))).toBeLessThan(0.5);

  const flights = [];
  for (let sample = 0; sample < 100; sample++) {
    const entities = snapshot(run(swarm, 10));
    for (const { position: player } of ofClass(entities, 1)) {
      for (const { position, acceleration } of ofClass(entities, 0)) {
        const gap = distance(position, player);
        if (gap < 2.5)
          flights.push(
            mean(AXES.map((axis) => (3 * acceleration[axis] * (position[axis] - player[axis])) / gap)),
          );
      }
    }
  }
  expect(mean(flights)).toBeGreaterThan(0.5);
});

test("changing the count leaves the others as they were", () => {
  const swarm = run(new Swarm(450, 1), 30);
  const before = snapshot(swarm);
  swarm.setCount(2000);
  expect(snapshot(swarm).slice(0, 450)).toEqual(before);

  const grown = snapshot(run(swarm, 2));
  swarm.setCount(100);
  expect(snapshot(swarm)).toEqual(grown.slice(0, 100));
  expect(snapshot(run(swarm, 20)).every(({ position }) => Number.isFinite(length(position)))).toBe(true);

  swarm.setCount(0);
  expect(snapshot(run(swarm, 2))).toEqual([]);
});
