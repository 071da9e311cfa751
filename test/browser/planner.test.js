import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { commands } from "vitest/browser";
import { createRuntime } from "../../src/main/index.ts";
import { openNavigation } from "../../src/main/nav/index.ts";
import { openPhysics } from "../../src/main/physics/index.ts";
import { openPlanner, walk, walkInCrowd } from "../../src/main/planner/index.ts";
import { captureThread, showProfiler } from "../../src/main/profiler/index.ts";
import { rerunCapture } from "../../src/main/profiler/reruns/index.ts";
import { domainOf, ENDLESS, GUARD, GUARD_PLAN, is, method, set, way } from "../support/domains.js";

const FOR_EVER = { todo: [["spin"]], maxWork: 1e9 };
/** Backtracks for ever in little memory: chance keeps the search from remembering where it has been. */
const SPINNING = domainOf({
  actions: { never: { body: [{ eval: { type: "math/gt", a: { type: "math/random" }, b: 2 } }] } },
  methods: {
    either: method([], way("a", []), way("b", [])),
    spin: method([], way("only", [], ...Array(60).fill(["either"]), ["never"])),
  },
});

let runtime;
let planner;
let guard;

beforeAll(async () => {
  runtime = await createRuntime({ canvas: document.createElement("canvas"), backend: "webgl2" });
  planner = await openPlanner(runtime);
  guard = await planner.load(GUARD);
});
afterAll(() => runtime.dispose());

const next = (executor, name) => new Promise((resolve) => executor.on(name, resolve));

/** An executor for `GUARD` that logs each action, and does it at once unless `actions` says otherwise. */
function guards(actions = {}, domain = guard) {
  const log = [];
  const logged = Object.keys(GUARD.actions).map((name) => [
    name,
    (step, ...args) => {
      log.push([name, ...args]);
      return actions[name]?.(step, ...args);
    },
  ]);
  const executor = domain.createExecutor({ actions: Object.fromEntries(logged) });
  onTestFinished(() => executor.dispose());
  return { executor, log };
}

test("plans from an address, replans, explains, and names the file and path of a fault", async () => {
  const addressOf = (document) => URL.createObjectURL(new Blob([`\uFEFF${JSON.stringify(document)}`]));
  const domain = await planner.load(addressOf(GUARD));
  const { plan, temporal } = await domain.plan({ details: true });
  expect([plan, temporal.total]).toEqual([GUARD_PLAN, "PT24.5S"]);
  expect(await domain.replan(plan, 3, { capabilities: ["strong"] })).toMatchObject({
    completedSteps: 3,
    plan: [["smash"]],
  });
  expect((await domain.plan({ state: { at: { key: "lost" } } })).explanation).toContain('/at/key is "lost"');
  expect((await domain.plan({ todo: [["go", "{place}"]] })).plan).toEqual([["walk", "{place}"]]);
  expect((await domain.plan({ state: { at: { key: Infinity } } })).plan[0]).toEqual(["walk", Infinity]);

  const broken = addressOf({ ...GUARD, todo_list: [["open_dor"]] });
  await expect(planner.load(broken)).rejects.toMatchObject({
    code: "bad-domain",
    message: expect.stringMatching(/^blob:.*\$\.todo_list\[0\]\[0\]: .*Did you mean "open_door"/),
  });
  await expect(domain.plan({ todo: [["go"]] })).rejects.toThrow('todo[0]: "go" takes 1 argument, not 0');
  await expect(domain.plan({ state: { dor: {} } })).rejects.toThrow('Did you mean "door"');
  const worker = () => new Worker(new URL("./workers/own-guests.js", import.meta.url), { type: "module" });
  await expect(openPlanner(runtime, { worker })).rejects.toThrow("servePlanner()");
});

