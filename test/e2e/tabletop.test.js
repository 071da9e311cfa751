import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSkein, temporaryFolder } from "../node/support/processes.ts";
import { complaintsOf, countPixels, drawOnRequest, newPage, sharedDev } from "./support.js";

const VIEWPORT = { width: 420, height: 320 };
const BETWEEN_PANELS = { x: 0, y: 90, width: VIEWPORT.width, height: 150 };

const startDev = sharedDev("examples/tabletop", "--entities", "0");
const startTable = async (room) => `${await startDev()}?room=${room}`;

/** Counts the uses of WebAssembly on the page's own thread. */
function watchWebAssembly() {
  globalThis.wasmCalls = 0;
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    const original = WebAssembly[name];
    WebAssembly[name] = (...given) => {
      globalThis.wasmCalls++;
      return original(...given);
    };
  }
}

async function openTab(url) {
  const page = await newPage({ viewport: VIEWPORT });
  const complaints = complaintsOf(page);
  await page.addInitScript(watchWebAssembly);
  await drawOnRequest(page);
  await page.goto(url);
  await expect.poll(() => page.locator("#status").getAttribute("data-state")).toBe("playing");
  return Object.assign(page, { complaints, text: (selector) => page.locator(selector).textContent() });
}

const playerOf = (tab) => tab.evaluate(() => table.status.player);
const handIn = (tab, player) => tab.evaluate(async (id) => (await table.state()).hands.get(id), player);
const thingsIn = (tab) => tab.evaluate(async () => (await table.state()).things);
const placeIn = (tab, body) => tab.evaluate((id) => ({ ...table.pose(id)?.position }), body);
const send = (tab, ...moves) => tab.evaluate((all) => all.map((move) => table.send(move)), moves);
const agreed = async (tab) => Number(await tab.text("#agreed"));

function clockAt(step) {
  return `${Math.floor(step / 3600)}:${`${Math.floor(step / 60) % 60}`.padStart(2, "0")} /`;
}

