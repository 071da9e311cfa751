import { expect, test } from "vitest";
import { stressChannel } from "../support/stress/run.js";

test("a writer thread and a reader lose and tear nothing, through overflow and growth", async () => {
  const result = await stressChannel({ records: 5e6, seed: 1 });
  expect(result.faults).toEqual({ torn: 0, halfBatches: 0, missedReads: 0, lost: 0, ghosts: 0 });
  expect(result.overflows).toBeGreaterThan(0);
  expect(result.growths).toBeGreaterThan(10 * result.channels);
}, 180_000);
