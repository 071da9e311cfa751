// Takes the pictures of the README and the gallery, in docs/images. Run it on a GPU, after a build.
//   node scripts/screenshot.mjs [--outdir FOLDER] [EXAMPLE...]

import { parseArgs } from "node:util";
import { importSource } from "./import-source.mjs";
import { serveExamples } from "./serve-examples.mjs";

const VIEWPORT = { width: 1440, height: 720 };
const PLAIN = "#gallery { display: none } canvas { outline: none !important }";
const NO_PANELS = "aside, .card, body > output, body > output + p { visibility: hidden }";

const afterSeconds = (page, seconds) =>
  page.waitForFunction((time) => performance.now() > time, 1000 * seconds);

/** Each example's query, and how it comes to a moment worth showing. */
const SHOTS = {
  // By then the schools have formed.
  swarm: { hasPanel: true, stage: (page) => afterSeconds(page, 8) },
  starter: { stage: (page) => afterSeconds(page, 8) },
  town: { stage: (page) => afterSeconds(page, 10) },
  stream: {
    async stage(page) {
      await afterSeconds(page, 4);
      await page.keyboard.press("Enter");
      await page.waitForTimeout(1200);
    },
  },
  tabletop: {
    async stage(page) {
      for (let guest = 0; guest < 2; guest++) await (await page.context().newPage()).goto(page.url());
      await page.bringToFront();
      await page.waitForFunction(() => table.status.players.length === 3);
      for (let toss = 0; toss < 6; toss++) await page.keyboard.press("t", { delay: 250 });
    },
  },
  arpg: {
    query: { wave: 3 },
    async stage(page) {
      await page.evaluate(async () => {
        // By then he stands by the last brazier, and two steps light it.
        await game.clock.wait(1);
        game.hero.hurt = () => {};
        game.hero.walkTo({ ...game.hero.actor.position, z: game.hero.actor.position.z - 2 });
      });
      await page.waitForFunction(() => game.horde.ghouls.size > 250);
      await page.waitForTimeout(6000);
      await page.keyboard.press("e", { delay: 350 });
    },
  },
};

const options = { outdir: { type: "string", default: "docs/images" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const { launchBrowser } = await importSource("src/cli/browser/launch.ts");
const examples = await serveExamples("--entities", "2700");
let browser;
try {
  browser = await launchBrowser();
  // On some hosts the GPU process restarts at its first use.
  await (await browser.newPage()).evaluate(() => void document.createElement("canvas").getContext("webgl2"));
  for (const name of positionals.length > 0 ? positionals : Object.keys(SHOTS)) {
    const context = await browser.newContext({ viewport: VIEWPORT });
    // On a server's GPU, headless Chromium leaves a WebGPU canvas blank.
    await context.addInitScript(() => delete Navigator.prototype.gpu);
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    await page.goto(await examples.addressOf(name, { quality: "full", ...SHOTS[name].query }));
    await page.addStyleTag({ content: SHOTS[name].hasPanel ? PLAIN : PLAIN + NO_PANELS });
    if (name !== "starter") await page.waitForFunction(() => globalThis.runtime);
    await SHOTS[name].stage(page);
    await page.screenshot({ path: `${values.outdir}/${name}.jpg`, quality: 86 });
    await context.close();
  }
} finally {
  await browser?.close();
  examples.close();
}
