import { expect, test } from "vitest";
import { startMockZone } from "../support/mock-zone.js";
import { bare } from "../support/records.js";
import { closedAfter, countPixels, openClient } from "./support.js";

const NEAR = { id: 5, entityClass: 1, owner: 12, position: [4, 0, 0], payload: [0xcafe] };
const FAR = { id: 6, position: [-15, 0, 0] };

async function openOperator({ capacity } = {}) {
  const server = closedAfter(await startMockZone([bare(NEAR, FAR)]));
  const { hostname: address, port } = new URL(server.url);
  const shard = {
    address,
    port,
    name: "Reef",
    capacity,
    cert_hash: Buffer.from(server.certHash, "hex").toString("base64url"),
  };
  const handle = (request, response) => request.url === "/shards" && !!response.end(JSON.stringify([shard]));
  // 10 pixels to the metre at the first zoom.
  const page = await openClient({ handle, viewport: { width: 600, height: 400 } });
  await page.evaluate(async () => {
    await join("/shards");
    globalThis.view = await createOperatorView(runtime, { zones: [zone] });
  });
  await expect.poll(() => page.evaluate(() => zone.count)).toBe(2);
  return { page, server, soon: (read) => expect.poll(() => page.evaluate(read)) };
}

test("the keys and the wheel steer the camera", async () => {
  const { page, soon } = await openOperator();
  const camera = await page.evaluate(() => ({ ...runtime.camera.position, height: 2 * runtime.camera.top }));
  const pitch = 0.153 * 2 * Math.PI;
  expect(camera).toEqual({
    x: 0,
    y: expect.closeTo(40 * Math.sin(pitch)),
    z: expect.closeTo(40 * Math.cos(pitch)),
    height: 40,
  });

  await page.keyboard.press("q");
  await soon(() => view.twist).toBeCloseTo(0.75, 4);
  // A quarter turn back, the camera stands at -X, so forward is +X.
  await page.keyboard.down("w");
  await soon(() => view.pivot.x).toBeGreaterThan(3);
  await page.keyboard.up("w");
  expect(await page.evaluate(() => [view.pivot.y, Math.round(view.pivot.z) + 0])).toEqual([0, 0]);

  await page.mouse.move(300, 200);
  for (const [direction, zoom] of [
    [1, 45],
    [1, 50],
    [1, 55],
    [1, 60],
    [1, 60],
    [-1, 55],
  ]) {
    await page.mouse.wheel(0, 120 * direction);
    await soon(() => 2 * runtime.camera.top).toBe(zoom);
  }
  await page.keyboard.press("Tab");
  await soon(() => runtime.camera.type).toBe("PerspectiveCamera");
});

test("F follows the nearest entity, however far it goes, until Esc or until it leaves", async () => {
  const { page, server, soon } = await openOperator();
  await page.keyboard.press("f");
  await soon(() => view.followed?.id).toBe(5);
  await page.keyboard.press("e");
  server.repeat([bare({ ...NEAR, position: [1e7, 0, 0] }, FAR)]);
  await soon(() => view.pivot.x).toBeCloseTo(1e7, 1);
  expect(await page.evaluate(() => [view.twist, runtime.camera.position.length() < 5000])).toEqual([0, true]);
  expect(await page.evaluate(async () => (await runtime.pick(300, 200))?.id)).toBe(5);

  await page.keyboard.press("Escape");
  await soon(() => view.followed).toBeNull();
  await page.keyboard.press("f");
  await soon(() => view.followed?.id).toBe(5);
  server.repeat([bare(FAR)]);
  await soon(() => view.followed).toBeNull();
});

test("a click or a key inspects an entity, a click on nothing closes the panel, and a pinch zooms", async () => {
  const { page, soon } = await openOperator();
  await soon(async () => (await runtime.pick(340, 200))?.id).toBe(5);
  await page.mouse.click(340, 200);
  const panel = () => page.getByLabel("Inspector").allTextContents();
  await expect
    .poll(panel)
    .toEqual([expect.stringMatching(/Entity 5Class1 \(player\)Owner12.*4\.00, 0\.00, 0\.00 m.*0000cafe/)]);
  await page.mouse.click(50, 100);
  await expect.poll(panel).toEqual([]);

  await page.keyboard.press("i");
  await expect.poll(panel).toEqual([expect.stringMatching(/^Entity 5/)]);
  const touch = await page.context().newCDPSession(page);
  for (const [type, reach] of [
    ["touchStart", 20],
    ["touchMove", 50],
  ]) {
    const touchPoints = [-reach, reach].map((x, id) => ({ id, x: 100 + x, y: 100 }));
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await soon(() => view.zoom).toBeLessThan(40);
});

test("the overlay's bar and dots take the colour of the load, and go with the view", async () => {
  const { page, server } = await openOperator({ capacity: 4 });
  const colors = { green: [0x46, 0xe0, 0x8c], amber: [0xff, 0xb8, 0x33], red: [0xff, 0x5a, 0x52] };
  const pixels = (level, clip) => () =>
    countPixels(page, (...pixel) => pixel.every((value, at) => value === colors[level][at]), clip);
  const bar = { x: 334, y: 44, width: 250, height: 10 };
  const farDot = { x: 146, y: 196, width: 8, height: 8 };

  for (const [level, extras] of [
    ["green", 0],
    ["amber", 1],
    ["red", 2],
  ]) {
    server.repeat([
      bare(NEAR, FAR, ...Array.from({ length: extras }, (_, id) => ({ id, position: [0, 0, 10] }))),
    ]);
    await expect.poll(pixels(level, bar)).toBeGreaterThan(400);
    await expect.poll(pixels(level, farDot)).toBeGreaterThan(4);
  }
  await page.evaluate(() => view.dispose());
  await expect.poll(pixels("red", bar)).toBe(0);
  expect(await page.evaluate(() => runtime.stats().threads.map(({ name }) => name))).toEqual(["main", "net"]);
});
