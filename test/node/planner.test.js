import { describe, expect, test } from "vitest";
import { compileDomain } from "../../src/workers/script/local/index.ts";
import {
  BLOCKS,
  blocksProblem,
  domainOf,
  ENDLESS,
  GUARD,
  GUARD_PLAN,
  get,
  is,
  isNot,
  method,
  op,
  problemOf,
  set,
  variable,
  way,
} from "../support/domains.js";
import { GaveUp, PlainPlanner } from "../support/plain-planner.js";
import { seededRandom } from "../support/random.js";
import { randomDomain } from "./support/random-domains.js";

const guard = compileDomain(GUARD);
const planOf = (parts, request) => compileDomain(domainOf(parts)).plan(request);
/** Does nothing for long enough that the search starts to remember where it has been. */
const DAWDLING = problemOf({
  methods: {
    dawdle: method([], way("long", [], ...Array(40).fill(["pause"]))),
    pause: method([], way("short", [], ...Array(40).fill(["blink"]))),
    blink: method([], way("once", [])),
  },
});
const SAY = { params: ["what"] };

describe("an independent check", () => {
  test("refuses a plan with a step out of place, or that stops short of its goal", () => {
    const checker = new PlainPlanner(GUARD, {
      todo_list: [{ goal: [{ pointer: "/door/state", eq: "open" }] }],
    });
    expect(checker.check(GUARD_PLAN).get("/door/state")).toBe("open");
    expect(() => checker.check(GUARD_PLAN.slice(1))).toThrow("Step 0, take_key, cannot be done");
    expect(() => checker.check(GUARD_PLAN.slice(0, -1))).toThrow("is unmet");
  });

  test.each([3, 8, 30, 100])("confirms the plans of blocks worlds of %i", (size) => {
    for (let seed = 0; seed < 200 / size; seed++) {
      const random = seededRandom(seed);
      const problem = blocksProblem(size, () => random(10_000) / 10_000);
      const { plan } = compileDomain(BLOCKS, { problem }).plan();
      new PlainPlanner(BLOCKS, problem).check(plan);
      expect(plan.length).toBeLessThanOrEqual(4 * size);
    }
  });

  test("finds the same first plan, or none, on random domains, and again after a step fails", () => {
    const seen = { found: 0, "no-plan": 0, recovered: 0 };
    for (let seed = 0; seed < 250; seed++) {
      const document = randomDomain(seed);
      const [domain, plain] = [compileDomain(document, { problem: DAWDLING }), new PlainPlanner(document)];
      try {
        const { status, plan } = domain.plan();
        expect(plan, `seed ${seed}`).toEqual(plain.plan());
        expect(domain.plan({ todo: [["dawdle"], ...document.todo_list] }).plan, `seed ${seed}`).toEqual(plan);
        seen[status]++;
        if (!plan?.length) continue;
        plain.check(plan);
        const again = domain.replan(plan, seed % plan.length);
        expect(again.plan, `seed ${seed}`).toEqual(plain.plan(plan, seed % plan.length));
        if (again.plan !== null) seen.recovered++;
      } catch (error) {
        if (!(error instanceof GaveUp)) throw error;
      }
    }
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(10);
  });
});

