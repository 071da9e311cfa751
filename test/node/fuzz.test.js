// A few cases for every parser. `npm run bench -- fuzz` runs a million.

import { expect, test } from "vitest";
import { BOUT_CASES, fuzz, TARGETS } from "../support/fuzz/run.js";

test.for([...TARGETS.keys()])("mutated input for %s is refused or works", async (name) => {
  const { cases, accepted, faults } = await fuzz(name, { seed: 1, end: 2 * BOUT_CASES });
  expect(faults.map(({ id, error }) => `${id} ${error}`)).toEqual([]);
  expect([accepted > 0, accepted < cases]).toEqual([true, true]);
});
