// taskweft's public domains and problems, where there is a copy of them.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

export const SAMPLES = join(process.env.SKEIN_SAMPLES ?? "../shared/samples", "plans");
export const HAS_SAMPLES = existsSync(SAMPLES);

export const readSample = (path) => readFileSync(join(SAMPLES, path), "utf8");

/** Each problem's text with its domain's, and what taskweft recorded for it, if anything. */
export function sampleProblems() {
  return (HAS_SAMPLES ? readdirSync(join(SAMPLES, "problems")) : []).map((file) => {
    const [name, problem] = [basename(file, ".jsonld"), readSample(`problems/${file}`)];
    const { source } = JSON.parse(problem);
    const record = `expected/${source}__${name}_expected.json`;
    const expected = existsSync(join(SAMPLES, record)) ? JSON.parse(readSample(record)) : undefined;
    return { name, domain: readSample(`domains/${source}.jsonld`), problem, expected };
  });
}
