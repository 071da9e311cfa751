import { expect, test } from "vitest";
import { complaintsOf, countPixels, drawOnRequest, newPage, sharedDev } from "./support.js";

const startTown = sharedDev("examples/town", "--entities", "0", "--no-webtransport");

test.each(["webgpu", "webgl2"])("the town is drawn on %s, and a click shuts a gate", async (backend) => {
  const url = await startTown();
  const page = await newPage({ viewport: { width: 640, height: 240 } });
  const complaints = complaintsOf(page);
  await drawOnRequest(page);
  await page.goto(`${url}?backend=${backend}&walkers=200`);

  await expect.poll(() => page.locator("#walkers").textContent()).toBe("200");
  expect(await page.evaluate(() => runtime.backend)).toBe(backend);
  const isRoof = (red, green, blue) => red > 150 && green < 0.7 * red && blue < 0.4 * red;
  await expect
    .poll(() => countPixels(page, isRoof, { x: 290, y: 0, width: 350, height: 240 }))
    .toBeGreaterThan(1000);

  const gate = await page.evaluate(() => {
    // The camera must not move before the click.
    runtime.stop();
    return runtime.origin.clone().set(44, 2, 0).project(runtime.camera);
  });
  await page.mouse.click(320 * (1 + gate.x), 120 * (1 - gate.y));
  expect(await page.evaluate(() => mesh.routeGroups.filter((name) => !mesh.isRouteEnabled(name)))).toEqual([
    "east gate",
  ]);
  await expect.poll(() => page.locator("#gates").textContent()).toBe("7 of 8");
  expect(complaints).toEqual([]);
});
