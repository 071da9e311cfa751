// Runs the examples in Firefox, and saves a picture of each in .cache/browsers. docs/browsers.md has the results.
//   xvfb-run -a node scripts/browsers.mjs [--backend webgl2|webgpu] [--firefox PROGRAM] [CHECK...]

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { PNG } from "pngjs";
import send from "send";
import { launchFirefox } from "./firefox.mjs";
import { importSource } from "./import-source.mjs";
import { serveExamples } from "./serve-examples.mjs";

const OUTPUT = ".cache/browsers";
const VIEWPORT = { width: 800, height: 450 };
const PATIENCE_MS = 300_000;
/** A canvas that has drawn nothing but its background has fewer. */
const FEWEST_COLOURS = 100;

const { values, positionals } = parseArgs({
  options: {
    backend: { type: "string", default: "webgl2" },
    firefox: { type: "string", default: "firefox-esr" },
  },
  allowPositionals: true,
});
const { backend } = values;

/** Drawing in software takes every core, so a page draws only when `draw` is called. */
function drawOnRequest() {
  Object.defineProperty(globalThis, "runtime", {
    configurable: true,
    set(runtime) {
      const { render } = runtime;
      let drawn;
      globalThis.draw = () => new Promise((resolve) => (drawn = resolve));
      runtime.render = () => {
        if (drawn) drawn(render());
        else runtime.camera.updateMatrixWorld();
        drawn = undefined;
      };
      Object.defineProperty(globalThis, "runtime", { value: runtime });
    },
  });
}

async function eventually(claim, isTrue) {
  const end = Date.now() + PATIENCE_MS;
  while (!(await Promise.race([isTrue(), sleep(PATIENCE_MS, false, { ref: false })]))) {
    if (complaints.length > 0) throw new Error(complaints.join("\n"));
    if (Date.now() > end) throw new Error(`It never came true that ${claim}`);
    await sleep(250);
  }
}

/** Until a page has started, a condition finds none of its globals, and throws. */
function until(page, condition, given) {
  return eventually(condition, () => page.evaluate(condition, given).catch(() => false));
}

async function open(url) {
  const page = await firefox.newPage({ viewport: VIEWPORT });
  opened.push(page);
  page.onLog((level, text) =>
    level === "error" ? complaints.push(text) : console.error(`  ${level}: ${text}`),
  );
  await page.addInitScript(drawOnRequest);
  await page.goto(url);
  return page;
}

async function openExample(name, query) {
  const page = await open(await examples.addressOf(name, { ...query, backend, quality: "full" }));
  await until(page, (backend) => runtime.backend === backend, backend);
  return page;
}

async function press(page, key) {
  await page.keyboard.down(key);
  await page.keyboard.up(key);
}

function countColours(picture) {
  const { data, width, height } = PNG.sync.read(picture);
  const colours = new Set();
  for (let y = height / 3; y < (2 * height) / 3; y++)
    for (let x = 0.4 * width; x < 0.6 * width; x++) colours.add(data.readUInt32LE(4 * (width * y + x)));
  return colours.size;
}

async function look(page, name) {
  await eventually("the middle of the picture is drawn", async () => {
    await page.evaluate(() => globalThis.draw?.().then(draw));
    const picture = await page.screenshot();
    writeFileSync(`${OUTPUT}/${name}-${backend}.png`, picture);
    return countColours(picture) >= FEWEST_COLOURS;
  });
}

