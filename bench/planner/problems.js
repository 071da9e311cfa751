// What the benchmark plans: its own problems, which are as large as taskweft's samples, and those where they are found.

import { BLOCKS, blocksProblem, GUARD, problemOf, variable } from "../../test/support/domains.js";
import { HAS_SAMPLES, readSample, sampleProblems } from "../../test/support/plan-samples.js";
import { seededRandom } from "../../test/support/random.js";

const BLOCK_COUNT = 100;

const filesOf = (domain, problem) => ({ domain: JSON.stringify(domain), problem: JSON.stringify(problem) });

function blocksWorld(size, seed) {
  const random = seededRandom(seed);
  return filesOf(
    BLOCKS,
    blocksProblem(size, () => random(10_000) / 10_000),
  );
}

/** Each is a name, and the texts of a domain and a problem. */
export function smallProblems() {
  const keyLost = problemOf({
    variables: [variable("at", "ref", { guard: "post", key: "lost" })],
    capabilities: { entities: { self: ["strong"] } },
  });
  return [
    ["a guard fetches a key", filesOf(GUARD, problemOf({}))],
    ["a guard backtracks", filesOf(GUARD, keyLost)],
    ["4 blocks", blocksWorld(4, 1)],
    ...sampleProblems()
      .filter(({ expected }) => expected !== undefined)
      .map(({ name, domain, problem }) => [name, { domain, problem }]),
  ];
}

/** Each is a name, and several problems. */
export function largeProblems() {
  const towers = Array.from({ length: 10 }, (_, seed) => blocksWorld(BLOCK_COUNT, seed));
  const problems = [[`${BLOCK_COUNT} in random towers`, towers]];
  if (HAS_SAMPLES) problems.push([`a tower of ${BLOCK_COUNT} reversed, in taskweft's domain`, [reversal()]]);
  return problems;
}

function reversal() {
  const byBlock = (valueAt) =>
    Object.fromEntries(Array.from({ length: BLOCK_COUNT }, (_, at) => [`b${at}`, valueAt(at)]));
  const block = (at) => (at >= 0 && at < BLOCK_COUNT ? `b${at}` : "table");
  const problem = problemOf({
    variables: [
      variable(
        "pos",
        "ref",
        byBlock((at) => block(at + 1)),
      ),
      variable(
        "clear",
        "bool",
        byBlock((at) => at === 0),
      ),
    ],
    todo_list: [{ multigoal: { pos: byBlock((at) => block(at - 1)) } }],
  });
  return filesOf(JSON.parse(readSample("domains/blocks_world.jsonld")), problem);
}
