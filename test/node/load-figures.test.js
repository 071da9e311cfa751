import { expect, test } from "vitest";
import { Player } from "../../src/cli/load/player.ts";
import { Recorder } from "../../src/cli/load/recorder.ts";
import { nextTrial } from "../../src/cli/load/search.ts";
import { Tally } from "../../src/cli/load/tally.ts";
import { judge, parseThreshold } from "../../src/cli/load/thresholds.ts";
import { Logbook } from "../../src/shared/load/logbook.ts";
import { Board } from "../../src/shared/net-board.ts";
import { Arrivals } from "../../src/workers/net/core/packed/arrivals.ts";
import { ZoneClock } from "../../src/workers/net/core/packed/zone-clock.ts";

test("percentiles are of all samples, so one slow player in fifty decides the p99", () => {
  const tally = new Tally(3);
  for (let player = 0; player < 50; player++)
    tally.sample("frame_ms", Array(100).fill(player === 7 ? 500 : 10));
  const judged = (expr) => judge(parseThreshold(expr), tally);
  expect(judged("frame_ms.p99<20")).toMatchObject({ ok: false, value: 500 });
  expect(judged("frame_ms.p97.5 < 20").value).toBeCloseTo(10, 1);
  expect(judged("frame_ms.mean<20")).toMatchObject({ ok: true, value: 19.8 });
  expect(judged("mismatches<1")).toMatchObject({ ok: false, value: null });
});

test.each([
  ["frame_ms.p999<20", /"p999".*p99\.9/],
  ["frame_ms.p0<20", /"p0"/],
  ["frame_ms<20", /no statistic/],
  ["errors.p99<1", /count or rate/],
  ["frame_ms.p99<20ms", /no unit/],
  ["frame_ms{tab}.p99<20", /\{tabs\}/],
  ["frame_ms.p99", /cannot be read.*pose_age_ms/],
])("the threshold %s is refused", (expr, message) => {
  expect(() => parseThreshold(expr)).toThrow(message);
});

test("a player that stalls has as many pose ages as one that does not, and they grow", () => {
  const agesOf = (isStalled) => {
    const log = new Logbook(0);
    for (let now = 1000; now <= 4000; now += 50) if (!isStalled(now)) log.notePoses(now, now - 10);
    return log.take().samples.pose_age_ms;
  };
  const [steady, stalled] = [agesOf(() => false), agesOf((now) => now > 2000 && now < 4000)];
  expect(stalled.length).toBe(steady.length);
  expect(Math.max(...steady)).toBeLessThanOrEqual(60);
  expect(Math.max(...stalled)).toBeGreaterThan(1950);
});

test("a queue that stands for long still counts in the age of the state", () => {
  const board = new Float64Array(Object.keys(Board).length);
  const clock = new ZoneClock(board);
  const ageOnArrival = (tick, queueMs) => {
    const now = 7000 + 50 * tick + 20 + queueMs;
    clock.hear({ tick, tickStartedAt: 50 * tick, sentAfterMs: 0, roundTripMs: 40 + queueMs }, now);
    return now - board[Board.freshAt];
  };
  expect(ageOnArrival(1, 0)).toBe(20);
  for (let tick = 2; tick < 200; tick++) ageOnArrival(tick, 800);
  expect(ageOnArrival(200, 800)).toBeCloseTo(820, -1);
});

test("a packet that is overtaken or repeated is not lost", () => {
  const arrivals = new Arrivals();
  const lost = [1, 2, 5, 3, 3, 6, 7].reduce((sum, sequence) => sum + arrivals.add(sequence, 0), 0);
  expect([lost, arrivals.runs()]).toEqual([1, [3, 1, 3]]);
});

test.each([0, 1, 37, 124, 125, 1234, 1999, 2000])(
  "a search comes within 5%% of a capacity of %i",
  (capacity) => {
    let [passed, failed, trials] = [0, undefined, 0];
    for (
      let count = nextTrial(0, failed, 2000);
      count !== undefined;
      count = nextTrial(passed, failed, 2000)
    ) {
      if (count <= capacity) passed = count;
      else failed = count;
      expect(++trials).toBeLessThan(11);
    }
    expect(passed).toBeGreaterThanOrEqual(0.95 * capacity);
  },
);

test("a tab that had joined, and whose page starts afresh, has failed", async () => {
  const player = new Player(0, "tab", new Recorder(1, 1), undefined);
  await player.start({ start: async () => ({ machine: "here" }) }, Promise.resolve({}));
  const log = new Logbook(0);
  log.join(1);
  player.hear(log.take());
  expect(player.isPlaying).toBe(true);
  player.hear(new Logbook(0).take());
  expect(player.failure).toMatch(/reloaded or left/);
});