describe("the search", () => {
  test("goes back into a method that has finished, and undoes all that came after", () => {
    const { plan } = planOf({
      actions: {
        pack: { params: ["thing"], body: [set("/bag/{thing}", true)] },
        leave: { body: [set("/bag/ticket", true), isNot("/bag/knife", true)] },
        board: { body: [is("/bag/spoon", true), is("/bag/ticket", null)] },
      },
      methods: {
        choose: method([], way("a", [], ["pack", "knife"]), way("b", [], ["pack", "spoon"])),
        go: method([], way("a", [], ["leave"], ["board"]), way("b", [], ["board"])),
      },
      todo_list: [["choose"], ["go"]],
    });
    expect(plan).toEqual([["pack", "spoon"], ["board"]]);
  });

  test("takes a goal's bindings in order, and tries every order of a multigoal's", () => {
    const dressing = {
      actions: { wear: { params: ["k"], body: [is("/on/shoes", null), set("/on/{k}", true)] } },
      methods: { on: method(["k", "value"], way("wear", [], ["wear", "{k}"])) },
    };
    const goal = ["shoes", "socks"].map((key) => ({ pointer: `/on/${key}`, eq: true }));
    expect(planOf(dressing, { todo: [{ goal }] }).status).toBe("no-plan");
    expect(planOf(dressing, { todo: [{ multigoal: { on: { shoes: true, socks: true } } }] }).plan).toEqual([
      ["wear", "socks"],
      ["wear", "shoes"],
    ]);
  });

  test("scans keys in the file's order, also those that are numbers", () => {
    const branches = [way("next", [is("/due/{_key}", true)], ["pay", "{_key}"])];
    const document = domainOf({
      variables: [variable("due", "bool", "INIT")],
      actions: { pay: { params: ["bill"], body: [set("/due/{bill}", false)] } },
      methods: { settle: { scan: { over: "due", recurse: "settle", branches } } },
      todo_list: [["settle"]],
    });
    const text = JSON.stringify(document).replace('"INIT"', '{ "z": true, "9": true, "1": true }');
    expect(
      compileDomain(text)
        .plan()
        .plan.map(([, bill]) => bill),
    ).toEqual(["z", "9", "1"]);
  });

  test("merges a problem: a variable whole, and actions by name", () => {
    const problem = problemOf({
      variables: [variable("at", "ref", { guard: "door" })],
      actions: { smash: { duration: "PT3S" } },
    });
    const { plan, temporal } = compileDomain(GUARD, { problem }).plan({
      banned: [["take_key"]],
      details: true,
    });
    expect([plan, temporal.total]).toEqual([[["smash"]], "PT3S"]);
  });

  test("leaves nothing of one request for the next", () => {
    const first = guard.plan();
    guard.plan({ state: { at: { key: "lost", cat: "roof" } }, capabilities: ["strong"] });
    guard.plan({ maxWork: 6 });
    expect(guard.plan()).toEqual(first);
    expect(guard.plan({ banned: [["unlock"]] }).status).toBe("no-plan");
  });

  test("goes 100,000 methods deep", () => {
    const { plan, tree } = compileDomain(ENDLESS).plan({
      state: { count: { limit: 100_000 } },
      details: true,
    });
    expect([plan.length, tree.at(-1).depth]).toEqual([100_000, 100_000]);
  });

  test("does not try again what has failed, and misses no plan for that", () => {
    const coins = {
      variables: [variable("sum", "int", { self: 0 })],
      actions: {
        add: { params: ["coin"], body: [set("/sum/self", op("add", get("/sum/self"), "{coin}"))] },
        pay: { params: ["price"], body: [is("/sum/self", "{price}")] },
      },
      methods: { coin: method([], way("two", [], ["add", 2]), way("four", [], ["add", 4])) },
    };
    const paying = (price) => planOf(coins, { todo: [...Array(60).fill(["coin"]), ["pay", price]] });
    expect(paying(181).status).toBe("no-plan");
    expect(paying(200).plan.map(([, coin]) => coin)).toEqual([
      ...Array(20).fill(2),
      ...Array(40).fill(4),
      200,
    ]);
  });
});

