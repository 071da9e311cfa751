import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { compileDomain } from "../../src/workers/script/local/index.ts";
import {
  domainOf,
  GUARD,
  GUARD_PLAN,
  get,
  is,
  method,
  op,
  problemOf,
  set,
  variable,
  way,
} from "../support/domains.js";
import { seededRandom } from "../support/random.js";
import { runSkein, temporaryFolder } from "./support/processes.ts";

const TEXT = JSON.stringify(GUARD, null, 2);
const names = ["guard.jsonld", "crypt.jsonld"];

/** A copy of the guard's domain, with `value` at a path such as "actions.walk.body.0". */
function changed(path, value) {
  const copy = JSON.parse(TEXT);
  const keys = path.split(".");
  keys.slice(0, -1).reduce((parent, key) => parent[key], copy)[keys.at(-1)] = value;
  return copy;
}

const ON_FOOT = "methods.go.alternatives.1.subtasks.0";
test.each([
  [
    ON_FOOT,
    ["wlak", 1],
    '.go.alternatives[1].subtasks[0][0]: there is no action or method "wlak". Did you mean "walk"',
  ],
  [ON_FOOT, ["walk"], '.go.alternatives[1].subtasks[0]: "walk" takes 1 argument, not 0'],
  [ON_FOOT, ["walk", "{plaec}"], '.subtasks[0][1]: "plaec" is neither a parameter nor a bind'],
  [ON_FOOT, [], ".subtasks[0]: a list of 0 is not a call"],
  ["actions.walk.body.0", set("/at", 1), '$.actions.walk.body[0]["pointer/set"]: "/at" is not a pointer'],
  [
    "actions.walk.body.0",
    is("/a/b/c", 1),
    '$.actions.walk.body[0].eval.a.pointer: "/a/b/c" is not a pointer',
  ],
  ["actions.walk.body.0", is("/a/~2", 1), '"/a/~2" is not a pointer'],
  ["actions.walk.body.0", { eval: op("constructor", 1) }, '.eval.type: there is no operator "constructor"'],
  ["actions.walk.body.0", { eval: op("add", 1) }, '.body[0].eval: "b" is missing'],
  ["methods.go.alternatives.1", { checks: [], subtasks: [] }, 'Did you mean "check"'],
  ["variables.0.init.guard", 3, "$.variables[0].init.guard: 3 is not of the type ref"],
  ["todo_list.0", { goal: [] }, "$.todo_list[0].goal: this goal is empty"],
  ["todo_list.0", { multigoal: {} }, "$.todo_list[0].multigoal: this goal is empty"],
  ["todolist", [], '$.todolist: this key is unknown. Did you mean "todo_list"'],
  ["@type", "Domain", 'there is no type of document "Domain"'],
])("%s as %j names the file and the path", (path, value, message) => {
  const load = () => compileDomain(changed(path, value), { names });
  expect(load).toThrow(/^guard\.jsonld:\d+:\d+: \$/);
  expect(load).toThrow(message);
});

test("a fault in a problem or a species names that file, and its own line and path", () => {
  const problem = '{ "@type": "domain:Problem", "name": "p",\r\n  "todo_list": [["go"]] }';
  expect(() => compileDomain(GUARD, { problem, names })).toThrow("crypt.jsonld:2:17: $.todo_list[0]:");
  const species = { "@type": "TwDomain", species: "eel", tasks: { behave: [{ subtasks: ["nap"] }] } };
  expect(() => compileDomain(species)).toThrow(
    '$.tasks.behave[0].subtasks[0]: there is no action or method "nap"',
  );
  expect(() => compileDomain(problemOf({}), { problem: GUARD })).toThrow("Give the domain first");
});

test("a byte-order mark and CRLF are fine, in text and in bytes", () => {
  const windows = `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`;
  for (const document of [windows, Buffer.from(windows), Buffer.from(windows, "utf16le")])
    expect(compileDomain(document).plan().plan).toEqual(GUARD_PLAN);
});

