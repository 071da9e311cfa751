// `skein load` with bots: real processes and sockets, and no browser.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startZone } from "../../src/server/index.ts";
import { descendantsOf, load, scenarioFile, startLoad } from "../support/load.js";
import {
  afterTest,
  eventually,
  isRunning,
  runSkein,
  startSkein,
  temporaryFolder,
} from "./support/processes.ts";

const EARLIER = "test/fixtures/load-v1.json";

async function zoneWith(options) {
  const zone = await startZone({ port: 0, entities: 20, ...options });
  afterTest(() => zone.close());
  return zone;
}

describe.concurrent("bad input is refused before anything starts", () => {
  test.each([
    [["--threshold", "fram_ms.p99<20"], /nearest is frame_ms.*join_ms, pose_age_ms/],
    [["--stage", "10s:200"], /30s:bots=200/],
    [["--tabs", "0"], /no players/],
    [["ws://127.0.0.1:1/zone", "--entities", "5"], /--entities sets up the server/],
    [["ws://127.0.0.1:1/relay", "--bots", "1"], /is a relay.*--module/],
    [["--compare", "package.json"], /not a whole JSON report/],
    [["--scenario", "vitest.none.js"], /no such file/],
    [["--report", "package.json/load.html"], /cannot be written/],
    [["--report", "load.json", "--output", "./load.json"], /would overwrite/],
  ])("%j", async (args, message) => {
    const { code, stdout, stderr } = await runSkein(["load", ...args]);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(message);
  });
});

test.concurrent("a scenario or an earlier report of the wrong shape is named", async () => {
  const newer = join(temporaryFolder(), "newer.json");
  writeFileSync(newer, JSON.stringify({ ...JSON.parse(readFileSync(EARLIER, "utf8")), version: 2 }));
  const [scenario, report] = await Promise.all([
    runSkein(["load", "--scenario", scenarioFile("export default { stages: [{ seconds: 1, bot: 2 }] };")]),
    runSkein(["load", "--compare", newer]),
  ]);
  expect([scenario.code, report.code]).toEqual([2, 2]);
  expect(scenario.stderr).toMatch(/scenario\.ts: stages\[0\]: .*"bot"/);
  expect(report.stderr).toContain("version 2");
});

test.concurrent("a token in an address stays out of the report, and a --metrics that gives none is refused", async () => {
  const zone = await zoneWith({ webtransport: false });
  const nowhere = new URL("/nowhere?token=hunter2", zone.websocket).href;
  const [{ report }, metrics] = await Promise.all([
    load(nowhere, "--bots", "1", "--seconds", "1"),
    runSkein(["load", zone.websocket, "--bots", "1", "--metrics", zone.shardsUrl]),
  ]);
  expect(report.failures[0].message).toContain("/nowhere did not open");
  expect(JSON.stringify(report)).not.toContain("hunter2");
  expect([metrics.code, metrics.stderr]).toEqual([
    1,
    expect.stringContaining("does not answer with the metrics"),
  ]);
});

test("bots measure a simulated link over WebTransport, and each threshold is judged by itself", async () => {
  const thresholds = ["pose_age_ms{bots}.p50>100", "round_trip_ms.max<200", "frame_ms.p99<1e9", "errors==0"];
  const { code, report } = await load(
    ...["--bots", "8", "--seconds", "2", "--delay", "100", "--loss", "20%", "--transport", "webtransport"],
    ...["--compare", EARLIER, ...thresholds.flatMap((expr) => ["--threshold", expr])],
  );
  expect(report).toMatchObject({
    bots: { started: 8, failed: 0 },
    target: { transports: { webtransport: 8 } },
  });
  expect(report.thresholds.map(({ ok }) => ok)).toEqual([true, false, false, true]);
  expect(report.problems).toContain("frame_ms.p99<1e9 had no samples.");
  expect(report.metrics.loss_percent.mean).toBeGreaterThan(5);
  expect(report.metrics.server_tick_ms.count).toBeGreaterThan(0);
  expect(report.earlier.metrics.pose_age_ms).toEqual(
    JSON.parse(readFileSync(EARLIER, "utf8")).metrics.pose_age_ms,
  );
  expect(code).toBe(1);
});

