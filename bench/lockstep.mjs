// Real tabs play one game through a real relay, behind a lossy link. The relay's clock runs fast.

import { startRelay } from "../dist/server.js";
import { importSource } from "../scripts/import-source.mjs";
import { describeGpu, withPage } from "./support/browser.mjs";
import { TINY } from "./support/figures.mjs";

const { PLANTED_AT } = await importSource("bench/lockstep/module.js");

const LINK = { loss: 0.05, delayMs: 50, jitterMs: 10 };
const PEERS = [
  { place: "worker" },
  { place: "worker" },
  { place: "page" },
  { place: "worker", transport: "websocket" },
];
const FULL = { steps: 100_000, speed: 15, needsImpact: true };
/** Four peers on two cores fall behind at the full speed, and each join takes seconds. */
const QUICK = { steps: 3000, speed: 5, needsImpact: false };
const MOST_JOINS = 200;

export default function ({ quick, only = "" }) {
  const cases = {
    "four peers, one killed, one joining": (open) => endure(open, quick ? QUICK : FULL),
    "a planted bit": plant,
    "input delay": inputDelay,
  };
  return withPage("bench/lockstep/page.js", async ({ browser, open }) => {
    const rows = [];
    for (const [name, measure] of Object.entries(cases)) {
      if (name.includes(only) && !(quick && name === "input delay"))
        rows.push({ name, ...(await measure(() => open(TINY))) });
    }
    return {
      rows,
      ratios: {},
      hardware: await describeGpu(browser, await open(TINY)),
      failed: rows.some(({ ok }) => !ok),
    };
  });
}

async function withGame(open, peers, speed, use) {
  const relay = await startRelay({ port: 0, link: LINK, speed });
  const join = (page, peer) =>
    page.evaluate((given) => bench.join(given), { relay: relay.shardsUrl, ...peer });
  const pages = [];
  try {
    for (const peer of peers) {
      pages.push(await open());
      await join(pages.at(-1), peer);
      await pages.at(-1).evaluate(() => bench.play());
    }
    return await use({ pages, join });
  } finally {
    await Promise.all(pages.map((page) => page.close()));
    await relay.close();
  }
}

const reach = (page, step) =>
  page.waitForFunction((step) => bench.steps() >= step, step, { polling: 20, timeout: 900_000 });
const readAll = (pages) => Promise.all(pages.map((page) => page.evaluate(() => bench.read())));

function endure(open, { steps, speed, needsImpact }) {
  return withGame(open, PEERS, speed, async ({ pages, join }) => {
    const start = performance.now();
    const first = await pages[3].evaluate(() => bench.steps());
    await reach(pages[1], first + steps / 3);
    // The oldest, whose word breaks ties. A crash sends the relay no goodbye.
    const victim = pages[0];
    const [killed] = await readAll([victim]);
    const crashed = new Promise((resolve) => victim.once("crash", resolve));
    (await victim.context().newCDPSession(victim)).send("Page.crash").catch(() => {});
    await crashed;

    // When its snapshot is taken cannot be aimed at this speed, so it joins again until that falls in an impact.
    const late = await open();
    pages.push(late);
    let joined = await join(late, { place: "worker" });
    let joins = 1;
    const isAsWanted = () => joined.isMidImpact || !needsImpact;
    for (; !isAsWanted() && joins < MOST_JOINS; joins++) {
      await late.evaluate(() => bench.leave());
      joined = await join(late, { place: "worker" });
    }
    await late.evaluate(() => bench.play());

    const living = pages.slice(1);
    for (const page of living) await reach(page, Math.max(first + steps, joined.joinedAt + steps / 4));
    const peers = await readAll(living);
    const sum = (figure) => [killed, ...peers].reduce((total, peer) => total + figure(peer), 0);
    const figures = {
      steps: Math.min(...peers.map((peer) => peer.steps)) - first,
      seconds: (performance.now() - start) / 1000,
      killedAt: killed.steps,
      joinedAt: joined.joinedAt,
      joins,
      isMidImpact: joined.isMidImpact,
      checksAgreed: sum((peer) => peer.checksAgreed),
      joinerAgreed: peers.at(-1).checksAgreed,
      mismatches: sum((peer) => peer.checksFailed),
      errors: sum((peer) => peer.errors.length),
    };
    for (const { errors } of peers) for (const error of errors) console.error(error);
    return {
      ...figures,
      ok: isAsWanted() && figures.joinerAgreed > 0 && figures.mismatches + figures.errors === 0,
    };
  });
}

function plant(open) {
  return withGame(open, [{ place: "worker", isFaulty: true }, ...PEERS.slice(1, 3)], 4, async ({ pages }) => {
    await pages[0].waitForFunction(() => bench.read().mismatches.length > 0, null, {
      polling: 20,
      timeout: 120_000,
    });
    const [{ steps: repairedBy, checksAgreed }] = await readAll(pages);
    await reach(pages[0], repairedBy + 600);
    const [faulty, ...others] = await readAll(pages);
    const [{ step, bodies }] = faulty.mismatches;
    const agreedAfter = faulty.checksAgreed - checksAgreed;
    const isNamed = step === PLANTED_AT + 1 && bodies.includes(faulty.planted);
    const isRepaired =
      faulty.checksFailed === 1 && agreedAfter > 0 && others.every((peer) => peer.checksFailed === 0);
    return {
      plantedIn: PLANTED_AT + 1,
      namedStep: step,
      bodiesNamed: bodies.length,
      repairedBy,
      agreedAfter,
      ok: isNamed && isRepaired,
    };
  });
}

function inputDelay(open) {
  return withGame(open, PEERS.slice(0, 2), 1, async ({ pages }) => {
    const samples = [];
    for (let step = 300; step < 900; step += 6) {
      await reach(pages[0], step);
      samples.push((await readAll(pages))[0]);
    }
    const mean = (name) => samples.reduce((total, sample) => total + sample[name], 0) / samples.length;
    return {
      roundTripMs: 2 * LINK.delayMs + LINK.jitterMs,
      inputDelayMs: mean("inputDelayMs"),
      bufferMs: mean("bufferMs"),
      ok: samples.at(-1).checksFailed === 0,
    };
  });
}
