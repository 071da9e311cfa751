import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { startZone } from "../../src/server/index.ts";
import { listSource } from "../node/support/packed-rig.js";
import { startSkein } from "../node/support/processes.ts";
import { closedAfter, complaintsOf, drawOnRequest, newPage, openClient } from "./support.js";

const IWER = readFileSync("node_modules/iwer/build/iwer.min.js", "utf8");
const HEADSET = `${IWER};
  globalThis.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
  device.installRuntime({ forceInstall: true });`;
const [WIDTH, HEIGHT] = [320, 160];
const [HEAD, RIGHT_HAND] = [253, 255];

/** The share of one eye's pixels that are lit, and the share that differ from the other eye's. */
function compareEyes(address) {
  const { data } = PNG.sync.read(Buffer.from(address.split(",")[1], "base64"));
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

/** For each eye, the mean column of its red pixels within `rows`, from the middle of its view. Null if it has none. */
function redColumns(screenshot, [top, bottom]) {
  const { data } = PNG.sync.read(screenshot);
  return [0, WIDTH / 2].map((first) => {
    const columns = [];
    for (let y = top; y < bottom; y++) {
      for (let x = 0; x < WIDTH / 2; x++)
        if (data[4 * (y * WIDTH + first + x)] > 200) columns.push(x + 0.5 - WIDTH / 4);
    }
    return columns.length === 0 ? null : columns.reduce((sum, x) => sum + x) / columns.length;
  });
}

async function openPage(prelude, backend, url) {
  const page = await openClient({ script: "headset", viewport: { width: WIDTH, height: HEIGHT } });
  await page.evaluate(`{${prelude}}`);
  await page.evaluate((given) => start(...given), [backend, url]);
  return page;
}

const near = (...numbers) => numbers.map((number) => expect.closeTo(number, 1));

test.each(["webgpu", "webgl2"])(
  "from %s, each eye has its view, and controllers select, turn and teleport",
  async (backend) => {
    // The eyes are 63 mm apart and see 45 degrees to each side, so only the left sees the second ball.
    const balls = [
      { id: 1, class: 2, position: { x: 0, y: 1.6, z: -0.5 } },
      { id: 2, class: 2, position: { x: -0.55, y: 1.85, z: -0.5 } },
    ];
    const source = listSource(balls, { allowTeleport: (_, { x }) => x > -1 });
    const zone = closedAfter(await startZone({ port: 0, webtransport: false, source }));
    const page = await openPage(HEADSET, backend, zone.shardsUrl);
    const complaints = complaintsOf(page);
    const headPose = () => page.evaluate(() => headPose());
    const flick = (side, x, y) =>
      page.evaluate(
        async ([side, x, y]) => {
          for (const share of [1, 0]) {
            device.controllers[side].updateAxes("thumbstick", share * x, share * y);
            await framesPass();
          }
        },
        [side, x, y],
      );
    await page.evaluate(() => xr.enter());
    await expect.poll(() => zone.players[0]?.tracking.head?.position.y).toBeCloseTo(1.6, 2);

    const eyes = async () => {
      const screenshot = await page.screenshot({ timeout: 90_000 });
      return [
        ...redColumns(screenshot, [70, 90]),
        ...redColumns(screenshot, [20, 60]).map((x) => x !== null),
      ];
    };
    await expect.poll(eyes).toEqual([expect.closeTo(5, 0), expect.closeTo(-5, 0), true, false]);

    for (const x of [0, 0.2]) {
      await page.evaluate(async (x) => {
        const { right } = device.controllers;
        const count = selected.length;
        right.position.set(x, 1.6, 0);
        for (const value of [0, 1, 0]) {
          right.updateButtonValue("trigger", value);
          await framesPass();
        }
        while (selected.length === count) await framesPass();
      }, x);
    }
    expect(await page.evaluate(() => selected)).toEqual([
      ["right", 1],
      ["right", null],
    ]);

    // One turn for each push, about the head and not the middle of the room.
    await page.evaluate(() => void device.position.set(0.5, 1.6, 0));
    await expect.poll(headPose).toEqual(near(0.5, 1.6, 0, 0));
    await flick("right", -1, 0);
    expect(await headPose()).toEqual([0.5, 1.6, 0, 30].map((number) => expect.closeTo(number, 3)));
    // This lands too far to the left for the zone.
    await flick("right", 0, -1);
    await flick("left", 1, 0);
    await flick("right", 0, -1);
    // Thrown level at 12 m/s from 1.6 m up, the arc comes down about 6.5 m ahead of the hand.
    await expect.poll(headPose).toEqual([...near(0.2, 1.6), expect.closeTo(-6.5, 0), ...near(0)]);
    expect(zone.players[0].body.z).toBeCloseTo(-6.5, 0);

    // As from the headset's own menu.
    await page.evaluate(() => runtime.renderer.xr.getSession().end());
    await expect.poll(() => page.evaluate(() => [xr.state, runtime.backend])).toEqual(["ready", backend]);
    await expect.poll(() => zone.players).toEqual([]);
    await page.evaluate(() => {
      runtime.stop();
      runtime.camera.position.set(0, 1.6, 0);
      runtime.camera.lookAt(0, 1.6, -1);
    });
    await expect.poll(() => page.evaluate(() => flatRed())).toBeGreaterThan(100);

    await page.evaluate(() => xr.enter());
    await expect.poll(() => zone.players[0]?.tracking.head?.position.y).toBeCloseTo(1.6, 2);
    await page.evaluate(() => runtime.dispose());
    await expect.poll(() => page.evaluate(() => device.activeSession === undefined)).toBe(true);
    expect(complaints).toEqual([]);
  },
);

test("in a 100-byte dialect, the head and a hand reach the zone, and the user goes where the avatar does", async () => {
  const zone = closedAfter(await startZone({ port: 0, webtransport: false, entities: 1, dialect: "fabric" }));
  const page = await openPage(HEADSET, "webgl2", zone.shardsUrl);
  await page.evaluate(async () => {
    device.controllers.left.connected = false;
    device.quaternion.set(0, 0.6, 0, 0.8);
    await xr.enter();
  });
  const [x, y, z, w] = near(0, 0.6, 0, 0.8);
  await expect
    .poll(() => zone.players[0]?.tracking)
    .toMatchObject({ head: { rotation: { x, y, z, w } }, leftHand: null, rightHand: { position: {} } });
  await page.evaluate(() => zone.player.teleport({ x: 300, y: 0, z: 0 }));
  await expect.poll(() => page.evaluate(() => headPose().slice(0, 3))).toEqual(near(300, 1.6, 0));
});

test("where VR cannot be entered, the button says why", async () => {
  const page = await openPage("delete Navigator.prototype.xr", "webgl2");
  const button = () => page.evaluate(() => [xr.button.textContent, xr.button.disabled]);
  const refusal = () => page.evaluate(() => xr.enter().catch(({ code, problem }) => `${code}: ${problem}`));
  await expect.poll(button).toEqual(["No VR. This browser has no WebXR.", true]);
  expect(await refusal()).toBe("no-xr: This browser has no WebXR.");

  await page.evaluate(`{${HEADSET}; navigator.xr.isSessionSupported = async () => false}`);
  await refusal();
  expect(await button()).toEqual(["No VR. No headset was found.", true]);

  await page.evaluate(() => {
    delete navigator.xr.isSessionSupported;
    navigator.xr.requestSession = () =>
      Promise.reject(new DOMException("The user said no.", "NotAllowedError"));
  });
  expect(await refusal()).toBe("no-xr: VR could not be entered: The user said no.");
  expect(await button()).toEqual(["Enter VR", false]);
});

test("the swarm's button enters VR, another tab sees the hand move, and the button leaves", async () => {
  const flags = ["--no-open", "--port", "0", "--entities", "30", "--avatars", "2", "--json"];
  const { url } = await startSkein(["dev", ...flags]).ready();
  const page = await newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  const complaints = complaintsOf(page);
  await page.addInitScript(HEADSET);
  await drawOnRequest(page);
  await page.goto(`${url}?quality=full`);
  await page.waitForFunction(() => globalThis.xr, null, { polling: 50, timeout: 60_000 });
  await page.locator('button[data-state="ready"]').dispatchEvent("click");
  await expect
    .poll(() => page.evaluate(() => [xr.button.textContent, runtime.backend, avatars.count]))
    .toEqual(["Leave VR", "webgl2", 2]);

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

  const eyes = compareEyes(
    await page.evaluate(() => drawOnce(() => runtime.renderer.domElement.toDataURL())),
  );
  expect(eyes.lit).toBeGreaterThan(0.8);
  expect(eyes.different).toBeGreaterThan(0.005);

  await page.evaluate(() => xr.button.click());
  const state = () => [xr.state, runtime.backend, runtime.camera.fov, zone.count, runtime.canvas.width];
  await expect.poll(() => page.evaluate(state)).toEqual(["ready", "webgpu", 52, 30, WIDTH]);
  await expect.poll(() => seen(HEAD)).toBeUndefined();
  expect(complaints).toEqual([]);
});
