import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { startTicker } from "../../src/server/zone/ticker.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.restoreAllMocks().useRealTimers());

test("timers that fire late do not slow the rate", () => {
  const punctual = setTimeout;
  vi.spyOn(globalThis, "setTimeout").mockImplementation((run, delay) => punctual(run, delay + 7));
  const tick = vi.fn();
  const stop = startTicker(50, tick);
  vi.advanceTimersByTime(60_010);
  stop();
  vi.advanceTimersByTime(1000);
  expect(tick).toHaveBeenCalledTimes(1200);
});

test("a long stall is not made up for", () => {
  const tick = vi.fn();
  const stop = startTicker(50, tick);
  const unstalled = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => unstalled() + 10_000);
  vi.advanceTimersByTime(1000);
  stop();
  expect(tick.mock.calls.length).toBeGreaterThanOrEqual(20);
  expect(tick.mock.calls.length).toBeLessThanOrEqual(26);
});
