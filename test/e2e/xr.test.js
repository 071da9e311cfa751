import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { startSkein } from "../node/support/processes.ts";
import { newPage, openClient } from "./support.js";

const IWER = readFileSync("node_modules/iwer/build/iwer.min.js", "utf8");
const HEADSET = `${IWER};
  globalThis.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
  device.installRuntime({ forceInstall: true });`;
const [WIDTH, HEIGHT] = [320, 160];
const [HEAD, RIGHT_HAND] = [253, 255];

/** The share of one eye's pixels that are lit, and the share that differ from the other eye's. */
function compareEyes(screenshot) {
  const { data } = PNG.sync.read(screenshot);
  let [lit, different] = [0, 0];
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 0; x < WIDTH / 2; x++) {
      const [left, right] = [x, x + WIDTH / 2].map((column) => data[4 * (y * WIDTH + column) + 2]);
      if (Math.min(left, right) > 20) lit++;
      if (Math.abs(left - right) > 30) different++;
    }
  }
  return { lit: (2 * lit) / (WIDTH * HEIGHT), different: (2 * different) / (WIDTH * HEIGHT) };
}

test("the swarm enters VR from WebGPU, another tab sees the hand move, and leaving restores the page", async () => {
  const flags = ["--no-open", "--port", "0", "--entities", "30", "--avatars", "3", "--json"];
  const { url } = await startSkein(["dev", ...flags]).ready();
  const page = await newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  await page.addInitScript(HEADSET);
  await page.goto(`${url}?quality=full`);
  await page.locator('button[data-state="ready"]').dispatchEvent("click");
  await expect
    .poll(() => page.evaluate(() => [xr.button.textContent, runtime.backend]))
    .toEqual(["Leave VR", "webgl2"]);
  await expect.poll(() => page.evaluate(() => avatars.count)).toBe(3);

  const other = await openClient({ script: "watcher", viewport: { width: 16, height: 16 } });
  await other.evaluate((url) => watch(url), new URL("/shards", url).href);
  const seen = (kind) =>
    other.evaluate(
      async (kind) => (await zone.inspectAll()).find((each) => each.class === kind)?.position,
      kind,
    );
  const handFromHead = async () => {
    const [head, hand] = [await seen(HEAD), await seen(RIGHT_HAND)];
    return head && hand?.map((metres, axis) => metres - head[axis]);
  };
  for (const [x, y, z] of [
    [0.4, -0.5, -0.2],
    [0.05, -0.1, -0.35],
  ]) {
    await page.evaluate(([x, y, z]) => void device.controllers.right.position.set(x, 1.6 + y, z), [x, y, z]);
    // A controller's grip is a few centimetres from the place that the emulator is given.
    const distance = async () =>
      Math.hypot(...((await handFromHead()) ?? [9]).map((m, axis) => m - [x, y, z][axis]));
    await expect.poll(distance).toBeLessThan(0.12);
  }

  const eyes = compareEyes(await page.screenshot({ timeout: 90_000 }));
  expect(eyes.lit).toBeGreaterThan(0.8);
  expect(eyes.different).toBeGreaterThan(0.005);

  await page.evaluate(() => device.controllers.left.updateAxes("thumbstick", 0, -1));
  await page.waitForFunction(() => xr.leftHand.stick.y === 1, null, { polling: 50 });
  await page.evaluate(() => device.controllers.left.updateAxes("thumbstick", 0, 0));
  await expect.poll(async () => (await seen(HEAD))[1]).toBeCloseTo(1.6, 1);
  await expect.poll(() => page.evaluate(() => xr.rig.position.y)).toBeCloseTo(0, 1);

  await page.evaluate(() => xr.button.click());
  const state = () => [xr.state, runtime.backend, runtime.camera.fov, zone.count, runtime.canvas.width];
  await expect.poll(() => page.evaluate(state)).toEqual(["ready", "webgpu", 52, 30, WIDTH]);
  await expect.poll(() => seen(HEAD)).toBeUndefined();
  await page.waitForFunction(() => runtime.renderer.info.render.calls > 0);
  await page.screenshot({ timeout: 90_000 });
  expect(complaints).toEqual([]);
});
