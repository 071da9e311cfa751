import { expect, test } from "vitest";
import { startSkein } from "../node/support/processes.ts";
import { newPage } from "./support.js";

test("a lantern of the swarm shows its plan when clicked, and swims as that says", async () => {
  const { url } = await startSkein(["dev", "--no-open", "--port", "0", "--entities", "20", "--json"]).ready();
  const page = await newPage({ viewport: { width: 640, height: 480 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.route(/live-reload/, (route) => route.abort());
  // Software draws the sea slowly, and the lanterns go on without frames.
  await page.addInitScript(() => {
    Object.defineProperty(globalThis, "runtime", {
      configurable: true,
      set(value) {
        value.stop();
        Object.defineProperty(globalThis, "runtime", { value });
      },
    });
  });
  await page.goto(`${url}?backend=webgl2`);
  await page.addStyleTag({ content: "aside { display: none }" });
  await expect.poll(() => page.evaluate(() => Boolean(globalThis.lanterns?.bodies.pose(0)))).toBe(true);

  const { x, y } = await page.evaluate(() => {
    runtime.update();
    const ids = [...lanterns.agents.keys()];
    const points = ids.map((id) => runtime.projectWorldToScreen(lanterns.bodies.pose(id).position));
    return { ...points.find((point) => point && Math.hypot(point.x - 320, point.y - 200) < 100) };
  });
  await page.mouse.click(x, y);
  await expect.poll(() => page.locator("#plan h2").textContent()).toMatch(/^Lantern \d+$/);
  const id = Number((await page.locator("#plan h2").textContent()).split(" ")[1]) - 1;

  // Each look startles it again if need be, so that a slow machine cannot miss the dart.
  const look = (id) => {
    const shown = [...document.querySelectorAll("#plan li")].map((row) =>
      [...row.children].map((cell) => cell.textContent),
    );
    const { plan, step } = lanterns.agents[id];
    if (plan?.[step]?.[0] !== "dart") document.querySelector("#plan button").click();
    runtime.update();
    return { shown, isFast: lanterns.bodies.pose(id).velocity.length() > 5 };
  };
  await expect
    .poll(() => page.evaluate(look, id))
    .toEqual({
      shown: [
        ["behave", "hide", "0 to 4.5 s"],
        ["dart", "", "0 to 1.5 s"],
        ["lie dark", "", "1.5 to 4.5 s"],
      ],
      isFast: true,
    });
  expect(errors).toEqual([]);
});
