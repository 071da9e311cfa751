import { expect, test } from "vitest";
import { ENDLESS, GUARD, GUARD_PLAN, problemOf } from "../support/domains.js";
import { runSkein, temporaryFolder } from "./support/processes.ts";

const FILES = {
  "guard.jsonld": JSON.stringify(GUARD),
  "endless.jsonld": JSON.stringify(ENDLESS),
  "floor.jsonld": JSON.stringify(problemOf({ todo_list: [["go", 2]] })),
  "bad.jsonld": JSON.stringify(problemOf({ todo_list: [["go"]] })),
};

const plan = (line) => runSkein(["plan", ...line.split(" ")], { cwd: temporaryFolder(FILES) });

async function planJson(line) {
  const { code, stdout } = await plan(`${line} --json`);
  return { code, ...JSON.parse(stdout) };
}

test("for people, it prints a tree with times", async () => {
  expect(await plan("guard.jsonld")).toEqual({
    code: 0,
    stderr: "",
    stdout: `A plan of 5 steps, which takes 0:24.5.
  open_door [with the key]   0:00 to 0:24.5
  ├─ get_key [fetch]         0:00 to 0:11.5
  │  ├─ go(store) [on foot]  0:00 to 0:10
  │  │  └─ 0. walk(store)    0:00 to 0:10
  │  └─ 1. take_key          0:10 to 0:11.5
  ├─ go(door) [on foot]      0:11.5 to 0:21.5
  │  └─ 2. walk(door)        0:11.5 to 0:21.5
  ├─ 3. unlock               0:21.5 to 0:23.5
  └─ 4. push                 0:23.5 to 0:24.5`,
  });
});

test("it merges a problem, prints arguments as taskweft does, and replans", async () => {
  expect(await planJson("guard.jsonld floor.jsonld")).toMatchObject({ code: 0, plan: [["walk", "2"]] });
  expect(await planJson("guard.jsonld --fail-step 3 --grant strong")).toMatchObject({
    code: 0,
    originalPlan: GUARD_PLAN,
    completedSteps: 3,
    plan: [["smash"]],
  });
});

test.each([
  ["guard.jsonld --set /at/key=lost", { status: "no-plan", plan: null }],
  ["endless.jsonld --max-work 5000", { status: "limit", plan: null }],
  ["guard.jsonld --deadline PT20S", { status: "found", temporal: { consistent: false } }],
])("%s exits with 1", async (line, result) => {
  expect(await planJson(line)).toMatchObject({ code: 1, ...result });
});

test.each([
  ["guard.jsonld bad.jsonld", /bad\.jsonld:1:\d+: \$\.todo_list\[0\]: "go" takes 1 argument/],
  ["gone.jsonld", /gone\.jsonld: there is no such file/],
  ["guard.jsonld --fail-step 5", /the plan has 5 steps/],
])("%s exits with 2 and one line", async (line, message) => {
  const { code, stdout, stderr } = await plan(line);
  expect([code, stdout, stderr.trim().split("\n")]).toEqual([2, "", [expect.stringMatching(message)]]);
});
