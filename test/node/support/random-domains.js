import { domainOf, get, is, method, op, set, variable, way } from "../../support/domains.js";
import { seededRandom } from "../../support/random.js";

const KEYS = ["a", "b", "c"];
const DURATIONS = ["PT1S", "PT0.25S", "PT90M", "P1DT12H", "P1W", "P1M", "P1Y2M", undefined];

/** A small domain with much backtracking. It has binds, a scan, goals and multigoals, and methods that do not recurse. */
export function randomDomain(seed) {
  const random = seededRandom(seed);
  const pick = (list) => list[random(list.length)];
  const some = (least, most, make) =>
    Array.from({ length: least + random(most - least + 1) }, (_, index) => make(index));
  const key = () => pick([...KEYS, "{k}", "{k}"]);
  const number = () => pick([random(3), get(`/n/${key()}`), "{old}"]);
  const condition = () => ({
    eval: op(pick(["eq", "neq", "neq", "ge", "lt"]), get(`/n/${key()}`), number()),
  });
  const write = () =>
    random(4) === 0
      ? set(`/mess/${key()}`, true)
      : set(`/n/${key()}`, op("rem", op("add", number(), 1 + random(2)), 3));
  const bind = [{ name: "old", pointer: "/n/{k}" }];

  const actions = {
    put: { params: ["k", "value"], bind, body: [...some(0, 1, condition), set("/n/{k}", "{value}")] },
    wipe: { params: ["k"], bind, body: [set("/mess/{k}", false), set("/n/a", "{old}")] },
  };
  const names = some(2, 4, (index) => `act${index}`);
  for (const name of names) {
    const body = [...some(0, 1, condition), ...some(0, 2, write)];
    actions[name] = { params: ["k"], bind, body, duration: pick(DURATIONS) };
  }
  const calls = () => some(0, 3, () => (random(8) === 0 ? ["tidy"] : [pick(names), key()]));
  const alternative = (...last) => ({ ...way("any", some(0, 1, condition), ...calls(), ...last), bind });
  const branches = [way("wipe", [is("/mess/{_key}", true)], ["wipe", "{_key}"])];
  const methods = { tidy: { scan: { over: "mess", recurse: "tidy", branches } } };
  for (const name of ["task0", "task1", "task2"]) {
    methods[name] = method(["k"], ...some(2, 4, () => alternative()));
    names.push(name);
  }
  if (random(2) === 0)
    methods.n = method(["k", "value"], ...some(1, 2, () => alternative(["put", "{k}", "{value}"])));

  const numbers = () => Object.fromEntries(KEYS.map((each) => [each, random(3)]));
  const goal = Object.entries(numbers()).map(([each, eq]) => ({ pointer: `/n/${each}`, eq }));
  const last = pick([[], [{ goal }], [{ multigoal: { n: numbers() } }]]);
  return domainOf({
    variables: [variable("n", "int", numbers()), variable("mess", "bool", {})],
    actions,
    methods,
    todo_list: [...some(1, 4, () => [pick(names.slice(-3)), pick(KEYS)]), ...last],
  });
}
