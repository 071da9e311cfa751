import { expect, test } from "vitest";
import { startSkein } from "../node/support/processes.ts";
import { drawOnRequest, newPage, openClient } from "./support.js";

test("in the swarm example you swim by keyboard, gamepad and touch, and another tab sees you", async () => {
  const { url } = await startSkein(["dev", "--no-open", "--port", "0", "--entities", "20", "--json"]).ready();
  const page = await newPage({
    viewport: { width: 240, height: 440 },
    hasTouch: true,
    deviceScaleFactor: 0.5,
  });
  // A file that is saved meanwhile would reload the page, and end the swim.
  await page.route(/live-reload/, (route) => route.abort());
  await drawOnRequest(page);
  await page.goto(`${url}?backend=webgl2`);
  const watcher = await openClient({ viewport: { width: 32, height: 32 } });
  await watcher.evaluate((shards) => join(shards), new URL("/shards", url).href);

  await page.waitForFunction(() => globalThis.zone?.count === 20);
  await page.keyboard.press("p");
  const avatarId = () => page.evaluate(() => zone.play().id);
  const seen = (read) => expect.poll(async () => watcher.evaluate(read, await avatarId()));
  const comesToRest = () => seen((id) => id && zone.pose(id)?.velocity.length()).toBe(0);
  const levelSpeed = (id) => zone.pose(id)?.velocity.setY(0).length();
  await comesToRest();

  await page.keyboard.down("w");
  await seen(levelSpeed).toBeGreaterThan(5);
  await page.keyboard.up("w");
  await comesToRest();

  await page.evaluate(() => {
    globalThis.pad = { axes: [0.5, 0], buttons: [] };
    navigator.getGamepads = () => [null, pad];
    dispatchEvent(new Event("gamepadconnected"));
  });
  await seen(levelSpeed).toBeCloseTo(3, 0.5);
  await page.evaluate(() => pad.axes.fill(0.05));
  await comesToRest();

  const { x, y, width } = await page.locator("#stick").boundingBox();
  const touch = await page.context().newCDPSession(page);
  await touch.send("Input.dispatchTouchEvent", {
    type: "touchStart",
    touchPoints: [{ x: x + width / 2, y: y + 4 }],
  });
  await seen(levelSpeed).toBeGreaterThan(5);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await comesToRest();

  await page.keyboard.press("p");
  await expect.poll(() => watcher.evaluate(() => zone.count)).toBe(20);
});