test("what is not JSON, or nests without end, is a bad file", () => {
  for (const text of ["", TEXT.slice(0, 300), "[".repeat(100_000), " ".repeat(2 ** 24 + 1)])
    expect(() => compileDomain(text, { names })).toThrow(
      expect.objectContaining({ code: "bad-file", message: expect.stringMatching(/^guard\.jsonld/) }),
    );
});

test.each(["__proto__", "constructor", "toString", "'\"`); throw 1; (`"])(
  "%s is a name like any other",
  (name) => {
    const before = Object.getOwnPropertyNames(Object.prototype);
    const document = domainOf({
      variables: [variable(name, "ref", { [name]: "old" })],
      capabilities: { entities: { [name]: [name] } },
      actions: {
        [name]: {
          params: [name],
          body: [
            is(`/${name}/polluted`, null),
            set(`/${name}/${name}`, `{${name}}`),
            set(`/${name}/polluted`, get(`/${name}/${name}`)),
          ],
        },
      },
      methods: { [name]: method(["key", "value"], way(name, [], [name, "{value}"])) },
      todo_list: [{ multigoal: { [name]: { [name]: "new" } } }],
    });
    const domain = compileDomain(document);
    expect(domain.plan().plan).toEqual([[name, "new"]]);
    expect(domain.plan({ state: { [name]: { [name]: "new" } } }).plan).toEqual([]);
    const [[, argument]] = domain.plan({ todo: [[name, { [name]: { polluted: true } }]] }).plan;
    expect([Object.keys(argument), argument.polluted]).toEqual([[name], undefined]);
    expect(Object.getOwnPropertyNames(Object.prototype)).toEqual(before);
    expect(() => compileDomain(GUARD).plan({ todo: [[name]] })).toThrow("there is no action or method");
  },
);

test("@context is not fetched, and a domain plans where code cannot be made from text", async () => {
  const requests = [];
  const server = createServer((request, response) => response.end(`${requests.push(request.url)}`));
  onTestFinished(() => server.close());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const document = { "@context": `http://127.0.0.1:${server.address().port}/context`, ...GUARD };
  const { stdout } = await runSkein(["plan", "guard.jsonld", "--json"], {
    cwd: temporaryFolder({ "guard.jsonld": JSON.stringify(document) }),
    env: { NODE_OPTIONS: "--disallow-code-generation-from-strings" },
  });
  expect([JSON.parse(stdout).plan, requests]).toEqual([GUARD_PLAN, []]);
});

test("whatever stands in place of any part of a domain, it plans or is refused with its path", () => {
  const pathsOf = (node) =>
    typeof node === "object"
      ? Object.keys(node).flatMap((key) => [key, ...pathsOf(node[key]).map((rest) => `${key}.${rest}`)])
      : [];
  const strays = [
    undefined,
    null,
    true,
    -1.5,
    "",
    "{x}",
    "go",
    [],
    [[]],
    {},
    { type: 1 },
    op("inverse", [1]),
    ["open_door"],
  ];
  const random = seededRandom(1);
  const outcomes = new Set();
  for (const path of pathsOf(JSON.parse(TEXT))) {
    for (let round = 0; round < 2; round++) {
      try {
        outcomes.add(
          compileDomain(changed(path, strays[random(strays.length)])).plan({ maxWork: 5000, details: true })
            .status,
        );
      } catch (error) {
        expect(error.message, `${path}: ${error.stack}`).toMatch(/^The domain:\d+:\d+: \$/);
        outcomes.add(error.code);
      }
    }
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["bad-domain", "found", "no-plan"]));
});

test.each([
  [{ stat: {} }, 'Did you mean "state"'],
  [{ state: { at: { key: new Date(0) } } }, "/at/key has a Date"],
  [{ maxWork: 0 }, "maxWork"],
  [{ banned: [["go", "door"]] }, 'banned[0]: "go" is a method'],
  [{ details: { origin: "8:00" } }, "ISO 8601"],
])("the request %j is refused", (request, message) => {
  expect(() => compileDomain(GUARD).plan(request)).toThrow(message);
});