describe("no plan", () => {
  test("is explained by its dead ends, with the state at each", () => {
    const { status, plan, explanation } = guard.plan({ state: { at: { key: "lost" } } });
    expect([status, plan]).toEqual(["no-plan", null]);
    expect(explanation.split("\n")).toEqual(
      expect.arrayContaining([
        '- open_door [by force] > smash needs "self" HAS_CAPABILITY "strong".',
        '- open_door [with the key] > get_key [fetch] needs /at/key != "lost", but /at/key is "lost".',
      ]),
    );
  });

  test("names a goal that nothing can bring about, unless earlier actions meet it", () => {
    const goal = { goal: [{ pointer: "/door/state", eq: "open" }] };
    expect(guard.plan({ todo: [goal] }).explanation).toMatch(
      /goal \/door\/state = "open": .*no method "door"/,
    );
    expect(guard.plan({ todo: [["open_door"], goal] }).plan).toEqual(GUARD_PLAN);
  });

  test("is not the answer to endless recursion, which ends at its budget", () => {
    const { status, explanation } = compileDomain(ENDLESS).plan({ maxWork: 20_000 });
    expect(status).toBe("limit");
    expect(explanation).toMatch(/there may be a plan or not.*maxWork of 20,000.*climb/);
  });

  const looping = (...alternatives) => ({
    actions: { say: SAY },
    methods: { loop: method(["x"], ...alternatives) },
    todo_list: [["loop", "x"]],
  });
  test.each([
    ["goes round", way("again", [], ["loop", "{x}"]), /loop\(x\) leads back to itself/],
    ["piles up tasks", way("again", [], ["loop", "{x}"], ...Array(50).fill(["say", 1])), /a million tasks/],
    ["doubles a text", way("again", [], ["loop", "{x}{x}"]), /over 4096 characters/],
  ])("nor to one that %s", (_, alternative, reason) => {
    expect(planOf(looping(alternative))).toMatchObject({
      status: "limit",
      explanation: expect.stringMatching(reason),
    });
  });

  test("and a circle hides no plan that lies beside it", () => {
    const { plan } = planOf(looping(way("again", [], ["loop", "{x}"]), way("out", [], ["say", "{x}"])));
    expect(plan).toEqual([["say", "x"]]);
  });
});

describe("replanning", () => {
  const strong = { capabilities: ["strong"] };

  test("goes on from the state that the earlier steps reached, without the call that failed", () => {
    expect(guard.replan(GUARD_PLAN, 3, strong)).toMatchObject({ completedSteps: 3, plan: [["smash"]] });
    expect(guard.replan(GUARD_PLAN, 3).explanation).toContain("unlock is banned");
  });

  test("bans an action only with those arguments", () => {
    expect(guard.replan(GUARD_PLAN, 0, strong).plan).toEqual([["walk", "door"], ["smash"]]);
  });

  test.each([-1, 99])("from step %i, does steps until one cannot be done", (step) => {
    const moved = { ...strong, state: { at: { key: "cellar" } } };
    expect(guard.replan(GUARD_PLAN, step, moved)).toMatchObject({
      completedSteps: 1,
      plan: [["walk", "door"], ["smash"]],
    });
    expect(guard.replan(GUARD_PLAN, step)).toMatchObject({ completedSteps: 5, plan: [] });
  });

  test("keeps the types of arguments, and compares a ban as text", () => {
    const lift = compileDomain(
      domainOf({
        actions: {
          ride: { params: ["floor"], body: [set("/floor/self", "{floor}")] },
          say: SAY,
          leave: { body: [is("/floor/self", 2)] },
        },
        methods: { arrive: method([], way("ring", [], ["say", 7]), way("leave", [], ["leave"])) },
        todo_list: [["arrive"]],
      }),
    );
    expect(
      lift.replan(
        [
          ["ride", 2],
          ["say", "7"],
        ],
        1,
      ).plan,
    ).toEqual([["leave"]]);
  });
});

