import fc from "fast-check";
import { expect, test } from "vitest";
import { SkeinError } from "../../src/shared/errors.ts";
import { Handles, indexOf } from "../../src/shared/physics/handles.ts";
import { math } from "../../src/shared/simulation/index.ts";
import { SeededRandom } from "../../src/shared/simulation/random.ts";
import {
  loadRapier,
  localPhysics,
  remotePhysics,
  servePhysics,
} from "../../src/workers/physics/local/index.ts";
import { floor } from "../support/physics/scenes.js";

const engine = await loadRapier();
const SETTINGS = { seed: Number(process.env.SKEIN_SEED ?? 4), numRuns: Number(process.env.SKEIN_RUNS ?? 40) };

const usual = fc.double({ min: -3, max: 3, noNaN: true });
const number = fc.oneof(
  { weight: 12, arbitrary: usual },
  fc.constantFrom(0, 1e-4, 1e-30, 1e5, -1e5, 1e9, 1e12, Number.NaN),
);
const size = number.map(Math.abs);
const vector = fc.tuple(number, number, number);
const rotation = fc.tuple(usual, usual, usual, usual);
const points = fc.array(vector, { minLength: 4, maxLength: 9 }).map((list) => list.flat());
const typed = (types, fields) => fc.record({ type: fc.constantFrom(...types), ...fields });
const primitive = fc.oneof(
  typed(["box"], { size: fc.tuple(size, size, size) }),
  typed(["sphere"], { radius: size }),
  typed(["capsule", "cylinder"], { radius: size, height: size }),
);
const simple = fc.oneof(
  { weight: 4, arbitrary: primitive },
  typed(["hull"], { points }),
  typed(["mesh"], { points, indices: fc.array(fc.nat(3), { minLength: 6, maxLength: 6 }) }),
  typed(["heightfield"], {
    heights: fc.array(number, { minLength: 4, maxLength: 4 }),
    columns: fc.constant(2),
    width: size,
    depth: size,
  }),
);
const parts = fc.array(fc.record({ shape: simple, position: vector, sensor: fc.boolean() }), {
  minLength: 1,
  maxLength: 3,
});
const some = (required, optional) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });
const tuning = {
  mass: size,
  friction: size,
  gravityScale: number,
  ccd: fc.boolean(),
  lockRotation: fc.constantFrom("", "xyz"),
};
const body = some(
  { shape: fc.oneof(simple, typed(["compound"], { parts })), position: vector },
  { type: fc.constantFrom("static", "kinematic", "sensor"), rotation, events: fc.boolean() },
);
const motor = some({}, { velocity: number, target: number, maxForce: size });
const joint = fc.oneof(
  typed(["fixed", "ball"], { anchorA: vector }),
  typed(["hinge", "slider"], { axis: vector, motor }),
  typed(["rope", "spring"], { length: size }),
);
const call = (name, ...parameters) => fc.tuple(fc.constant(name), ...parameters);
/** Stands for one of the handles so far, live or stale. */
const handle = fc.nat().map((choice) => ({ choice }));
const calls = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: call("add", body) },
    { weight: 4, arbitrary: call("step", fc.nat(12)) },
    { weight: 2, arbitrary: call("addJoint", joint, handle, handle) },
    call("addCharacter", some({ position: vector }, { radius: size, stepHeight: size })),
    ...["remove", "removeJoint"].map((name) => call(name, handle)),
    ...[
      "teleport",
      "moveTo",
      "setVelocity",
      "setAngularVelocity",
      "applyImpulse",
      "applyTorque",
      "setForce",
      "move",
    ].map((name) => call(name, handle, vector)),
    call("tune", handle, some({}, tuning)),
    call("setEnabled", handle, fc.boolean()),
    call("setMotor", handle, motor),
    call("cast", some({ origin: vector, direction: vector, shape: primitive }, {})),
    call("overlap", some({ position: vector, shape: primitive }, {})),
  ),
  { minLength: 30, maxLength: 90 },
);