function onScreen(tab, point) {
  return tab.evaluate((world) => {
    const { x, y } = runtime.camera.position.clone().copy(world).project(runtime.camera);
    return [((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2];
  }, point);
}

/** Lets go of the mouse at speed, and returns the throw. The events carry their own times, so a stall cannot slow it. */
async function flickLeft(tab, [x, y]) {
  await tab.evaluate(() => {
    const send = table.send.bind(table);
    globalThis.nextThrow = new Promise((resolve) => {
      table.send = (move) => {
        if (move.type === "throw") resolve(move);
        return send(move);
      };
    });
  });
  const session = await tab.context().newCDPSession(tab);
  const start = Date.now() / 1000;
  for (const [index, type] of ["mouseMoved", "mouseMoved", "mouseMoved", "mouseReleased"].entries()) {
    const event = { type, button: "left", x: x - 12 * index, y, timestamp: start + 0.02 * index };
    await session.send("Input.dispatchMouseEvent", event);
  }
  return tab.evaluate(() => nextThrow);
}

async function agreeOnMore(tabs, count) {
  const before = await Promise.all(tabs.map(agreed));
  for (const [index, tab] of tabs.entries())
    await expect.poll(() => agreed(tab)).toBeGreaterThanOrEqual(before[index] + count);
}

/** Whether the page's own thread has used WebAssembly, and whether any script that it loaded holds Rapier. */
function engineUse(tab) {
  return tab.evaluate(async () => {
    // A worker's file is listed too, but as "other".
    const scripts = performance
      .getEntriesByType("resource")
      .filter((entry) => entry.initiatorType === "script");
    const texts = await Promise.all(scripts.map(async ({ name }) => (await fetch(name)).text()));
    return { wasm: wasmCalls > 0, rapier: texts.some((text) => text.includes("rawrigidbodyset")) };
  });
}

test("three tabs agree on every check, and the page's recording matches in a worker and in Node", async () => {
  const url = await startTable("agree");
  const inPage = await openTab(`${url}&physics=page`);
  await inPage.click("#record");
  await expect.poll(() => inPage.text("#record")).toBe("Stop");
  const [mouser, overSocket] = await Promise.all([openTab(url), openTab(`${url}&transport=websocket`)]);
  const tabs = [inPage, mouser, overSocket];
  for (const tab of tabs) await expect.poll(() => tab.locator("#players li").count()).toBe(3);
  await expect.poll(() => mouser.text("#status")).toBe("WebTransport");
  await expect.poll(() => overSocket.text("#status")).toBe("WebSocket");
  const players = await Promise.all(tabs.map(playerOf));

  // The real mouse takes a chip from the left of the table and carries it across, as another tab sees.
  const things = await thingsIn(mouser);
  const chip = await mouser.evaluate(
    (ids) => ids.map((id) => table.pose(id).position).sort((a, b) => a.x - b.x)[0],
    things,
  );
  await mouser.mouse.move(...(await onScreen(mouser, chip)));
  await mouser.mouse.down();
  await expect.poll(async () => (await handIn(inPage, players[1])).held).not.toBeNull();
  const { held } = await handIn(inPage, players[1]);
  expect((await placeIn(inPage, held)).x).toBeLessThan(0);
  const across = await onScreen(mouser, { x: 3.5, y: 1.2, z: 2 });
  await mouser.mouse.move(...across, { steps: 4 });
  await expect.poll(async () => (await placeIn(inPage, held)).x).toBeGreaterThan(2);
  expect((await flickLeft(mouser, across)).velocity[0]).toBeLessThan(-3);
  await mouser.mouse.up();
  await expect.poll(() => handIn(inPage, players[1])).toMatchObject({ held: null, throws: 1 });

  await send(inPage, { type: "grab", body: things.at(-1) }, { type: "throw", velocity: [-9, 4, -7] });
  await send(overSocket, { type: "grab", body: things.at(-2) }, { type: "throw", velocity: [8, 4, -3] });
  await inPage.click("#toss");
  await mouser.keyboard.press("t");
  await overSocket.click("#toss");
  for (const tab of tabs) {
    await expect
      .poll(() => tab.locator("#players span").allTextContents())
      .toEqual(Array(3).fill("2 throws"));
    await expect.poll(() => tab.text("#things")).toBe(`${things.length + 3}`);
  }
  await agreeOnMore(tabs, 4);
  await overSocket.click("#reset");
  for (const tab of tabs) await expect.poll(() => tab.text("#things")).toBe(`${things.length}`);
  await agreeOnMore(tabs, 2);
  for (const tab of tabs) expect(await tab.text("#failed")).toBe("0");

  expect(await engineUse(inPage)).toEqual({ wasm: true, rapier: true });
  expect(await engineUse(overSocket)).toEqual({ wasm: false, rapier: false });

  await inPage.click("#record");
  const file = join(temporaryFolder(), "game.replay");
  const [download] = await Promise.all([inPage.waitForEvent("download"), inPage.click("#download")]);
  await download.saveAs(file);
  const results = await Promise.all(
    [[], ["--self-check"]].map(async (flags) => {
      const { code, stdout, stderr } = await runSkein(["replay", file, "--json", ...flags]);
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    }),
  );
  const { checks, steps } = results[0];
  expect(checks).toBeGreaterThanOrEqual(5);
  const allMatched = { steps, checks, matched: checks, firstMismatch: null, notDeterministic: null };
  expect(results).toEqual([allMatched, allMatched]);

  async function watchReplay(tab) {
    await (tab === inPage ? tab.click("#watch") : tab.setInputFiles("#file", file));
    await tab.selectOption("#speed", "0.25");
    await tab.locator("#seek").fill("1");
    await expect.poll(() => tab.text("#play")).toBe("Pause");
    await tab.click("#play");
    await expect.poll(() => tab.text("#play")).toBe("Play");
    await tab.locator("#seek").fill(`${steps - 60}`);
    await expect.poll(() => tab.text("#time")).toMatch(clockAt(steps - 60));
    await tab.selectOption("#speed", "4");
    await tab.click("#play");
    await expect.poll(() => tab.text("#play")).toBe("Again");
    expect(await tab.text("#matched")).toBe(`${checks} of ${checks} checks matched`);
    await tab.click("#live");
  }
  await Promise.all([mouser, inPage].map(watchReplay));
  expect(await engineUse(mouser)).toEqual({ wasm: false, rapier: false });

  // The live game went on behind the replays.
  await agreeOnMore(tabs, 1);
  for (const tab of tabs) expect([await tab.text("#failed"), ...tab.complaints]).toEqual(["0"]);

  writeFileSync(file, readFileSync(file).subarray(0, 200));
  await mouser.setInputFiles("#file", file);
  await expect.poll(() => mouser.getByText("cut short").count()).toBe(1);
  expect(await mouser.isVisible("#toolbar")).toBe(true);
}, 300_000);

test("the table shrugs off bad moves, brings back what falls, and drops what a leaver holds", async () => {
  const url = await startTable("shrug");
  const [stayer, leaver] = await Promise.all([openTab(url), openTab(url)]);
  const [stayerId, leaverId] = await Promise.all([stayer, leaver].map(playerOf));
  const things = await thingsIn(stayer);
  const [prize, other] = things.slice(-3);

  await send(leaver, { type: "reach", to: [0, 5, 3], bearing: 0 }, { type: "grab", body: prize });
  await expect.poll(async () => (await placeIn(stayer, prize)).y).toBeGreaterThan(4);
  await send(
    stayer,
    null,
    "grab",
    { type: "grab", body: prize },
    { type: "grab", body: (await handIn(stayer, leaverId)).body },
    { type: "grab", body: -0.5 },
    { type: "throw", velocity: [1, 2, 3] },
    { type: "reach", to: [0, "1", 0], bearing: 0 },
    { type: "reach", to: [1e300, 1e300, 0], bearing: 1e300 },
    { type: "reach", to: [1000, 1000, 0], bearing: 0 },
  );
  await expect.poll(() => handIn(stayer, stayerId)).toMatchObject({ goal: [8, 6, 0], held: null, throws: 0 });

  await leaver.close();
  await expect.poll(() => stayer.locator("#players li").count()).toBe(1);
  await expect.poll(async () => (await placeIn(stayer, prize)).y).toBeLessThan(2);

  // The hand is beyond the rim, so what it lets go of falls off.
  await send(stayer, { type: "grab", body: other });
  await expect.poll(async () => (await placeIn(stayer, other)).x).toBeGreaterThan(7.5);
  await send(stayer, { type: "throw", velocity: [3, 0, 0] });
  await expect.poll(async () => (await placeIn(stayer, other)).x).toBeLessThan(6);
  await expect.poll(async () => Math.abs((await placeIn(stayer, other)).y - 1)).toBeLessThan(1);

  // A press on nothing turns the view.
  await stayer.mouse.move(20, 120);
  await stayer.mouse.down();
  let x = 20;
  await expect
    .poll(async () => {
      await stayer.mouse.move(++x, 120);
      return stayer.evaluate(() => runtime.camera.position.x);
    })
    .toBeLessThan(-0.5);
  expect(stayer.complaints).toEqual([]);
});

test.each(["webgpu", "webgl2"])("the table's things are lit on %s", async (backend) => {
  const tab = await openTab(`${await startTable(backend)}&backend=${backend}`);
  expect(await tab.evaluate(() => runtime.backend)).toBe(backend);
  // Nothing of the room is as bright as the tower's wood, or blue.
  const isPaleWood = (red, green, blue) => red > 215 && green > 150 && blue < green;
  const isBlue = (red, green, blue) => blue > 130 && blue > red + 60 && blue > green + 40;
  await expect.poll(() => countPixels(tab, isPaleWood, BETWEEN_PANELS)).toBeGreaterThan(200);
  await expect.poll(() => countPixels(tab, isBlue, BETWEEN_PANELS)).toBeGreaterThan(20);

  await tab.evaluate(() => Object.assign(table, { visible: false }).count);
  await expect.poll(() => countPixels(tab, isPaleWood, BETWEEN_PANELS)).toBeLessThan(50);
  expect(tab.complaints).toEqual([]);
});