describe("time", () => {
  const timesOf = (durations, details = true) =>
    planOf(
      {
        actions: Object.fromEntries(durations.map((duration, at) => [`a${at}`, { duration }])),
        todo_list: durations.map((_, at) => [`a${at}`]),
      },
      { details },
    ).temporal;

  test.each([
    [["P1W"], "PT168H"],
    [["PT1M", "PT30.5S"], "PT1M30.5S"],
    [["P", undefined], "PT0S"],
    [["P1Y2M3DT4H5M6S"], "PT10276H5M6S"],
    [["PT1.5H", "PT0.0019S"], "PT1H30M0.001S"],
    [Array(10).fill("PT0.1S"), "PT1S"],
  ])("%j come to %s", (durations, total) => expect(timesOf(durations).total).toBe(total));

  test.each(["", "5S", "PT", "P1S", "PT1S1M", "P1W1D", "PT1.5M1S", "PT1,5S", "-PT1S", "pt1s"])(
    "%j is no duration",
    (duration) =>
      expect(() => timesOf([duration])).toThrow(/\$\.actions\.a0\.duration: .* is not a duration/),
  );

  test("actions lie end to end from the origin, which the total leaves out", () => {
    expect(timesOf(["PT45M", "PT1800S"], { origin: "PT8H" })).toEqual({
      consistent: true,
      origin: "PT8H",
      total: "PT1H15M",
      steps: [
        { action: "a0", duration: "PT45M", start: "PT8H", end: "PT8H45M" },
        { action: "a1", duration: "PT1800S", start: "PT8H45M", end: "PT9H15M" },
      ],
    });
  });

  test("with a date, months follow the calendar", () => {
    const ends = (date) =>
      timesOf(["P1M", "P1Y"], { date }).steps.map(({ end }) => Number.parseInt(end.slice(2), 10) / 24);
    expect([undefined, "2024-01-31", "2023-02-01"].map(ends)).toEqual([
      [30, 395],
      [29, 394],
      [28, 394],
    ]);
    expect(() => ends("2023-02-30")).toThrow("YYYY-MM-DD");
  });

  test("a deadline is checked, and changes no plan", () => {
    const by = (deadline) => guard.plan({ details: { deadline } });
    expect(by("PT24.5S").temporal.consistent).toBe(true);
    expect(by("PT24.499S")).toMatchObject({ plan: GUARD_PLAN, temporal: { consistent: false } });
  });
});

describe("capabilities", () => {
  const edges = [
    "ann IS_MEMBER_OF guards",
    "guards IS_MEMBER_OF staff",
    "staff IS_MEMBER_OF guards",
    "staff OPENS gate",
    "ann OWNS dog",
    "dog GUARDS yard",
    "drone DELEGATED_TO ann",
    "bob OPENS gate",
    "bob BARRED gate",
    ...Array.from({ length: 8 }, (_, level) => `g${level + 1} IS_MEMBER_OF g${level}`),
    "g0 OPENS gate",
  ]
    .map((edge) => edge.split(" "))
    .map(([subject, rel, object]) => ({ subject, rel, object }));
  const capabilities = { entities: { guards: ["fight"] }, graph: { edges } };
  const pair = (type) => ({ type, a: { type: "base", rel: "OPENS" }, b: { type: "base", rel: "BARRED" } });
  const throughPet = { type: "tuple_to_userset", pivot_rel: "OWNS", inner: { type: "base", rel: "GUARDS" } };

  test.each([
    ["ann", "HAS_CAPABILITY", "fight", true],
    ["bob", "HAS_CAPABILITY", "fight", false],
    ["ann", "OPENS", "gate", true],
    ["ann", "CONTROLS", "drone", true],
    ["drone", "CONTROLS", "ann", false],
    ["ann", pair("union"), "gate", true],
    ["ann", pair("intersection"), "gate", false],
    ["bob", pair("intersection"), "gate", true],
    ["ann", pair("difference"), "gate", true],
    ["bob", pair("difference"), "gate", false],
    ["ann", throughPet, "yard", true],
    ["bob", throughPet, "yard", false],
    ["g7", "OPENS", "gate", true],
    ["g8", "OPENS", "gate", false],
  ])("%s %j %s is %s", (subject, rel, object, holds) => {
    const actions = { act: { body: [{ eval: { type: "rebac/check", rel, subject, object } }] } };
    expect(planOf({ capabilities, actions, todo_list: [["act"]] }).status).toBe(holds ? "found" : "no-plan");
  });

  test("a goal reads the state where it names a variable, and else the graph", () => {
    const domain = compileDomain({ ...GUARD, capabilities });
    const holds = ([pointer, eq]) => domain.plan({ todo: [{ goal: [{ pointer, eq }] }] }).plan !== null;
    const goals = [
      ["/at/guard", "post"],
      ["/_cap_fight/guards", true],
      ["/OPENS/ann", "gate"],
      ["/OPENS/dog", "gate"],
    ];
    expect(goals.map(holds)).toEqual([true, true, true, false]);
  });
});
