// The example game as it is played, in its last fight, with the whole horde on its feet.

import { readFile } from "node:fs/promises";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

const FULL = { backends: ["webgpu", "webgl2"], horde: 400, seconds: 3, viewport: FULL_HD };
const QUICK = { backends: ["webgpu"], horde: 40, seconds: 2, viewport: TINY };

export default function ({ quick, only = "" }) {
  const { backends, horde, seconds, viewport } = quick ? QUICK : FULL;
  return withPage("bench/arpg/page.js", async ({ browser, open, files }) => {
    const read = (name) => readFile(`examples/arpg/${name}`);
    for (const name of ["style.css", "crypt.nav", "guard.jsonld"]) files.set(name, await read(name));
    files.set("game.html", `${await read("index.html")}`.replace("./main.ts", "./page.js"));
    files.set("index.html", "<!doctype html><link rel=icon href=data:,>");

    const rows = [];
    for (const backend of backends.filter((name) => name.includes(only))) {
      const page = await open(viewport);
      await page.goto(`${page.url()}game.html?wave=3&quality=full&horde=${horde}&backend=${backend}`);
      await page.waitForFunction(() => globalThis.bench);
      const { frames, used, ...figures } = await page.evaluate((given) => bench.fight(given), seconds);
      if (figures.litShare < 0.5) throw new Error(`The game drew nothing on ${used}.`);
      rows.push({ name: `horde of ${horde}, ${used}`, ...frameFigures([frames]), ...figures });
      await page.close();
    }
    return { rows, ratios: {}, hardware: await describeGpu(browser, await open(TINY)) };
  });
}
