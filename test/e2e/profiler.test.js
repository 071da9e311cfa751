import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import { eventually, isRunning, runSkein, startSkein, temporaryFolder } from "../node/support/processes.ts";
import { checkTrace } from "../support/trace-rules.js";
import { newPage } from "./support.js";

const PAGE = "test/e2e/pages/stalls";
let server;
let zone;
let query;

beforeAll(async () => {
  zone = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket) => {
    const timer = setInterval(() => socket.send(Uint8Array.of(1)), 25);
    socket.on("close", () => clearInterval(timer)).on("error", () => {});
  });
  await once(zone, "listening");
  query = `?zone=ws://127.0.0.1:${zone.address().port}`;
  const { files } = await bundlePage({ entry: `${PAGE}/main.js`, minify: true, splitting: true });
  server = await startStaticServer({ files: files.set("index.html", readFileSync(`${PAGE}/index.html`)) });
});
afterAll(() => Promise.all([server.close(), zone.close()]));

async function profile(target, ...flags) {
  const folder = temporaryFolder();
  const output = join(folder, "trace.json");
  const { code, stdout, stderr } = await runSkein([
    "profile",
    target,
    "--output",
    output,
    "--json",
    ...flags,
  ]);
  expect(stdout, stderr).not.toBe("");
  return {
    code,
    stderr,
    folder,
    report: JSON.parse(stdout),
    trace: checkTrace(readFileSync(output, "utf8")),
  };
}

test.each(["main", "net", "physics", "nav"])(
  "a stall in minified code on %s is blamed on it",
  async (name) => {
    const { report, trace, folder } = await profile(
      `${server.url}${query}&stall=${name}`,
      "--after",
      "0.5",
      "--seconds",
      "1",
    );
    expect(report.threads[0].name).toBe(name);
    expect(report.threads[0].functions[0]).toMatchObject({
      name: "plantedStall",
      source: `${PAGE}/stall.js:4`,
    });

    const threads = ["main", "nav", "net", "physics"];
    expect(report.threads.map(({ name }) => name).sort()).toEqual(threads);
    expect(
      readdirSync(folder)
        .filter((file) => file !== "trace.json")
        .sort(),
    ).toEqual(threads.map((each) => `trace.${each}.cpuprofile`));
    const { nodes } = JSON.parse(readFileSync(join(folder, `trace.${name}.cpuprofile`), "utf8"));
    expect(nodes.map(({ callFrame }) => callFrame.functionName)).toContain("plantedStall");
    expect(trace.arrows).toContain("net/packet > main/frame");
    expect(trace.threads.physics.map(({ name }) => name)).toEqual(
      expect.arrayContaining([
        "module step",
        "<b>rules</b>",
        "physics: steps",
        "physics step",
        "physics: awake bodies",
      ]),
    );
  },
);

test("a thread that was captured reruns alone to the same checksum, and another worker's does not", async () => {
  const file = join(temporaryFolder(), "net.capture");
  const live = await profile(
    `${server.url}${query}&stall=none`,
    "--seconds",
    "1",
    "--thread",
    "net",
    "--capture",
    file,
  );
  expect(Object.keys(live.trace.threads)).toEqual(["net"]);
  const cutFile = `${file}.cut.capture`;
  writeFileSync(cutFile, readFileSync(file).subarray(0, -5));
  const [unnamed, other, cut, ...reruns] = await Promise.all([
    runSkein(["profile", file, "--output", `${file}.json`]),
    profile(file, "--worker", "test/browser/workers/own-dialect.js"),
    profile(cutFile, "--worker", `${PAGE}/net.js`),
    ...["node", "browser"].map((place) => profile(file, "--worker", `${PAGE}/net.js`, "--in", place)),
  ]);
  expect(unnamed).toMatchObject({ code: 2, stderr: expect.stringContaining("--worker") });
  for (const { code, report, trace } of reruns) {
    expect({ code, ...report.rerun }).toMatchObject({ code: 0, matched: true, start: "start-up" });
    expect(trace.threads.net.map(({ name }) => name)).toContain("packet");
    expect(report.files[1]).toMatch(/trace\.net\.cpuprofile$/);
  }
  expect({ code: other.code, ...other.report.rerun }).toMatchObject({ code: 1, matched: false });
  expect(cut).toMatchObject({ code: 0, stderr: expect.stringContaining("is cut short") });
});

