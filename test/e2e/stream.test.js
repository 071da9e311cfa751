// Frames that are built byte by byte, sent by a plain WebSocket server, and judged by their pixels.
// At Z = 0, a metre is 4 pixels, and the origin is at (32, 32).

import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { appendToBody, moduleScript } from "../../src/cli/dev/html.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import {
  frameBytes,
  group,
  light,
  material,
  PARALLEL,
  placed,
  square,
  texture,
  viewport,
} from "../support/frame-bytes.js";
import { startPlainStreamer } from "../support/plain-streamer.js";

const [RED, GREEN, BLUE, WHITE, BLACK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 255],
  [0, 0, 0],
];
const linear = (bytes) => bytes.map((byte) => byte / 255);
const PLAIN = [RED, GREEN, BLUE, WHITE].map((color) => material(linear(color)));
const TURNED_AWAY = [-1, 1, -1];
const WALL = placed(0, 0, 0, [8, 8, 1]);

let browser;
let site;
beforeAll(async () => {
  const { files } = await bundlePage({ entry: { client: "test/e2e/pages/stream.js" }, sourcemap: false });
  files.set(
    "index.html",
    appendToBody(readFileSync("public/default-page.html", "utf8"), moduleScript("/client.js")),
  );
  [site, browser] = await Promise.all([startStaticServer({ files }), launchBrowser()]);
});
afterAll(() => Promise.all([browser.close(), site.close()]));

