// The two halves of the game are played side by side, since each mostly waits for someone to walk somewhere.

import { beforeAll, test } from "vitest";
import * as crypt from "../../examples/arpg/layout.ts";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { buildPage } from "../../src/cli/dev/build-page.ts";
import { findEntry } from "../../src/cli/dev/entry.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import { complaintsOf, countPixels, drawOnRequest } from "./support.js";

const { at, gate, bridge, braziers } = crypt;
const VIEW = { width: 480, height: 360 };
let server, browser;

beforeAll(async () => {
  const entry = findEntry("examples/arpg");
  const { html, files } = await buildPage(entry, {}, { sourcemap: false });
  server = await startStaticServer({ files: files.set("index.html", html), folder: entry.folder });
  browser = await launchBrowser();
  return () => Promise.all([browser.close(), server.close()]);
});

/** It draws one frame. Drawing in software would hold up the rest, so the game otherwise runs unseen. */
async function openGame(query, expect) {
  const page = await browser.newPage({ viewport: VIEW });
  const complaints = complaintsOf(page);
  await drawOnRequest(page);
  await page.goto(`${server.url}?quality=low&${query}`);
  const until = (condition, given) => page.waitForFunction(condition, given, { timeout: 60_000 });
  await until(() => globalThis.game?.clock.now > 0);
  await page.evaluate(async () => {
    const { physics, clock, camera, hero } = game;
    await physics.world.settled();
    await clock.wait(0.1);
    camera.follow(hero.actor.position);
    await clock.wait(0.01);
  });

  const isCape = (red, green, blue) => red > 120 && green < 0.4 * red && blue < 0.4 * red;
  const middle = { x: VIEW.width / 2 - 20, y: VIEW.height / 2 - 25, width: 40, height: 50 };
  expect(await countPixels(page, isCape, middle)).toBeGreaterThan(40);
  await page.evaluate(() => game.camera.zoom(2));

  const where = () => page.evaluate(() => ({ ...game.hero.actor.position }));
  return {
    page,
    complaints,
    until,
    where,
    goal: (text) => until((text) => document.getElementById("goal").textContent.includes(text), text),
    reaches: (point, metres = 0.8) => until((given) => game.hero.actor.isNear(...given), [point, metres]),
    /** Until the worker has moved him, frames show him where he was. */
    place: (point) =>
      page.evaluate(async (point) => {
        const { hero, physics, clock } = game;
        hero.actor.place(point);
        await physics.world.settled();
        do await clock.wait(0.01);
        while (!hero.actor.isNear(point, 1));
      }, point),
    /** The view is held still meanwhile, since the camera follows the hero. */
    async click(point) {
      const { x, y } = await page.evaluate(async (point) => {
        const { camera, hero, clock } = game;
        camera.follow(hero.actor.position);
        await clock.wait(0.01);
        runtime.stop();
        return { ...runtime.projectWorldToScreen(point) };
      }, point);
      await page.mouse.click(x, y);
      await page.evaluate(() => runtime.start());
    },
  };
}

test.concurrent("in the gatehouse, the hero is kept out until the guard has planned his way round a missing key", async ({
  expect,
}) => {
  const { page, complaints, until, where, reaches, click, place } = await openGame("horde=5", expect);
  expect(await page.evaluate(() => runtime.backend)).toBe("webgpu");
  const beyond = at(gate, -1.2, -2.5);

  // The shut gate ends the path, and its collider stops a hero who is run at it by hand.
  await click(at(gate, -1, 4));
  await reaches(at(gate, -1, 4));
  await click(beyond);
  await until(() => game.hero.actor.agent.state === "failed");
  expect((await where()).z).toBeGreaterThan(gate.z + 0.6);
  await page.keyboard.down("KeyW");
  await page.keyboard.down("KeyD");
  await until((z) => game.hero.actor.position.z < z + 0.6, gate.z);
  const stepsNow = await page.evaluate(() => game.physics.world.steps);
  await until((steps) => game.physics.world.steps > steps + 15, stepsNow);
  await page.keyboard.up("KeyW");
  await page.keyboard.up("KeyD");
  expect((await where()).z).toBeGreaterThan(gate.z + 0.3);

  // He takes the key before he asks for it.
  await place(at(crypt.pedestal, 0, 1.2));
  await until(() => game.guard.key.holder === game.hero.actor);
  await place(at(crypt.guardPost, 0, 2));
  const plan = () => page.locator(".plan li").allTextContents();
  const rest = ["walk to gate", "unlock gate", "walk to post"];
  await expect.poll(plan, { timeout: 60_000 }).toEqual(["walk to pedestal", "take key", ...rest]);
  await place(at(crypt.pedestal, 3, 2));
  await expect.poll(plan, { timeout: 60_000 }).toEqual(["ask for key", ...rest]);
  await until(() => game.guard.key.holder === game.guard.actor);

  await until(() => game.mechanisms.gate.isOpen);
  await click(beyond);
  await reaches(beyond);
  expect(complaints).toEqual([]);
});

test.concurrent("in the crypt, the hero leaps, fights, pushes the crate, crosses the bridge, dies, rises again, and wins", async ({
  expect,
}) => {
  const { page, complaints, until, where, goal, reaches, click, place } = await openGame(
    "backend=webgl2&horde=1&wave=2",
    expect,
  );
  const [edge] = crypt.tilesOf("j");
  await place(at(edge, 5, 0));
  await click(at(braziers[1], 2, 0));
  await until(() => game.hero.actor.position.y > 0.7);
  await goal("Wave 2");
  expect(await where()).toMatchObject({ y: expect.closeTo(0, 0) });
  await goal("Push the crate");
  expect(await page.textContent("#slain")).toBe("1");

  const [crate] = crypt.tilesOf("C");
  expect(await page.evaluate(() => game.mechanisms.bridge.isOpen)).toBe(false);
  await place(at(crate, 1.5, 0));
  await click(at(crypt.plate, 1, 0));
  await until(() => game.mechanisms.bridge.isOpen);
  expect(await page.evaluate(() => game.mechanisms.weight.object.position.x)).toBeLessThan(crate.x - 3);

  await place(at(bridge, 0, 4));
  await click(at(bridge, 0, -4));
  await reaches(at(bridge, 0, -4));
  expect(await where()).toMatchObject({ y: expect.closeTo(0, 0) });

  await place(at(braziers[2], 0, 2));
  await goal("Wave 3");
  await until(() => game.horde.ghouls.size > 0);
  await page.evaluate(() => {
    game.horde.strike([...game.horde.ghouls.keys()][0], 9, 0);
    game.hero.hurt(1000);
  });
  await page.getByRole("button", { name: "Rise again" }).click();
  await goal("last brazier");
  expect(await page.textContent("#health")).toBe("100");

  await place(at(braziers[2], 0, 2));
  await goal("Wave 3 of 3: 2 left");
  await until(() => {
    for (const agent of game.horde.ghouls.keys()) game.horde.strike(agent, 9, 0);
    return game.horde.remaining === 0;
  });
  await goal("The sun is rising");
  expect(complaints).toEqual([]);
});