test("a scenario seats and scripts each player through its stages, in Node where there is no Deno", async () => {
  const heard = [];
  const onMessage = (player, bytes) => {
    heard.push(Buffer.from(bytes).toString());
    player.send(bytes);
  };
  const source = { count: 1, step() {}, read() {}, onMessage };
  const zone = await zoneWith({ source, entities: undefined, token: "sesame", webtransport: false });
  const scenario = scenarioFile(`export default {
    stages: [{ seconds: 2, bots: 4 }, { seconds: 5 }, { seconds: 1, bots: 0 }],
    thresholds: ["failed<=1"],
    player: ({ index }: { index: number }) => ({ token: index === 1 ? "wrong" : "sesame" }),
    async script(player) {
      await player.move([1, 0, 0]);
      await player.send({ from: player.index });
      let echoes = [];
      while (echoes.length === 0) echoes = await player.sleep(0.05).then(player.messages);
      while (!((await player.position())?.[0] > 0)) await player.sleep(0.05);
      await player.send("moved, and heard " + echoes[0]);
    },
  };`);
  const { code, report } = await startLoad([zone.shardsUrl, "--scenario", scenario], {
    SKEIN_DENO: "none",
  }).finished();
  expect(heard).toContain('moved, and heard {"from":0}');
  expect(report.bots).toEqual({ started: 4, failed: 1 });
  expect(report.failures[0].message).toContain("the token is wrong");
  expect(report.timeline.at(-1).bots).toBe(0);
  expect(code).toBe(0);
});

test.concurrent("a scenario that logs, leaves a call unawaited and catches in a loop still gets its report", async () => {
  const zone = await zoneWith({ webtransport: false });
  const scenario = scenarioFile(`export default {
    async script(player) {
      console.log("joined");
      player.move([1]);
      for (;;) await player.sleep(0.1).catch(() => {});
    },
  };`);
  const { report } = await load(zone.websocket, "--bots", "1", "--seconds", "1", "--scenario", scenario);
  expect(report.errors).toEqual([{ message: expect.stringMatching(/did not catch: move takes/), count: 1 }]);
});

test.concurrent("a search finds the count at which the zone is full", async () => {
  const zone = await zoneWith({ maxClients: 2, webtransport: false });
  const { code, report } = await load(
    zone.websocket,
    "--search",
    "--bots",
    "3",
    "--seconds",
    "1",
    "--threshold",
    "pose_age_ms.p50<4000",
  );
  expect(report.capacity.trials.map(({ bots, ok }) => [bots, ok])).toEqual([
    [1, true],
    [2, true],
    [3, false],
  ]);
  expect(report.verdict).toMatch(/holds (at least )?2 bots/);
  expect(code).toBe(0);
});

test.concurrent("a run whose server is killed halfway fails, with poses that grow old, and still writes its report", async () => {
  const zone = startSkein(["zone", "--port", "0", "--entities", "20", "--no-webtransport", "--json"]);
  const { shardsUrl } = await zone.ready();
  const html = join(temporaryFolder(), "report.html");
  const scenario = scenarioFile(`export default { script: () => console.error("joined") };`);
  const run = startLoad([
    shardsUrl,
    "--bots",
    "1",
    "--seconds",
    "3",
    "--scenario",
    scenario,
    "--report",
    html,
  ]);
  await eventually(() => expect(run.output.stderr).toContain("joined"));
  zone.child.kill("SIGKILL");

  const { code, report } = await run.finished();
  expect([code, report.bots.failed]).toEqual([1, 1]);
  expect(report.problems).toContain("The server stopped answering.");
  expect(report.metrics.pose_age_ms.max).toBeGreaterThan(2000);
  expect(readFileSync(html, "utf8")).toContain("The server stopped answering.");
});

test.concurrent("a generator that stalls is blamed, and Ctrl-C still gives a report and leaves no process", async () => {
  const scenario = scenarioFile(`export default {
    async script(player) {
      for (let stall = 1; ; stall++) {
        await player.sleep(0.5);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
        console.error("stall", stall);
      }
    },
  };`);
  const run = startLoad(["--bots", "1", "--seconds", "600", "--scenario", scenario]);
  await eventually(() => expect(run.output.stderr).toContain("stall 5"));
  const children = descendantsOf(run.child.pid);
  run.child.kill("SIGINT");

  const { report } = await run.finished();
  expect(report).toMatchObject({ interrupted: true, generator: { wasBottleneck: true } });
  expect(report.generator.reasons.join()).toContain("The command itself ran over");
  expect(children.length).toBeGreaterThanOrEqual(3);
  await eventually(() => expect(children.filter(isRunning)).toEqual([]));
});

test.concurrent("a zone serves /metrics in Prometheus's format, and tells of a client that its budget starves", async () => {
  const zone = await zoneWith({ entities: 3000, bytesPerSecond: 20_000, webtransport: false });
  const run = startLoad([zone.shardsUrl, "--bots", "1", "--seconds", "600"]);
  const text = await eventually(async () => {
    const response = await fetch(new URL("/metrics", zone.shardsUrl));
    expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4");
    const text = await response.text();
    expect(Number(/^skein_backlog_seconds_sum (.*)/m.exec(text)[1])).toBeGreaterThan(1);
    return text;
  });
  run.child.kill("SIGINT");
  expect(text).toContain('skein_clients{transport="websocket"} 1\n');
  expect(text).toMatch(/^# TYPE skein_tick_seconds histogram$/m);
  expect(text).toMatch(/^skein_sent_bytes_total [1-9]/m);
});
