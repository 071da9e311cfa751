// `skein load` with real tabs.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { findBrowser } from "../../src/cli/browser/find-browser.ts";
import { browserArgs, chooseGpu } from "../../src/cli/browser/launch.ts";
import { eventually, isRunning, startProgram, temporaryFolder } from "../node/support/processes.ts";
import { descendantsOf, load, scenarioFile, startLoad } from "../support/load.js";
import { closedAfter, newPage } from "./support.js";

test("tabs are spread over a Playwright server and a CDP endpoint, each gets frames, and both are left as found", async () => {
  const executablePath = await findBrowser();
  const args = browserArgs(chooseGpu());
  const server = closedAfter(await chromium.launchServer({ executablePath, args, host: "127.0.0.1" }));
  const flags = [...args, "--headless", "--no-sandbox", "--remote-debugging-port=0"];
  const profile = temporaryFolder();
  const bare = startProgram(executablePath, [...flags, `--user-data-dir=${profile}`, "about:blank"]);
  const port = await eventually(
    () => /DevTools listening on ws:\/\/[\d.]+:(\d+)/.exec(bare.output.stderr)[1],
  );
  const devtools = `http://127.0.0.1:${port}`;

  const { code, report } = await load(
    ...[
      "--tabs",
      "3",
      "--bots",
      "2",
      "--seconds",
      "2",
      "--play",
      "--connect",
      server.wsEndpoint(),
      "--connect",
      devtools,
    ],
  );
  expect(report).toMatchObject({ failures: [], errors: [], target: { transports: { webtransport: 5 } } });
  expect(Object.values(report.tabs.machines)).toEqual([2, 1]);
  expect(report.worstTabs.map(({ fps }) => fps > 0)).toEqual([true, true, true]);
  for (const name of ["frame_ms", "pose_age_ms{tabs}", "pose_age_ms{bots}", "net_busy_percent", "heap_mb"]) {
    expect(report.metrics[name].max, name).toBeGreaterThan(0);
  }
  expect(code).toBe(0);
  await eventually(async () => {
    const targets = await (await fetch(`${devtools}/json/list`)).json();
    expect(targets.filter(({ type }) => type === "page").map(({ url }) => url)).toEqual(["about:blank"]);
  });
  await (await (await chromium.connectOverCDP(devtools)).newBrowserCDPSession())
    .send("Browser.close")
    .catch(() => {});
  await bare.exited;
});

test("a user's own page is scripted, is flagged when it stalls, and its words stay text in the report", async () => {
  const html = join(temporaryFolder(), "report.html");
  const scenario = scenarioFile(`export default {
    async script(player) {
      await player.press("KeyW");
      await player.click(0.25, 0.5);
      await player.evaluate(() => {
        reportError(new Error("<b id='planted'>" + [...events, zone.count, runtime.renderer.info.render.calls]));
        runtime.stop();
      });
    },
  };`);
  const { report } = await load(
    "test/e2e/pages/load",
    "--seconds",
    "3",
    "--entities",
    "30",
    "--scenario",
    scenario,
    "--report",
    html,
  );
  const error = "<b id='planted'>KeyW,0.25,30,0";
  expect(report).toMatchObject({
    target: { kind: "page" },
    tabs: { stalled: 1 },
    errors: [{ message: error }],
  });
  expect(report.metrics.pose_age_ms.max).toBeGreaterThan(900);

  const page = await newPage({ viewport: { width: 1200, height: 800 } });
  const faults = [];
  page.on("pageerror", (fault) => faults.push(fault));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(pathToFileURL(html).href);
  const text = await page.innerText("body");
  expect(text).toContain(error);
  expect(text).toContain('</script><img src="x" id="planted">');
  expect([await page.locator("#planted").count(), faults]).toEqual([0, []]);
  expect(await page.locator("figure canvas").count()).toBeGreaterThan(5);
});

test.concurrent("a tab that crashes is counted, the run goes on, and Ctrl-C leaves no browser", async () => {
  const scenario = scenarioFile(`export default {
    async script(player) {
      for (;;) {
        console.error("tab", player.index, await player.evaluate(() => document.title));
        await player.sleep(0.2);
      }
    },
  };`);
  const run = startLoad(["--tabs", "2", "--seconds", "600", "--draw", "low", "--scenario", scenario]);
  const beats = () => run.output.stderr.match(/^tab \d Skein/gm) ?? [];
  await eventually(() => expect(new Set(beats()).size).toBe(2));
  const children = descendantsOf(run.child.pid);
  process.kill(descendantsOf(run.child.pid, /--type=renderer(?!.*webui)/).at(-1), "SIGKILL");
  const before = beats().length;
  await eventually(() => expect(beats().length).toBeGreaterThan(before + 10));
  run.child.kill("SIGINT");

  const { code, report } = await run.finished();
  expect(report).toMatchObject({ interrupted: true, tabs: { started: 2, failed: 1 } });
  expect(report.failures).toEqual([{ message: "The tab crashed.", count: 1 }]);
  expect(code).toBe(1);
  await eventually(() => expect(children.filter(isRunning)).toEqual([]));
});

test.concurrent("a tab and bots play one lockstep game, and the one that goes out of step is counted", async () => {
  const scenario = scenarioFile(`export default {
    async script(player) {
      for (;;) {
        await player.send({ speed: 5 });
        await player.sleep(0.25);
        const throwers = new Set((await player.messages()).map(({ thrower }) => thrower));
        if (throwers.size < 3 || player.kind === "bot") continue;
        await player.send({ speed: 13 });
        await player.sleep(5);
        return console.error("tampered");
      }
    },
  };`);
  const module = "test/e2e/pages/load/unsteady-simulation.js";
  const run = startLoad([
    "--module",
    module,
    "--tabs",
    "1",
    "--bots",
    "2",
    "--seconds",
    "600",
    "--scenario",
    scenario,
  ]);
  await eventually(() => expect(run.output.stderr).toContain("tampered"));
  run.child.kill("SIGINT");
  const { metrics, target, failures } = (await run.finished()).report;
  expect([target.kind, failures]).toEqual(["relay", []]);
  expect([metrics["mismatches{tabs}"].count, metrics["mismatches{bots}"].count]).toEqual([1, 0]);
  const link = ["round_trip_ms{tabs}", "round_trip_ms{bots}", "bytes_per_second{tabs}"];
  for (const name of [
    ...link,
    "input_delay_ms",
    "physics_busy_percent",
    "pose_age_ms{bots}",
    "pose_age_ms{tabs}",
  ]) {
    expect(metrics[name].max, name).toBeGreaterThan(0);
  }
});
