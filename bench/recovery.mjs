// How soon a tab that stood still for a minute shows current poses again.

import { setTimeout as sleep } from "node:timers/promises";
import { startZone } from "../dist/server.js";
import { whileFrozen } from "../test/support/freeze.js";
import { describeGpu, withPage } from "./support/browser.mjs";

const ENTITIES = 1800;
const RADIUS = 40;
/** At 2 m/s round a circle, so that neither waiting nor extrapolating gets a frozen entity there. */
const RADIANS_PER_MS = 2 / RADIUS / 1000;
const CURRENT_METRES = 0.5;

const source = {
  count: ENTITIES,
  read(index, { position, velocity }) {
    const angle = index + Date.now() * RADIANS_PER_MS;
    Object.assign(position, { x: RADIUS * Math.cos(angle), z: RADIUS * Math.sin(angle) });
    Object.assign(velocity, { x: -2 * Math.sin(angle), z: 2 * Math.cos(angle) });
  },
};

const LINKS = [
  ["packed", "webtransport"],
  ["adr", "webtransport"],
  ["adr", "websocket"],
];

const FREEZES = {
  /** What a long task or a hidden tab does: no frames, while the worker goes on. */
  "main thread": (page, seconds) =>
    page.evaluate(
      (until) => {
        while (Date.now() < until);
      },
      Date.now() + 1000 * seconds,
    ),

  /** What a frozen tab does: the workers stop too. */
  "whole tab": (_, seconds, browser) => whileFrozen(browser, () => sleep(1000 * seconds)),
};

/** Runs in the page: after a long gap, counts frames until every entity is where it should be. */
function watchForRecovery({ ENTITIES, RADIUS, RADIANS_PER_MS, CURRENT_METRES }) {
  const pose = new Pose();
  const isCurrent = (id) => {
    const angle = id + Date.now() * RADIANS_PER_MS;
    const shown = zone.pose(id, pose)?.position;
    return (
      shown &&
      Math.hypot(shown.x - RADIUS * Math.cos(angle), shown.z - RADIUS * Math.sin(angle)) < CURRENT_METRES
    );
  };
  const ids = Array.from({ length: ENTITIES }, (_, id) => id);
  let last = performance.now();
  let back;
  let frames = 0;
  globalThis.recovered = new Promise((resolve) => {
    const { render } = runtime;
    runtime.render = () => {
      render();
      if (performance.now() - last > 2500) back = performance.now();
      last = performance.now();
      if (back !== undefined && ++frames && ids.every(isCurrent))
        resolve({ frames, milliseconds: last - back });
    };
  });
}

export default async function ({ quick, only = "" }) {
  const seconds = quick ? 6 : 60;
  const cases = Object.keys(FREEZES).flatMap((what) =>
    (quick ? LINKS.slice(0, 1) : LINKS).map(([dialect, transport]) => ({
      name: `${what}, ${dialect} over ${transport}`,
      what,
      dialect,
      transport,
    })),
  );
  const servers = {};
  for (const dialect of ["packed", "adr"]) servers[dialect] = await startZone({ port: 0, source, dialect });
  const run = ({ name, what, dialect, transport }) =>
    withPage("test/e2e/pages/client.js", async ({ browser, open }) => {
      const page = await open({ width: 160, height: 90 });
      await page.evaluate(
        ([url, transport]) => join(url, { transport }),
        [servers[dialect].shardsUrl, transport],
      );
      await page.waitForFunction((count) => zone.count === count && runtime.stats().fps > 0, ENTITIES);
      await sleep(1000);
      await page.evaluate(watchForRecovery, { ENTITIES, RADIUS, RADIANS_PER_MS, CURRENT_METRES });
      await FREEZES[what](page, seconds, browser);
      const recovery = await page.evaluate(() => globalThis.recovered);
      return {
        row: { name, frozenSeconds: seconds, ...recovery },
        hardware: await describeGpu(browser, page),
      };
    });

  try {
    const chosen = cases.filter(({ name }) => name.includes(only));
    const results = [];
    // The minutes overlap, but each tab wakes on its own.
    if (quick) for (const each of chosen) results.push(await run(each));
    else
      results.push(...(await Promise.all(chosen.map((each, at) => sleep(6000 * at).then(() => run(each))))));
    return { rows: results.map(({ row }) => row), ratios: {}, hardware: results[0]?.hardware };
  } finally {
    for (const server of Object.values(servers)) await server.close();
  }
}
