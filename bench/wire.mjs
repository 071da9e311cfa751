// What the wire carries, over real WebTransport, and how fast 100-byte records are decoded.

import { withPage } from "./support/browser.mjs";
import { runSession } from "./wire/session.mjs";

/** One 100-byte record at each tick. */
const SEED_BYTES_PER_ENTITY_SECOND = 2000;
const SEED_ENTITIES = 1800;
const BUDGET = SEED_ENTITIES * SEED_BYTES_PER_ENTITY_SECOND;
const ENTITIES = 100_000;
const ALLOWED_P99_CM = 10;

export default function ({ quick, only = "" }) {
  const times = quick ? { settleSeconds: 1.5, seconds: 2.5 } : { settleSeconds: 3, seconds: 8 };
  const full = { entities: ENTITIES, bytesPerSecond: BUDGET, ...times };
  const sessions = [
    { name: "100-byte records", entities: SEED_ENTITIES, dialect: "adr", settleSeconds: 0.3, seconds: 1 },
    { name: "packed in 3.6 MB/s", ...full },
    { name: "the same, 5% loss and 100 ms", ...full, link: { loss: 0.05, delayMs: 100 } },
    ...(quick ? [] : [{ name: "a million", entities: 1_000_000, settleSeconds: 5, seconds: 6 }]),
  ];

  return withPage("bench/wire/page.js", async ({ browser, open }) => {
    const rows = [];
    const ratios = {};
    if ("decode".includes(only)) {
      const page = await open({ width: 64, height: 64 });
      rows.push(...(await page.evaluate((rounds) => bench.compareDecoders(rounds), quick ? 11 : 31)));
      ratios.decodeOverSeed = rows[1].recordsPerSecond / rows[0].recordsPerSecond;
      await page.close();
    }
    for (const session of sessions)
      if (session.name.includes(only)) rows.push(await runSession(open, session));
    if ("fewest bytes".includes(only)) {
      const fewest = await findFewestBytes(open, { entities: quick ? ENTITIES / 5 : ENTITIES, ...times });
      rows.push(fewest);
      ratios.entitiesPerByteOverSeed = SEED_BYTES_PER_ENTITY_SECOND / fewest.bytesPerEntitySecond;
    }
    return { rows, ratios, hardware: { browser: `Chromium ${browser.version()}` } };
  });
}

/** The error is nearly in proportion to the zone's tolerance, so each try aims the next. */
async function findFewestBytes(open, work) {
  const passes = [];
  let toleranceMetres = ALLOWED_P99_CM / 100;
  for (let tries = 0; tries < 2 || (passes.length === 0 && tries < 5); tries++) {
    const row = await runSession(open, { name: "fewest bytes for 10 cm", toleranceMetres, ...work });
    if (row.p99Cm <= ALLOWED_P99_CM) passes.push({ ...row, toleranceMetres });
    toleranceMetres *= Math.max(0.5, (0.98 * ALLOWED_P99_CM) / row.p99Cm);
  }
  if (passes.length === 0) throw new Error(`No tolerance held the p99 error to ${ALLOWED_P99_CM} cm.`);
  return passes.sort((a, b) => a.bytesPerSecond - b.bytesPerSecond)[0];
}
