import { setTimeout as sleep } from "node:timers/promises";
import { startZone } from "../../dist/server.js";
import { meanAndP99 } from "../support/figures.mjs";
import { SteeringSwarm } from "./swarm.js";

const TICK_MS = 50;
const REPLACED_SHARE = 0.1;
const REPLACING_TICKS = 10;
const LONGEST_FILL_SECONDS = 25;
const REPAIR_MS = 1000;

/** Notes when each tick happened, by the clock that the page has too. */
class TimedSwarm extends SteeringSwarm {
  tickTimes = [];

  step() {
    this.tickTimes[this.tick + 1] = Date.now();
    super.step();
  }

  /** When the zone was at this point of its own time. */
  wallMsAt(seconds) {
    const ticks = (1000 * seconds) / TICK_MS;
    const tick = Math.min(Math.floor(ticks), this.tick - 1);
    return this.tickTimes[tick] + (ticks - tick) * (this.tickTimes[tick + 1] - this.tickTimes[tick]);
  }
}

/** One zone and one page, over WebTransport. Returns a row of the report. */
export async function runSession(open, { name, entities, settleSeconds, seconds, ...options }) {
  const source = new TimedSwarm(entities);
  const zone = await startZone({ port: 0, source, ...options });
  const page = await open({ width: 64, height: 64 });
  try {
    if (zone.certHash === null) throw new Error("This benchmark needs WebTransport, and so Deno.");
    await page.evaluate((given) => bench.join(...given), [zone.url, zone.certHash, entities]);
    const joinedAt = performance.now();
    const fillSeconds = () => (performance.now() - joinedAt) / 1000;
    // Whoever is still missing afterwards counts as the largest error.
    while (fillSeconds() < LONGEST_FILL_SECONDS && (await page.evaluate(() => bench.count())) < entities)
      await sleep(TICK_MS);
    const filled = { fillSeconds: fillSeconds() };
    await sleep(1000 * settleSeconds);

    const start = { cpu: process.cpuUsage(), tick: zone.tick, at: performance.now() };
    const { moments, errors, ...seen } = await page.evaluate((seconds) => bench.measure(seconds), seconds);
    const { user, system } = process.cpuUsage(start.cpu);
    const ticks = zone.tick - start.tick;
    const row = {
      name,
      entities,
      ...filled,
      ...seen,
      bytesPerEntitySecond: seen.bytesPerSecond / entities,
      ticksPerSecond: (1000 * ticks) / (performance.now() - start.at),
      serverMsPerTick: (user + system) / 1000 / ticks,
    };
    // The 100-byte dialects have no clock, so the moment that they show is not known.
    if (moments.length === 0) return row;
    const trail = meanAndP99(
      moments.map(({ wallMs, shownSeconds }) => wallMs - source.wallMsAt(shownSeconds)),
    );
    const strays = options.link?.loss && (await replaceAndCountStrays(zone, source, page, options.link));
    return { ...row, ...errors, trailMs: trail.mean, trailP99Ms: trail.p99, ...strays };
  } finally {
    await page.close();
    await zone.close();
  }
}

/** Replaces some entities while packets are still being lost, ends the loss, and checks who is there. */
async function replaceAndCountStrays(zone, source, page, link) {
  const { ids, count } = source;
  for (let turn = 0; turn < REPLACING_TICKS; turn++) {
    for (let index = turn; index < count; index += REPLACING_TICKS / REPLACED_SHARE) ids[index] += count;
    await sleep(TICK_MS);
  }
  zone.setLink({ ...link, loss: 0 });
  await sleep(REPAIR_MS);
  return page.evaluate((ids) => bench.countStrays(JSON.parse(ids)), JSON.stringify([...ids]));
}
