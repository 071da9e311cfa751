import { expect, test } from "vitest";
import { complaintsOf, countPixels, drawOnRequest, newPage, sharedDev } from "./support.js";

const startSwarm = sharedDev("--entities", "300");

test.each(["webgpu", "webgl2"])(
  "the swarm example glows on %s, and its slider changes the count",
  async (backend) => {
    const url = await startSwarm();
    await fetch(new URL("/zone/entities", url), { method: "POST", body: '{"count":300}' });
    const page = await newPage({ viewport: { width: 640, height: 240 } });
    const complaints = complaintsOf(page);
    await drawOnRequest(page);
    await page.goto(`${url}?backend=${backend}`);
    await page.waitForFunction(() => globalThis.runtime, null, { timeout: 90_000 });

    await expect.poll(() => page.locator("#count-shown").textContent()).toBe("300");
    expect(await page.locator("#status").textContent()).toBe("WebTransport");
    expect(await page.evaluate(() => runtime.backend)).toBe(backend);
    const besidePanel = { x: 290, y: 0, width: 350, height: 240 };
    await expect
      .poll(() => countPixels(page, (_, green, blue) => green > 170 && blue > 200, besidePanel))
      .toBeGreaterThan(20);

    const tailOfEel = () => page.evaluate(() => eels.guests.pose(eels.eels[0].at(-1).id)?.position.z);
    await expect.poll(tailOfEel).toBeLessThan(5);

    await page.locator("#count").fill("0");
    await expect.poll(() => page.evaluate(() => zone.count)).toBe(100);
    expect(complaints).toEqual([]);
  },
);