describe.each(["webgpu", "webgl2"])("on %s", (backend) => {
  let streamer;
  let page;
  let id = 0;
  const logged = [];
  beforeAll(async () => {
    streamer = await startPlainStreamer();
    page = await browser.newPage({ viewport: { width: 64, height: 64 } });
    // three.js reports a broken shader or binding only on the console.
    page.on("console", (message) => message.type() === "error" && logged.push(message.text()));
    page.on("pageerror", (error) => logged.push(error.stack));
    await page.goto(site.url);
    await page.evaluate((given) => start(...given), [backend, streamer.url]);
  });
  afterEach(() => expect(logged.splice(0).filter((text) => !/Device Lost|WebSocket/.test(text))).toEqual([]));
  afterAll(() => Promise.all([page.close(), streamer.close()]));

  const send = (frame) => streamer.send(frameBytes({ id: ++id, ...frame }));
  const stats = () => page.evaluate(() => stream.stats());

  async function look() {
    const data = Buffer.from(await page.evaluate((id) => shoot(id), id), "base64");
    const at = (x, y) => [...data.subarray(4 * (64 * y + x), 4 * (64 * y + x) + 3)];
    /** The left, top, right and bottom edges of what is lit. */
    const box = () => {
      const lit = [...Array(64 * 64).keys()].filter((pixel) => Math.max(...at(pixel, 0)) > 128);
      const [xs, ys] = [lit.map((pixel) => pixel % 64), lit.map((pixel) => pixel >> 6)];
      return lit.length === 0
        ? null
        : [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1];
    };
    return { at, box };
  }

  function show(frame) {
    send(frame);
    return look();
  }

  test("with no materials and no lights, an instance shows where its row-major matrix puts it", async () => {
    const groups = [group(7, [placed(4, 2, 0, [2, 1, 1])], { materials: [3] })];
    const picture = await show({ resources: { meshes: [square(7)] }, groups });
    expect(picture.box()).toEqual([40, 20, 56, 28]);
    expect(picture.at(4, 60)).toEqual(BLACK);
  });

  test("the world is right-handed, with Y up and -Z ahead", async () => {
    const lowerRight = await show({ groups: [group(7, [placed(0, 0, 0, [4, 4, 1])], { indexCount: 3 })] });
    expect([lowerRight.at(42, 42)[0] > 128, lowerRight.at(22, 22)]).toEqual([true, BLACK]);
    const further = await show({ groups: [group(7, [placed(4, 4, -8, [2, 2, 1])])] });
    expect(further.box()).toEqual([36, 20, 44, 28]);
    // From (8, 0, 0), looking at the origin, -Z is on the right.
    const view = [
      [0, 0, -1, 0],
      [0, 1, 0, 0],
      [1, 0, 0, -8],
      [0, 0, 0, 1],
    ];
    const facingX = [
      [0, 0, 1, 0],
      [0, 1, 0, 0],
      [-1, 0, 0, -4],
      [0, 0, 0, 1],
    ];
    const side = await show({ viewports: [viewport({ view })], groups: [group(7, [facingX])] });
    expect(side.box()).toEqual([44, 28, 52, 36]);
  });

  test("counter-clockwise is the front, and only the opaque pass leaves out the back", async () => {
    const groups = [0, 1, 2].flatMap((pass) => [
      group(8, [placed(-4, 4 - 4 * pass)], { pass }),
      group(7, [placed(0, 4 - 4 * pass, 0, TURNED_AWAY), placed(4, 4 - 4 * pass, 0, [-1, 1, 1])], { pass }),
    ]);
    const { at } = await show({
      resources: { meshes: [square(8, { indices: [0, 2, 1, 0, 3, 2] })] },
      groups,
    });
    const shown = [16, 32, 48].map((y) => [16, 32, 48].map((x) => at(x, y)[0] > 128));
    // Clockwise, turned away, and mirrored, which keeps its front.
    expect(shown).toEqual([
      [false, false, true],
      [true, true, true],
      [true, true, true],
    ]);
    expect(at(48, 48)[0]).toBeLessThan(at(48, 16)[0] - 40);
  });

  test("the nearer hides the further in either order, and depth runs from 0 to 1", async () => {
    const transforms = [
      placed(-4, 0, 0.1),
      placed(-4),
      placed(4),
      placed(4, 0, 0.1),
      placed(0, 0, 7.25),
      placed(0, 0, -93, [50, 50, 1]),
    ];
    const groups = [group(7, transforms, { materials: [0, 1, 1, 0, 2, 2] })];
    const { at } = await show({ resources: { materials: PLAIN }, groups });
    expect([at(16, 32), at(48, 32), at(32, 32)]).toEqual([RED, RED, BLACK]);
    expect((await show({ groups: [group(7, [placed(0, 0, 6.9)])] })).at(32, 32)).toEqual(RED);
  });

  test("each viewport has its own place, matrices and depth, and the whole fits the canvas", async () => {
    const viewports = [
      viewport({ rect: [0, 0, 64, 64] }),
      viewport({ rect: [64, 0, 64, 32], view: placed(-4, 0, -8), projection: PARALLEL }),
    ];
    const groups = [
      group(7, [placed(0, 0, 0, [2, 2, 1]), placed(4, 4, 0, [2, 2, 1])], { materials: [0, 1] }),
    ];
    // Halved, and 16 pixels down.
    const { at, box } = await show({ viewports, groups });
    expect([at(16, 32), at(24, 24), at(40, 24), at(48, 20), at(48, 40)]).toEqual([
      RED,
      GREEN,
      RED,
      GREEN,
      BLACK,
    ]);
    expect(box()).toEqual([12, 18, 52, 36]);

    const inset = viewport({ rect: [0, 0, 32, 32], view: placed(0, 0, -30) });
    const walls = [group(7, [WALL, placed(0, 0, 10, [4, 4, 1])], { materials: [0, 1] })];
    expect((await show({ viewports: [viewport(), inset], groups: walls })).at(16, 16)).toEqual(GREEN);
  });

  test("transparent instances blend from far to near, across groups, behind what is solid", async () => {
    const materials = [
      material([1, 0, 0], { opacity: 0.5 }),
      material([0, 0, 1], { opacity: 0.5 }),
      PLAIN[1],
    ];
    const groups = [
      group(7, [placed(-4, 0, 0.2), placed(4, 0, 0), placed(0, 4, 0)], { pass: 2 }),
      group(8, [placed(-4, 0, 0), placed(4, 0, 0.2)], { pass: 2, materials: [1, 1] }),
      group(7, [placed(0, 4, 0.2), placed(0, -4)], { materials: [2, 0] }),
    ];
    const { at } = await show({ resources: { materials }, groups });
    const near = (color) => color.map((byte) => expect.closeTo(byte, -0.7));
    // A half and a quarter, in sRGB.
    expect([at(16, 32), at(48, 32), at(32, 16), at(32, 48)]).toEqual([
      near([188, 0, 137]),
      near([137, 0, 188]),
      GREEN,
      RED,
    ]);
  });

  test("instances of one group have textures of their own, whose first row is at V = 0", async () => {
    const quadrants = [RED, GREEN, BLUE, WHITE].map((color) => [...color, 255]);
    const textures = [texture(5, 2, 2, quadrants), texture(6, 1, 1, [[128, 0, 0, 255]])];
    const materials = [5, 6, 404].map((id) => material([1, 1, 1], { texture: id }));
    const transforms = [placed(0, 0, 0, [4, 4, 1]), placed(-6), placed(6)];
    const groups = [group(7, transforms, { materials: [0, 1, 2] })];
    const { at } = await show({ resources: { textures, materials }, groups });
    const strong = (color) => color.map((byte) => (byte > 128 ? 255 : 0));
    expect([at(24, 40), at(40, 40), at(24, 24)].map(strong)).toEqual([RED, GREEN, BLUE]);
    expect([at(8, 32), at(56, 32)]).toEqual([[128, 0, 0], WHITE]);
    const again = await show({ resources: { textures: [texture(6, 1, 1, [[0, 255, 0, 255]])] }, groups });
    expect(again.at(8, 32)).toEqual(GREEN);
  });

  test("each type of light lights what it should", async () => {
    const resources = { materials: [material([0.5, 0.5, 0.5], { unlit: 0, emissive: [0, 0, 1] })] };
    const under = async (...lights) => {
      const { at } = await show({ resources, lights, groups: [group(7, [WALL])] });
      expect(at(60, 60)[2]).toBe(255);
      return [at(16, 32)[0], at(48, 32)[0]].map((byte) => Math.round(byte / 10));
    };
    // Half of full light is 188 in sRGB, and a quarter 137.
    expect(await under(light(0))).toEqual([19, 19]);
    expect(await under(light(0, { towards: [0, 0, 1] }))).toEqual([0, 0]);
    expect(await under(light(1, { at: [-4, 0, 2], intensity: 4 * Math.PI }))).toEqual([19, 2]);
    expect(await under(light(1, { at: [-4, 0, 2], intensity: 99, range: 1.9 }))).toEqual([0, 0]);
    expect(await under(light(2, { at: [4, 0, 8], intensity: 64 * Math.PI, inner: 0.2, outer: 0.3 }))).toEqual(
      [0, 19],
    );
    expect(await under(light(3, { intensity: Math.PI / 2 }), light(3, { intensity: Math.PI / 2 }))).toEqual([
      19, 19,
    ]);
    expect(await under(light(4, { towards: [0, -1, 0] }))).toEqual([14, 14]);
  });

  test("bloom follows its switch, threshold, intensity and knee", async () => {
    const resources = { materials: [material([2, 2, 2])] };
    const halo = async (bloom) =>
      (await show({ resources, groups: [group(7, [placed()])], bloom })).at(40, 32)[0];
    const usual = await halo({ threshold: 1, intensity: 1 });
    expect(usual).toBeGreaterThan(20);
    expect(await halo({ threshold: 1, intensity: 3 })).toBeGreaterThan(usual + 15);
    expect(await halo({ threshold: 2.1, intensity: 1 })).toBe(0);
    expect(await halo({ threshold: 2.1, intensity: 1, knee: 1 })).toBeGreaterThan(10);
    expect([await halo({ enabled: 0, threshold: 1, intensity: 1 }), await halo(undefined)]).toEqual([0, 0]);
  });

  test("the newest frame wins, with the resources of those that were skipped, however many instances it has", async () => {
    const { frames } = await stats();
    send({ resources: { meshes: [square(20)] } });
    send({ resources: { materials: PLAIN } });
    send({ resources: { meshes: [square(20, { half: 2 })] } });
    const hidden = Array.from({ length: 3000 }, () => placed(0, 0, 50));
    send({ groups: [group(20, [...hidden, placed()])] });
    await expect.poll(stats).toMatchObject({ frames: frames + 4, instances: 3001 });
    const picture = await look();
    expect([picture.box(), picture.at(32, 32)]).toEqual([[24, 24, 40, 40], RED]);
    expect((await show({ groups: [group(20, [placed(2)])] })).box()).toEqual([32, 24, 48, 40]);
  });

  test("a mesh that is replaced by one of its size takes the new shape", async () => {
    const groups = [group(21, [placed()], { indexCount: 3 })];
    await show({ resources: { meshes: [square(21)] }, groups });
    const upperLeft = square(21, { half: 4, indices: [0, 2, 3, 0, 1, 2] });
    const { at } = await show({ resources: { meshes: [upperLeft] }, groups });
    expect([at(22, 22), at(42, 42)]).toEqual([RED, BLACK]);
  });

  test("viewports and groups that are empty, and transforms that are not numbers, draw nothing", async () => {
    const groups = [group(7, []), group(7, [placed(Number.NaN), placed(1 / 0), placed()])];
    for (const viewports of [[], [viewport({ rect: [0, 0, 0, 0] })]])
      expect((await show({ viewports, groups })).box()).toBeNull();
    expect((await show({ groups })).box()).toEqual([28, 28, 36, 36]);
  });

  test("replaced and removed resources are freed", async () => {
    const memory = () => page.evaluate(() => ({ ...runtime.renderer.info.memory }));
    const replace = (size) => {
      const meshes = [square(30, { indices: Array(size).fill([0, 1, 2, 0, 2, 3]).flat() })];
      const textures = [texture(30, size, 1, Array(size).fill([...BLUE, 255]))];
      return show({
        resources: { meshes, textures, materials: [material([1, 1, 1], { texture: 30 })] },
        groups: [group(30, [placed()])],
      });
    };
    await replace(1);
    const before = await memory();
    for (const size of [2, 3, 1]) expect((await replace(size)).at(32, 32)).toEqual(BLUE);
    expect(await memory()).toEqual(before);
    const removal = Buffer.from([30, ...Array(11).fill(0)]);
    await show({ resources: { meshes: [removal], textures: [removal] } });
    expect(await memory()).toMatchObject({
      geometries: before.geometries - 1,
      textures: before.textures - 1,
    });
  });

  test("a bad frame is reported, and the last good one stays on screen", async () => {
    await show({ resources: { materials: PLAIN }, groups: [group(7, [placed()])] });
    const resources = { meshes: [square(7, { half: 5 })], materials: [PLAIN[1]] };
    streamer.send(frameBytes({ resources, groups: [group(99, [placed()])] }), frameBytes({}).subarray(0, 99));
    await expect.poll(stats).toMatchObject({ rejected: 2 });
    const picture = await look();
    expect([picture.box(), picture.at(32, 32)]).toEqual([[28, 28, 36, 36], RED]);
    expect(await page.evaluate(() => errors[0])).toMatchObject({
      code: "bad-frame",
      message: expect.stringContaining("draw group 0, at byte 404: mesh 99 is unknown"),
    });
  });

  test("it has sent only its size until there is input, which names the viewport", async () => {
    await show({ viewports: [viewport({ rect: [0, 0, 32, 64] }), viewport({ rect: [32, 0, 32, 64] })] });
    await page.mouse.move(56, 16);
    await page.mouse.down();
    await page.mouse.move(16, 16);
    await page.mouse.up();
    await page.keyboard.down("w");
    await page.evaluate(() => runtime.canvas.blur());
    const at = (x, buttons) => ({ viewport: 1, x, y: 0.5, buttons });
    await expect.poll(() => streamer.heard.at(-1)).toContain("keyup");
    expect([...new Set(streamer.heard)].map((text) => JSON.parse(text))).toEqual([
      { type: "resize", width: 64, height: 64 },
      { type: "pointermove", ...at(0.5, 0) },
      { type: "pointerdown", ...at(0.5, 1) },
      { type: "pointermove", ...at(-2, 1) },
      { type: "pointerup", ...at(-2, 0) },
      { type: "keydown", code: "KeyW", key: "w" },
      { type: "keyup", code: "KeyW", key: "w" },
    ]);
  });

  test("after a lost GPU, meshes, textures, materials and bloom are back without being sent again", async () => {
    const textures = [texture(40, 1, 1, [[...GREEN, 255]])];
    const resources = { meshes: [square(40)], textures, materials: [material([2, 2, 2], { texture: 40 })] };
    const at = (x) => ({ groups: [group(40, [placed(x)])], bloom: { threshold: 1, intensity: 1 } });
    const before = await show({ resources, ...at(0) });
    await page.exposeFunction("sendMeanwhile", () => send(at(4)));
    await page.evaluate(async () => {
      let sent;
      await loseGpu(runtime, () => {
        sent = sendMeanwhile();
      });
      await sent;
    });
    expect((await look()).at(48, 32)).toEqual(GREEN);
    const after = await show(at(0));
    expect(before.at(40, 32)[1]).toBeGreaterThan(20);
    expect([after.box(), after.at(40, 32)]).toEqual([before.box(), before.at(40, 32)]);
  });

  test("the picture outlasts the streamer and the GPU, and a new streamer starts afresh", async () => {
    await show({ resources: { materials: PLAIN }, groups: [group(7, [placed()])] });
    await streamer.close();
    await page.waitForFunction(() => stream.status.state === "reconnecting");
    const greeting = [
      frameBytes({ id: 1, resources: { meshes: [square(1)] }, groups: [group(1, [placed(4)])] }),
    ];
    await page.evaluate(() => loseGpu(runtime));
    expect((await look()).at(32, 32)).toEqual(RED);

    streamer = await startPlainStreamer({ port: streamer.port, greeting });
    id = 1;
    const picture = await look();
    expect([picture.box(), picture.at(48, 32)[1] > 128]).toEqual([[44, 28, 52, 36], true]);
  });
});
