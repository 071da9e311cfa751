import { test } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { startZone } from "../../src/server/index.ts";
import { startSkein } from "../node/support/processes.ts";
import { whileFrozen } from "../support/freeze.js";
import { closedAfter, openClient } from "./support.js";

const viewport = { width: 64, height: 64 };

test.concurrent("the page recovers by itself when the zone is killed and comes back with a new certificate", async ({
  expect,
}) => {
  const startWith = (...args) => startSkein(["zone", "--json", ...args]);
  const first = startWith("--port", "0", "--entities", "60");
  const { shardsUrl, certHash } = await first.ready();
  const page = await openClient({ viewport });
  await page.evaluate((url) => join(url), shardsUrl);
  const seen = () => page.evaluate(() => [zone.status.state, zone.status.transport, zone.count]);
  await expect.poll(seen).toEqual(["live", "webtransport", 60]);

  first.child.kill("SIGKILL");
  await expect
    .poll(() => page.getByRole("alert").allTextContents())
    .toEqual([expect.stringContaining("No zone was found")]);
  const second = await startWith("--port", new URL(shardsUrl).port, "--entities", "25").ready();
  expect(second.certHash).not.toBe(certHash);
  await expect.poll(seen).toEqual(["live", "webtransport", 25]);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test.concurrent("frozen tabs come back to current poses, over either transport", async ({ expect }) => {
  // One entity moves a metre a second, and a second one leaves while the tabs are frozen.
  const source = {
    count: 2,
    x: 0,
    step(seconds) {
      this.x += seconds;
    },
    read(_, out) {
      out.position.x = this.x;
      out.velocity.x = 1;
    },
  };
  const server = closedAfter(await startZone({ port: 0, source }));
  const inBrowser = closedAfter(await launchBrowser());
  const pages = await Promise.all(
    ["webtransport", "websocket"].map(async (transport) => {
      const page = await openClient({ viewport, inBrowser });
      await page.evaluate(([url, transport]) => join(url, { transport }), [server.shardsUrl, transport]);
      await expect.poll(() => page.evaluate(() => zone.count)).toBe(2);
      return page;
    }),
  );

  await whileFrozen(inBrowser, async () => {
    source.count = 1;
    const thawAt = server.tick + 120;
    await expect.poll(() => server.tick).toBeGreaterThan(thawAt);
    source.x += 1000;
  });

  for (const page of pages) {
    await expect.poll(() => page.evaluate(() => zone.pose(0)?.position.x)).toBeGreaterThan(1003);
    await expect.poll(() => page.evaluate(() => [zone.count, zone.status.state])).toEqual([1, "live"]);
    expect(await page.getByRole("alert").count()).toBe(0);
  }
});
