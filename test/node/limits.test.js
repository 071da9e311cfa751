import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parseJson } from "../../src/shared/parse-json.ts";
import { AREAS } from "../support/limits/index.js";
import { nested, outcomeOf } from "../support/limits/inputs.js";

const SOURCES = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path: path.replaceAll("\\", "/"), text: readFileSync(`src/${path}`, "utf8") }));
const ROWS = [
  ...readFileSync("docs/limits.md", "utf8").matchAll(/^\| (.+?) \| (.+?) \|.*<!-- (.+) --> \|$/gm),
];
const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, km: 1000 };
/** The widths of a format's fields, the ranges of settings, and how much is shown or sorted exactly. */
const NOT_LIMITS =
  `MAX_BODIES_NAMED MAX_CORNERS MAX_DELAY_MS MAX_HANDLES MAX_HEADER_BYTES MAX_INPUTS MAX_PRECISION
  MAX_RATE MAX_REACH MAX_RELAY_SPEED MAX_RUNS MAX_SEED MAX_TOLERANCE MOST_RUNS`.split(/\s+/);

/** Of a constant, or of a default in lower case, in the one file whose path has `place` in it. */
function constantOf(name, place = "") {
  const pattern = /^[A-Z]/.test(name) ? `const ${name} = (.+);` : `\\b${name}(?: =|:) (\\d[\\w *]*)`;
  const found = SOURCES.filter(({ path }) => path.includes(place)).flatMap(({ path, text }) => {
    const formula = new RegExp(pattern).exec(text)?.[1];
    return formula ? [{ path, text, formula }] : [];
  });
  expect(
    found.map(({ path }) => path),
    `The files with ${name}`,
  ).toHaveLength(1);
  const [{ path, text, formula }] = found;
  const inner = (other) => constantOf(other, text.includes(`const ${other} =`) ? path : "");
  return new Function(`return ${formula.replace(/\b[A-Z][A-Z_]+\b/g, inner)}`)();
}

test("the table of limits has the source's figures", () => {
  expect(ROWS.length).toBeGreaterThan(90);
  for (const [, what, limit, comment] of ROWS) {
    const names = comment.split(" ");
    const figures = [...limit.matchAll(/(\d+(?:[,.e]\d+)*)(?: (\w+))?/g)].map(([, digits, unit], at) => {
      const scale = names[at]?.endsWith("_MS") ? 1000 : (UNITS[unit] ?? 1);
      return names[at] === "_" ? "_" : scale * Number(digits.replaceAll(",", ""));
    });
    const constants = names.map((name) => (name === "_" ? name : constantOf(...name.split(":").reverse())));
    expect.soft(figures, what).toEqual(constants);
  }
});

test("the largest dispatch and texture are within what every WebGPU device allows", () => {
  const culling = 2 ** constantOf("SLOT_BITS", "channel/record") / constantOf("WORKGROUP", "cull-view");
  const scattering = constantOf("LARGEST_INBOX") / constantOf("WORKGROUP", "compute-store");
  expect(Math.max(culling, scattering)).toBeLessThanOrEqual(65_535);
  expect(constantOf("MAX_TEXTURE_SIDE", "models/contract")).toBeLessThanOrEqual(8192);
});

test("every exported limit is in the table", () => {
  const listed = new Set([...NOT_LIMITS, ...ROWS.flatMap((row) => row[3].split(/[ :]/))]);
  const exported = SOURCES.flatMap(({ text }) => text.match(/(?<=^export const )(MAX|MOST)_\w+/gm) ?? []);
  expect(exported.filter((name) => !listed.has(name))).toEqual([]);
});

test.each(Object.keys(AREAS))("just past each limit of %s comes its refusal", async (area) => {
  for (const [name, { sizes, outcome, prepare, isHeavy }] of Object.entries((await AREAS[area]()).refusals))
    if (!isHeavy)
      expect.soft(await outcomeOf(await prepare(sizes[0], onTestFinished)), name).toMatch(outcome);
});

test("brackets in a string do not count as depth, whatever is escaped before them", () => {
  const value = ["\\", "[".repeat(600), '\\"', "{".repeat(600), JSON.parse(nested(511))];
  expect(parseJson(JSON.stringify(value))).toEqual(value);
  expect(() => parseJson(`["\\\\",${nested(512)}]`)).toThrow("over 512 deep");
});