/** Serves a built site with none of the isolation headers, and a shard list whose certificate is wrong. */
async function startBareHost(root) {
  const list = await (await fetch(new URL("/shards", examples.url))).json();
  list.data.shards[0].cert_hash = Buffer.alloc(32).toString("base64");
  const server = createServer((request, response) => {
    if (request.url === "/shards") response.end(JSON.stringify(list));
    else send(request, request.url, { root }).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  opened.push(server);
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Each throws, or says what it saw. */
const checks = {
  async swarm() {
    const page = await openExample("swarm");
    await until(page, () => zone.count === 300 && lanterns.bodies.pose(0).velocity.length() > 0);
    await until(page, () => eels.guests.pose(eels.eels[0].at(-1).id).position.z < 5);
    await look(page, "swarm");
    await until(page, async () => {
      const { x, y } = runtime.projectWorldToScreen(lanterns.bodies.pose(Date.now() % 10).position);
      return (await Promise.all([runtime.pick(x, y), draw()]))[0] !== null;
    });
    await press(page, "p");
    await page.keyboard.down("w");
    await until(page, () => zone.pose(zone.play().id).velocity.length() > 5);
    await page.keyboard.up("w");
    await press(page, "o");
    await until(page, () => runtime.stats().threads.some(({ name }) => name === "overlay"));
    await look(page, "operator");
    return `picked, swam and operated over ${await page.evaluate(() => zone.status.transport)}`;
  },

  async tabletop() {
    const page = await openExample("tabletop");
    const chromium = await (await importSource("src/cli/browser/launch.ts")).launchBrowser();
    opened.push(chromium);
    const other = await chromium.newPage({ viewport: { width: 64, height: 64 } });
    await other.addInitScript(drawOnRequest);
    await other.goto(await examples.addressOf("tabletop"));
    for (const tab of [page, other]) await until(tab, () => table.status.players.length === 2);
    for (let round = 1; round <= 5; round++) {
      for (const tab of [page, other]) await press(tab, "t");
      for (const tab of [page, other])
        await until(tab, (least) => table.status.checksAgreed >= least, 4 * round);
    }
    const { checksAgreed, checksFailed } = await page.evaluate(() => table.status);
    if (checksFailed > 0) throw new Error(`${checksFailed} checks failed.`);
    await look(page, "tabletop");
    const transport = await page.evaluate(() => table.stats().transport);
    return `${checksAgreed} checks agreed with Chromium ${chromium.version()} over ${transport}`;
  },

  async town() {
    const page = await openExample("town", { walkers: 200, profile: "" });
    await until(page, async () => (await crowd.stats()).complete > 100);
    await until(page, () => document.querySelector("[aria-label=Profiler]").textContent.includes("nav"));
    await look(page, "town");
    return "the crowd walks, under the profiler";
  },

  async arpg() {
    const page = await openExample("arpg", { horde: 30, wave: 1 });
    await page.keyboard.down("w");
    await until(page, () => game.horde.ghouls.size > 0);
    await page.keyboard.up("w");
    await look(page, "arpg");
    return "the hero ran, and woke a wave";
  },

  async stream() {
    const page = await openExample("stream");
    await until(page, (width) => stream.frame.width === width, VIEWPORT.width);
    await look(page, "stream");
    return `${await page.evaluate(() => stream.frame.instances)} instances`;
  },

  async site() {
    execFileSync(process.execPath, [
      "dist/cli.js",
      "build",
      "examples/starter",
      "--outdir",
      `${OUTPUT}/site`,
    ]);
    const page = await open(await startBareHost(`${OUTPUT}/site`));
    await until(page, () => document.querySelector("output").value === "300 entities, live");
    await look(page, "starter");
    return "isolated by the service worker, and live in spite of a wrong certificate";
  },
};

mkdirSync(OUTPUT, { recursive: true });
const opened = [];
const complaints = [];
// Left alone, Firefox refuses a software rasteriser, and has no WebGPU on Linux.
const firefox = await launchFirefox(values.firefox, {
  "webgl.force-enabled": true,
  ...(backend === "webgpu" && { "dom.webgpu.enabled": true, "gfx.webgpu.ignore-blocklist": true }),
});
const examples = await serveExamples("--entities", "300");
console.log(`Firefox ${firefox.version()} on ${backend}`);
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(checks)) {
    try {
      const seen = await checks[name]();
      if (complaints.length > 0) throw new Error(complaints.join("\n"));
      console.log(`ok      ${name}: ${seen}`);
    } catch (error) {
      console.log(`FAILED  ${name}: ${error.message}`);
      process.exitCode = 1;
    }
    for (const part of opened.splice(0)) await part.close();
    complaints.length = 0;
  }
} finally {
  examples.close();
  await firefox.close();
}
