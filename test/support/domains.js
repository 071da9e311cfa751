// Planning domains for tests and benchmarks, and short ways to write them.

export const get = (pointer) => ({ type: "pointer/get", pointer });
export const op = (name, a, b, c, d) => ({ type: `math/${name}`, a, b, c, d });
export const is = (pointer, value) => ({ eval: op("eq", get(pointer), value) });
export const isNot = (pointer, value) => ({ eval: op("neq", get(pointer), value) });
export const set = (pointer, value) => ({ "pointer/set": pointer, value });
export const way = (name, check, ...subtasks) => ({ name, check, subtasks });
export const method = (params, ...alternatives) => ({ params, alternatives });
export const variable = (name, type, init) => ({ name, type, init });
export const domainOf = (parts) => ({ "@type": "domain:Definition", name: "test", ...parts });
export const problemOf = (parts) => ({ "@type": "domain:Problem", name: "test problem", ...parts });

/** A guard opens a door: as it is, with a key, or by force. */
export const GUARD = domainOf({
  name: "guard",
  variables: [
    variable("at", "ref", { guard: "post", key: "store" }),
    variable("door", "ref", { state: "locked" }),
  ],
  actions: {
    walk: { params: ["place"], duration: "PT10S", body: [set("/at/guard", "{place}")] },
    take_key: {
      duration: "PT1.5S",
      body: [is("/at/key", get("/at/guard")), set("/at/key", "pocket")],
    },
    unlock: {
      duration: "PT2S",
      body: [is("/at/guard", "door"), is("/at/key", "pocket"), set("/door/state", "shut")],
    },
    push: {
      duration: "PT1S",
      body: [is("/at/guard", "door"), is("/door/state", "shut"), set("/door/state", "open")],
    },
    smash: {
      duration: "PT1M",
      body: [
        { eval: { type: "rebac/check", rel: "HAS_CAPABILITY", subject: "self", object: "strong" } },
        set("/door/state", "open"),
      ],
    },
  },
  methods: {
    go: method(
      ["place"],
      way("there", [is("/at/guard", "{place}")]),
      way("on foot", [], ["walk", "{place}"]),
    ),
    get_key: method([], way("has it", [is("/at/key", "pocket")]), {
      ...way("fetch", [isNot("/at/key", "lost")], ["go", "{place}"], ["take_key"]),
      bind: [{ name: "place", pointer: "/at/key" }],
    }),
    open_door: method(
      [],
      way("open already", [is("/door/state", "open")]),
      way("push", [is("/door/state", "shut")], ["go", "door"], ["push"]),
      way("with the key", [], ["get_key"], ["go", "door"], ["unlock"], ["push"]),
      way("by force", [], ["go", "door"], ["smash"]),
    ),
  },
  todo_list: [["open_door"]],
});

export const GUARD_PLAN = [["walk", "store"], ["take_key"], ["walk", "door"], ["unlock"], ["push"]];

/** Counts up for ever, so it never comes to the same state twice. */
export const ENDLESS = domainOf({
  variables: [variable("count", "int", { n: 0, limit: -1 })],
  actions: { step: { body: [set("/count/n", op("add", get("/count/n"), 1))] } },
  methods: {
    climb: method([], way("top", [is("/count/n", get("/count/limit"))]), way("on", [], ["step"], ["climb"])),
  },
  todo_list: [["climb"]],
});

const goalOfKey = { name: "goal", pointer: "/goal/{_key}" };
const isMovable = [is("/top/{_key}", true), isNot("/placed/{_key}", true)];

/** The blocks world, by the usual rule: put a block in its final place if that is ready, else clear one away. */
export const BLOCKS = domainOf({
  name: "blocks",
  variables: [variable("hand", "ref", { holds: "nothing" })],
  actions: {
    lift: {
      params: ["block"],
      bind: [{ name: "below", pointer: "/on/{block}" }],
      body: [
        is("/hand/holds", "nothing"),
        is("/top/{block}", true),
        set("/hand/holds", "{block}"),
        set("/on/{block}", "hand"),
        set("/top/{below}", true),
      ],
    },
    lay: {
      params: ["block", "base"],
      body: [
        is("/hand/holds", "{block}"),
        is("/top/{base}", true),
        set("/hand/holds", "nothing"),
        set("/on/{block}", "{base}"),
        set("/top/{base}", op("eq", "{base}", "table")),
        set("/placed/{block}", op("and", get("/placed/{base}"), op("eq", get("/goal/{block}"), "{base}"))),
      ],
    },
  },
  methods: {
    move: method(["block", "base"], way("by hand", [], ["lift", "{block}"], ["lay", "{block}", "{base}"])),
    arrange: {
      scan: {
        over: "on",
        recurse: "arrange",
        branches: [
          {
            ...way(
              "home",
              [...isMovable, is("/placed/{goal}", true), is("/top/{goal}", true)],
              ["move", "{_key}", "{goal}"],
            ),
            bind: [goalOfKey],
          },
          way("aside", [...isMovable, isNot("/on/{_key}", "table")], ["move", "{_key}", "table"]),
        ],
      },
    },
  },
});

/** `next` gives numbers from 0 up to 1. The todo list ends with the goal itself, which must hold by then. */
export function blocksProblem(size, next) {
  const blocks = Array.from({ length: size }, (_, index) => `b${index}`);
  const [on, goal] = [stackUp(blocks, next), stackUp(blocks, next)];
  const bases = new Set(Object.values(on));
  const isPlaced = (block) => block === "table" || (on[block] === goal[block] && isPlaced(on[block]));
  const table = (valueFor) =>
    Object.fromEntries([...blocks, "table"].map((block) => [block, valueFor(block)]));
  return problemOf({
    variables: [
      variable("on", "ref", on),
      variable("goal", "ref", goal),
      variable(
        "top",
        "bool",
        table((block) => block === "table" || !bases.has(block)),
      ),
      variable("placed", "bool", table(isPlaced)),
    ],
    todo_list: [["arrange"], { multigoal: { on: goal } }],
  });
}

/** What each block stands on, in random towers. */
export function stackUp(blocks, next) {
  const shuffled = blocks.map((block) => [next(), block]).sort(([a], [b]) => a - b);
  const on = Object.fromEntries(blocks.map((block) => [block, "table"]));
  for (const [index, [, block]] of shuffled.entries())
    if (index > 0 && next() > 1 / Math.sqrt(blocks.length)) on[block] = shuffled[index - 1][1];
  return on;
}