test("main is captured from a folder that the command serves, and reruns to the same checksum", async () => {
  const file = join(temporaryFolder(), "main.capture");
  await profile(
    `${PAGE}${query}&stall=none`,
    "--entities",
    "0",
    "--seconds",
    "0.2",
    "--after",
    "0",
    "--thread",
    "main",
    "--capture",
    file,
  );
  expect((await profile(file)).report.rerun).toMatchObject({ thread: "main", matched: true });
});

test.concurrent("a page that is not there is told from one that lacks the thread", async () => {
  const run = (url, ...flags) =>
    runSkein(["profile", url, "--output", join(temporaryFolder(), "trace.json"), ...flags]);
  expect(await run(`${server.url}missing`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("404"),
  });
  expect(
    await run(`${server.url}${query}&stall=none`, "--thread", "nett", "--seconds", "0.1", "--after", "0"),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no thread "nett".*physics/),
  });
});

test.concurrent.runIf(process.platform === "linux")("Ctrl-C leaves no browser and no file", async () => {
  const folder = temporaryFolder();
  const flags = ["--seconds", "600", "--after", "0", "--output", join(folder, "trace.json")];
  const { child, output, exited } = startSkein(["profile", `${server.url}${query}&stall=none`, ...flags]);
  await eventually(() => expect(output.stderr).toContain("Profiling"));
  const children = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8")
    .trim()
    .split(" ")
    .map(Number);
  expect(children.filter(isRunning)).not.toEqual([]);
  child.kill("SIGINT");
  await exited;
  await eventually(() => expect(children.filter(isRunning)).toEqual([]));
  expect(readdirSync(folder)).toEqual([]);
});

test("the HUD shows threads, passes and ages, keeps names as text, and saves a long frame", async () => {
  const page = await newPage({ viewport: { width: 600, height: 480 } });
  await page.goto(server.url + query);
  await page.waitForFunction(() => globalThis.loadProfiler, null, { timeout: 90_000 });
  const hasTimestamps = await page.evaluate(async () => {
    globalThis.hud = (await loadProfiler()).showProfiler(runtime, { longFrameMs: 10_000 });
    return runtime.renderer.hasFeature("timestamp-query");
  });
  const panel = page.getByRole("region", { name: "Profiler" });
  const words = [
    "main",
    "net",
    "physics",
    "decode",
    "in ring",
    "% full",
    ...(hasTimestamps ? ["skein cull"] : []),
  ];
  for (const word of words) await expect.poll(() => panel.textContent()).toContain(word);

  await page.evaluate(async () => {
    hud.dispose();
    globalThis.hud = (await loadProfiler()).showProfiler(runtime, { longFrameMs: 200 });
    const span = (await loadTrace()).defineSpan("<img src=x>");
    let frames = 0;
    runtime.on("frame", () => {
      if (++frames % 5 !== 0) return;
      span.begin();
      for (const end = performance.now() + 300; performance.now() < end; );
      span.end();
    });
  });
  await expect.poll(() => panel.textContent()).toContain("<img src=x>");
  expect(await panel.locator("img").count()).toBe(0);
  await eventually(async () => {
    const saving = page.waitForEvent("download");
    await panel.getByRole("button", { name: /Save .* frame/ }).dispatchEvent("click");
    const { threads } = checkTrace(readFileSync(await (await saving).path(), "utf8"));
    expect(threads.main.find(({ name }) => name === "<img src=x>").dur).toBeGreaterThan(250_000);
    expect(Object.keys(threads)).toEqual(expect.arrayContaining(["net", "physics"]));
  });

  await panel.getByRole("button", { name: "Close" }).dispatchEvent("click");
  expect(await panel.count()).toBe(0);
  expect(await page.evaluate(() => globalThis[Symbol.for("skein.tracer")].writer)).toBeUndefined();
});
