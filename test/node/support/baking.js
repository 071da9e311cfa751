import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { REPOSITORY } from "./processes.ts";

const SAMPLES = join(REPOSITORY, "../shared/samples");

/** The path of a sample that is kept outside the repository. Without it, the test is skipped. */
export function sample({ skip }, name) {
  skip(!existsSync(join(SAMPLES, name)), `the sample ${name} is not beside this checkout`);
  return join(SAMPLES, name);
}

/** What `expect(...).rejects.toMatchObject` should find in an error. */
export const failure = (code, message) => ({ code, message: expect.stringMatching(message) });