test("long searches hold up no short one, and end when cancelled, disposed or out of budget", async () => {
  const [spinning, endless] = await Promise.all([planner.load(SPINNING), planner.load(ENDLESS)]);
  const controller = new AbortController();
  const outcome = (promise) => promise.catch((error) => error.code);
  const cancelled = Array.from({ length: 5 }, () =>
    outcome(spinning.plan({ ...FOR_EVER, signal: controller.signal })),
  );
  const disposed = outcome(spinning.plan(FOR_EVER));
  const limited = endless.plan({ maxWork: 50_000 });

  const short = await Promise.all(Array.from({ length: 1000 }, () => guard.plan()));
  expect(new Set(short.map(({ plan }) => JSON.stringify(plan)))).toEqual(
    new Set([JSON.stringify(GUARD_PLAN)]),
  );
  controller.abort();
  expect(await Promise.all(cancelled)).toEqual(Array(5).fill("cancelled"));
  // It gets a place in the slow lane only if the worker has dropped those.
  expect(await limited).toMatchObject({ status: "limit", plan: null });
  spinning.dispose();
  expect([await disposed, await outcome(spinning.plan())]).toEqual(["disposed", "disposed"]);
});

test("an executor replans from the action that failed, until nothing is left to try", async () => {
  const jammed = new Error("jammed");
  const { executor, log } = guards({
    unlock: () => Promise.reject(jammed),
    smash: ({ subject }) => subject === "ogre",
  });
  const failures = [];
  executor.on("fail", ({ action, error }) => failures.push([action, error]));

  const ogre = executor.add("ogre", { capabilities: ["strong"] });
  await next(executor, "done");
  expect(log.splice(0)).toEqual([...GUARD_PLAN.slice(0, 4), ["smash"]]);
  expect((await ogre.inspect()).state).toEqual({
    at: { guard: "door", key: "pocket" },
    door: { state: "open" },
  });

  const imp = executor.add("imp", { capabilities: ["strong"] });
  const { status, explanation } = await next(executor, "stuck");
  expect([status, imp.status, imp.plan]).toEqual(["no-plan", "stuck", null]);
  expect(explanation).toMatch(/unlock is banned[\s\S]*smash is banned/);
  expect(failures).toEqual([
    [["unlock"], jammed],
    [["unlock"], jammed],
    [["smash"], undefined],
  ]);

  log.length = 0;
  imp.set({ door: { state: "shut" } });
  await next(executor, "done");
  expect(log).toEqual([["push"]]);
  expect(() => guard.createExecutor({ actions: { wlak() {} } })).toThrow('Did you mean "walk"');
  expect(() => guard.createExecutor({ actions: { walk() {} } })).toThrow('no function for "take_key"');
});

test("news interrupts an agent only if it spoils the plan, and an action may bring news itself", async () => {
  const signals = [];
  const { executor, log } = guards({
    walk: (step, place) => (place === "store" && signals.push(step.signal) ? step.wait(3600) : true),
    push: ({ agent }) => signals.length > 0 || agent.replan({ state: { door: { state: "locked" } } }),
  });
  const agent = executor.add(null, { state: { door: { state: "shut" } } });
  await vi.waitFor(() => expect(signals).toHaveLength(1));
  expect(log.splice(0)).toEqual([["walk", "door"], ["push"], ["walk", "store"]]);

  agent.set({ at: { cat: "roof" } });
  expect((await agent.inspect()).tree[0]).toMatchObject({ alternative: "with the key", end: 24.5 });
  expect([signals[0].aborted, agent.status, agent.step]).toEqual([false, "acting", 0]);

  agent.set({ at: { key: "cellar" } });
  await next(executor, "done");
  expect(signals[0].aborted).toBe(true);
  expect(log).toEqual([["walk", "cellar"], ...GUARD_PLAN.slice(1)]);
});

test("an agent that repeats rests while there is nothing to do", async () => {
  const chores = await planner.load(
    domainOf({
      actions: { sweep: { duration: "PT0.01S", body: [set("/dusty/self", false)] } },
      methods: { tidy: method([], way("sweep", [is("/dusty/self", true)], ["sweep"]), way("rest", [])) },
      todo_list: [["tidy"]],
    }),
  );
  const executor = chores.createExecutor({ actions: { sweep: (step) => step.wait() } });
  const lengths = [];
  executor.on("done", ({ agent }) => lengths.push(agent.plan.length));
  const agent = executor.add(null, { repeat: true, state: { dusty: true } });
  await expect.poll(() => lengths).toEqual([1, 0]);
  agent.set({ dusty: true });
  await expect.poll(() => lengths).toEqual([1, 0, 1, 0]);
  chores.dispose();
  expect([agent.status, executor.agents.size]).toEqual(["disposed", 0]);
});

