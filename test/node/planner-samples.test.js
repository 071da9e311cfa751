// taskweft's own domains and recorded plans, and V-Sekai's species. They are not in the repository.

import { describe, expect, test } from "vitest";
import { compileDomain } from "../../src/workers/script/local/index.ts";
import { problemOf, stackUp, variable } from "../support/domains.js";
import { PlainPlanner } from "../support/plain-planner.js";
import { HAS_SAMPLES, readSample, SAMPLES, sampleProblems } from "../support/plan-samples.js";
import { seededRandom } from "../support/random.js";

const asText = (plan) => plan.map((call) => call.map(String));

function solve(name) {
  const { domain, problem, expected } = sampleProblems().find((sample) => sample.name === name);
  const result = compileDomain(domain, { problem }).plan({ details: true });
  return { ...result, expected, checker: new PlainPlanner(JSON.parse(domain), JSON.parse(problem)) };
}

if (!HAS_SAMPLES) console.warn(`Skipping the planner's samples: there is no ${SAMPLES}. Set SKEIN_SAMPLES.`);

describe.skipIf(!HAS_SAMPLES)("the planner's samples", () => {
  const recorded = sampleProblems().filter(({ expected }) => expected !== undefined);

  test("twelve have a recorded plan", () => expect(recorded).toHaveLength(12));

  test.each(recorded.map(({ name }) => name))(
    "%s gives taskweft's plan, by way of the same tasks",
    (name) => {
      const { plan, tree, expected, checker } = solve(name);
      const outline = ({ kind, name, args = [] }) => [kind, name, args];
      expect(asText(plan)).toEqual(expected.plan);
      expect(tree.map(outline)).toEqual(expected.tree.slice(1).map(outline));
      checker.check(plan);
    },
  );

  test.each([
    ["blocks_world_1b", 6],
    ["chi176_local_infra_bringup", 35],
    ["skill_allocation_mzn_5d_1", 102],
  ])("%s, which taskweft does not solve, has a sound plan of %i steps", (name, steps) => {
    const { plan, checker } = solve(name);
    expect(plan).toHaveLength(steps);
    checker.check(plan);
  });

  test("with the walk banned, the traveller takes the taxi", () => {
    const domain = compileDomain(readSample("domains/simple_travel.jsonld"));
    const { plan } = domain.replan(domain.plan().plan, 0);
    expect(plan.map(([action]) => action)).toEqual(["a_call_taxi", "a_ride_taxi", "a_pay_driver"]);
  });

  test("on generated blocks worlds, its domain gives the plain planner's plan, or none as that does", () => {
    const domain = JSON.parse(readSample("domains/blocks_world.jsonld"));
    const statuses = new Set();
    for (let seed = 0; seed < 60; seed++) {
      const random = seededRandom(seed);
      const blocks = [..."abcde"].slice(0, 3 + random(3));
      const [pos, goal] = [0, 1].map(() => stackUp(blocks, () => random(1000) / 1000));
      const clear = Object.fromEntries(blocks.map((block) => [block, !Object.values(pos).includes(block)]));
      const moves = blocks.map((block) => ["move_one", block, goal[block]]);
      const problem = problemOf({
        variables: [variable("pos", "ref", pos), variable("clear", "bool", clear)],
        todo_list: moves.slice(random(blocks.length)),
      });
      const { status, plan } = compileDomain(domain, { problem }).plan();
      expect(plan, `seed ${seed}`).toEqual(new PlainPlanner(domain, problem).plan());
      statuses.add(status);
    }
    expect(statuses).toEqual(new Set(["found", "no-plan"]));
  });

  const bright = { light_level: "bright" };
  test.each([
    ["common", {}, [], "drift_current", "PT4S"],
    ["common", { threat_nearby: true }, [], "flee_predator recover", "PT7S"],
    ["bioluminescent", {}, ["BIOLUMINESCENT"], "drift_current", "PT4S"],
    ["bioluminescent", bright, [], "drift_current", "PT4S"],
    ["bioluminescent", bright, ["BIOLUMINESCENT"], "drift_toward_light pulse", "PT4S"],
    [
      "bioluminescent",
      { ...bright, threat_nearby: true },
      ["BIOLUMINESCENT"],
      "flee_predator recover",
      "PT7S",
    ],
  ])("the %s jellyfish, with %j and %j, does %s", (species, state, capabilities, actions, total) => {
    const domain = compileDomain(readSample(`species/jellyfish_${species}.jsonld`));
    const { plan, temporal } = domain.plan({ state, capabilities, details: true });
    expect([plan.join(" "), temporal.total]).toEqual([actions, total]);
  });
});
