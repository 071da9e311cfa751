// Instructions a second beside qemu, the cost of a call into a guest, and crowds of guests that step at 20 Hz.
// Every run is cold: its time holds the decoding and the translating. SKEIN_QEMU names qemu if it is not on the path.

import { readFileSync } from "node:fs";
import { importSource } from "../scripts/import-source.mjs";
import { underQemu } from "../test/support/guests/toolchain.js";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

const { readProgram } = await importSource("src/workers/script/guests-local/index.ts");

const FULL = { rounds: 40, calls: 500_000, crowds: [1000, 3000], seconds: 3, viewport: FULL_HD };
const QUICK = { rounds: 15, calls: 100_000, crowds: [1000], seconds: 2, viewport: TINY };
const ELF = readFileSync("bench/guests/work.elf");
const KINDS = ["hashing", "a sieve", "quicksort", "recursive calls", "orbits, in doubles"];
const INTEGER_KINDS = 4;
const NEVER = 2 ** 31 - 1;
const CALLS = {
  "two ints": ["add", 1, 2],
  "a Vector3 each way": ["move", { x: 1, y: 2, z: 3 }],
  "a string, and a call back to the host": ["measure", "some text"],
};

export default function ({ quick, only = "" }) {
  const work = quick ? QUICK : FULL;
  return withPage("bench/guests/page.js", async ({ browser, open, files }) => {
    files.set("work.elf", ELF);
    const result = { rows: [], ratios: {} };
    const page = await open(work.viewport);
    await page.evaluate(() => bench.open());
    for (const [name, measure] of Object.entries({ speed, call, crowd }))
      if (name.includes(only)) await measure(work, result, page);
    return { ...result, hardware: await describeGpu(browser, page) };
  });
}

function choosing(kind, rounds) {
  const bytes = Buffer.from(ELF);
  bytes.set([kind, rounds], ELF.indexOf("choice:") + 7);
  return bytes;
}

function runInNode(kind, rounds, translateAfter) {
  const start = performance.now();
  const guest = readProgram(ELF).spawn({ maxInstructions: 1e12, translateAfter });
  const sum = BigInt(guest.call("work", kind, rounds));
  const ms = performance.now() - start;
  const { instructions } = guest;
  guest.dispose();
  return { sum, instructions, millionsASecond: instructions / ms / 1000 };
}

async function speed({ rounds }, { rows, ratios }, page) {
  const qemu = (kind, count) => underQemu(choosing(kind, count), process.env.SKEIN_QEMU);
  const idle = [await qemu(0, 0), await qemu(0, 0)].at(-1);
  const found = [];
  for (const [kind, name] of KINDS.entries()) {
    const { sum, instructions, millionsASecond } = runInNode(kind, rounds);
    const other = idle.exitCode === 0 ? await qemu(kind, rounds) : undefined;
    if (other && other.output.readBigInt64LE() !== sum)
      throw new Error(`qemu gives another result for ${name}.`);
    found.push({
      name: `speed: ${name} (millions a second)`,
      node: millionsASecond,
      worker:
        instructions / (await page.evaluate((given) => bench.timeWork(...given), [kind, rounds])) / 1000,
      interpreted: runInNode(kind, rounds >> 2, NEVER).millionsASecond,
      qemu: other ? instructions / (other.ms - idle.ms) / 1000 : null,
    });
  }
  rows.push(...found);
  const mean = (figure) =>
    found.slice(0, INTEGER_KINDS).reduce((product, row) => product * row[figure], 1) ** (1 / INTEGER_KINDS);
  ratios.translatedOverInterpreted = mean("node") / mean("interpreted");
  if (idle.exitCode === 0) ratios.integerOverQemu = mean("node") / mean("qemu");
  else console.error("qemu-riscv64 is not installed, so there is nothing to compare with.");
}

function call({ calls }, { rows }) {
  const guest = readProgram(ELF).spawn();
  for (const [name, values] of Object.entries(CALLS)) {
    const start = performance.now();
    for (let done = 0; done < calls; done++) guest.call(...values);
    rows.push({ name: `call: ${name}`, microseconds: (1000 * (performance.now() - start)) / calls });
  }
  guest.dispose();
}

async function crowd({ crowds, seconds }, { rows }, page) {
  for (const count of crowds) {
    const { frames, ...figures } = await page.evaluate((given) => bench.circle(...given), [count, seconds]);
    const { fps, mainMs } = frameFigures([frames]);
    rows.push({ name: `crowd: ${count} guests`, ...figures, fps, mainMs });
  }
}
