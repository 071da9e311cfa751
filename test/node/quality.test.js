import { expect, test } from "vitest";
import { QUALITIES, QualityGovernor } from "../../src/main/quality.ts";

const VSYNC = 1000 / 60;

/** Runs frames that cost `costOf(level, frame)` on a 60 Hz display. Returns the level of each. */
function levelsOver(seconds, costOf) {
  const governor = new QualityGovernor(VSYNC);
  const levels = [];
  for (let time = 0; time < 1000 * seconds; ) {
    governor.record({ time });
    levels.push(QUALITIES.indexOf(governor.quality));
    time += VSYNC * Math.ceil(costOf(levels.at(-1), levels.length) / VSYNC);
  }
  return levels;
}

const shareAt = (levels, level) => levels.filter((each) => each === level).length / levels.length;

test("a GPU that keeps up stays at full quality, through hitches and a hidden tab", () => {
  expect(
    shareAt(
      levelsOver(200, (_, frame) => (frame === 500 ? 60_000 : frame % 97 === 0 ? 200 : 10)),
      0,
    ),
  ).toBe(1);
});

test("a weak GPU settles on the best level that holds the budget, and seldom tries a better one", () => {
  const levels = levelsOver(300, (level) => [60, 40, 22, 15, 10, 5][level]);
  expect(shareAt(levels, 3)).toBeGreaterThan(0.97);
  expect(Math.max(...levels)).toBe(3);
});

test("quality returns when the load goes", () => {
  const levels = levelsOver(60, (level, frame) => (frame < 300 ? [90, 70, 50, 30, 20, 15][level] : 5));
  expect([Math.max(...levels), levels.at(-1)]).toEqual([5, 0]);
});

test("quality is not given up for nothing on a display that is held to 30 Hz", () => {
  expect(
    shareAt(
      levelsOver(300, () => 30),
      0,
    ),
  ).toBeGreaterThan(0.97);
});