test("a character and a crowd's agent walk their plans, and a walk that fails is replanned", async () => {
  const [physics, navigation] = await Promise.all([openPhysics(runtime), openNavigation(runtime)]);
  onTestFinished(() => [navigation, physics].map((part) => part.dispose()));
  const { world } = physics;
  const mesh = await navigation.load(Uint8Array.from(await commands.bakeYard()));
  world.add({ type: "static", shape: { type: "box", size: [40, 1, 20] }, position: [0, -0.5, 0] });
  const character = world.addCharacter({ position: [-3, 0.1, -3] });
  const hero = await mesh.createCharacterAgent(world.steering(character), { speed: 8, arriveWithin: 0.5 });
  const crowd = await mesh.createCrowd({ speed: 8 });
  const places = { store: [-6, 0, -3], door: [-3, 0, 0], moon: [0, 500, 0] };
  const { executor } = guards({
    walk: (step, place) =>
      step.subject === hero
        ? walk(step, hero, places[place])
        : walkInCrowd(step, crowd, step.subject, places[place]),
  });
  const walker = crowd.add([-4, 0, -5]);
  const agents = [
    executor.add(hero),
    executor.add(walker, { state: { at: { key: "moon" } }, capabilities: ["strong"] }),
  ];
  await expect.poll(() => agents.map(({ status }) => status)).toEqual(["done", "done"]);

  expect(agents.map(({ plan }) => plan)).toEqual([GUARD_PLAN, [["walk", "door"], ["smash"]]]);
  await world.settled();
  const fromDoor = ({ position: { x, z } }) => Math.hypot(x + 3, z);
  expect(fromDoor(world.pose(character))).toBeLessThan(1);
  await expect.poll(() => fromDoor(crowd.pose(walker))).toBeLessThan(1);

  const leaving = executor.add(walker);
  await next(executor, "plan");
  expect(crowd.state(walker)).not.toBe("idle");
  leaving.dispose();
  expect(crowd.state(walker)).toBe("idle");
});

test("the script worker has a lane in the profiler, with spans for its searches", async () => {
  const hud = showProfiler(runtime, { seconds: 60 });
  onTestFinished(() => hud.dispose());
  const spinning = await planner.load(SPINNING);
  await spinning.plan({ ...FOR_EVER, maxWork: 50_000 });
  const { traceEvents } = JSON.parse(await hud.trace().text());
  const { tid } = traceEvents.find(({ name, args }) => name === "thread_name" && args.name === "script");
  expect(traceEvents.filter((event) => event.tid === tid).map(({ name }) => name)).toEqual(
    expect.arrayContaining(["orders", "quick plans", "long search"]),
  );
  await expect.poll(() => hud.element.textContent).toContain("script");
});

test.each(["start-up", "snapshot"])("the script worker is rerun alone from its %s", async (start) => {
  planner.dispose();
  let capture = start === "start-up" ? captureThread("script") : undefined;
  const own = await openPlanner(runtime);
  onTestFinished(() => own.dispose());
  const [domain, spinning] = await Promise.all([own.load(GUARD), own.load(SPINNING)]);
  const gate = Promise.withResolvers();
  const { executor, log } = guards({ unlock: () => gate.promise }, domain);
  const agent = executor.add(null, { capabilities: ["strong"] });
  await vi.waitFor(() => expect(log).toHaveLength(4));
  const before = await agent.inspect();
  const long = spinning.plan({ ...FOR_EVER, maxWork: 1_000_000 });

  capture ??= captureThread("script");
  await capture.started;
  expect(await agent.inspect()).toEqual(before);
  gate.resolve(false);
  await next(executor, "done");
  expect([agent.plan, (await long).status]).toEqual([[["smash"]], "limit"]);
  expect(await rerunCapture(await capture.stop())).toMatchObject({
    thread: "script",
    start,
    matched: true,
    flaw: null,
  });
});