async function transcriptOf(world, script) {
  const handles = [world.add(floor())];
  const results = [];
  for (const [name, ...given] of script) {
    const parameters = given.map((each) =>
      each.choice === undefined ? each : handles[each.choice % handles.length],
    );
    const [first, a, b] = parameters;
    try {
      const result = name === "addJoint" ? world.addJoint({ ...first, a, b }) : world[name](...parameters);
      if (name.startsWith("add")) handles.push(result);
      results.push(result);
    } catch (error) {
      if (!(error instanceof SkeinError) || error.code === "physics-failed") throw error;
      results.push(error.message);
    }
  }
  const report = await world.until(
    script.reduce((steps, [name, count]) => steps + (name === "step" ? count : 0), 10),
  );
  const transcript = [await Promise.all(results), report, world.received().collisions];
  world.dispose();
  return transcript;
}

test("any calls, with wild numbers and stale handles, leave the engine alive, and give the same behind a port", async () => {
  const { port1, port2 } = new MessageChannel();
  servePhysics(port2, engine);
  const [local, remote] = [localPhysics(engine), remotePhysics(port1)];
  const property = fc.asyncProperty(calls, async (script) => {
    const expected = await transcriptOf(local.createWorld(), script);
    expect(await transcriptOf(remote.createWorld(), script)).toEqual(expected);
  });
  // A trap ruins the engine, so shrinking would only mislead.
  await fc.assert(property, { ...SETTINGS, endOnFailure: true }).finally(() => port1.close());
});

test("no handle is ever given twice, however often its slot is reused", () => {
  const handles = new Handles(1);
  const given = new Set();
  for (let count = 0; count < 5000; count++) {
    const body = handles.takeBody("dynamic", 1);
    given.add(body);
    handles.release(body);
  }
  expect([given.size, Math.min(...given) > 0, Math.max(...[...given].map(indexOf))]).toEqual([5000, true, 2]);
});

test("the deterministic maths is as good as the engine's own, to 14 digits", () => {
  const within = (min, max) => fc.double({ min, max, noNaN: true });
  const wide = fc.double();
  const cases = {
    ...{ sin: [within(-1e5, 1e5)], cos: [within(-1e5, 1e5)], tan: [within(-1.5, 1.5)] },
    ...{ asin: [within(-1, 1)], acos: [within(-1, 1)], atan: [wide], atan2: [wide, wide] },
    ...{ exp: [within(-800, 800)], log: [wide], hypot: [within(-1e9, 1e9), within(-1e9, 1e9)] },
    pow: [within(0.01, 9), fc.oneof(within(-4, 4), fc.integer({ min: -9, max: 9 }))],
  };
  expect(Object.keys(cases).sort()).toEqual(Object.keys(math).sort());
  for (const [name, arbitraries] of Object.entries(cases)) {
    const property = fc.property(...arbitraries, (...given) => {
      const [ours, theirs] = [math[name](...given), Math[name](...given)];
      if (Number.isFinite(theirs))
        expect(Math.abs(ours - theirs), name).toBeLessThanOrEqual(1e-14 * Math.max(1, Math.abs(theirs)));
      else expect(ours, name).toBe(theirs);
    });
    fc.assert(property, { seed: SETTINGS.seed, numRuns: 500 });
  }
});

test("random numbers are even, and differ for neighbouring seeds", () => {
  const drawsOf = (seed) => {
    const random = new SeededRandom();
    random.seed(seed);
    return Array.from({ length: 6000 }, () => random.below(6));
  };
  const [first, second] = [drawsOf(1), drawsOf(2)];
  expect(drawsOf(1)).toEqual(first);
  for (let face = 0; face < 6; face++)
    expect(first.filter((draw) => draw === face).length).toBeCloseTo(1000, -2.3);
  expect(first.filter((draw, at) => draw === second[at]).length).toBeCloseTo(1000, -2.3);
});
