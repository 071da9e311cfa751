// `skein view ws://...` and the stream example, as a user starts them.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import {
  eventually,
  runSkein,
  startProgram,
  startSkein,
  temporaryFolder,
} from "../node/support/processes.ts";
import { frameBytes, group, light, placed, square } from "../support/frame-bytes.js";
import { startPlainStreamer } from "../support/plain-streamer.js";
import { closedAfter, complaintsOf, countPixels, newPage } from "./support.js";

const STORED = readFileSync("test/fixtures/scene-v1.frame");
const LONG_LIGHT = Buffer.concat([light(3), Buffer.alloc(16)]);
const WITH_LONG_LIGHT = frameBytes({
  resources: { meshes: [square(1)] },
  lights: [LONG_LIGHT],
  groups: [group(1, [placed(0, 0, 0, [8, 8, 1])])],
});

async function watch(...greeting) {
  const { url } = closedAfter(await startPlainStreamer({ greeting }));
  const picture = join(temporaryFolder(), "frame.png");
  return { picture, ...(await runSkein(["view", url, "--seconds", "1", "--screenshot", picture, "--json"])) };
}

test("the report counts good and bad frames, and the picture is of the last good one, at its size", async () => {
  const unknownMesh = frameBytes({ groups: [group(9, [placed()])] });
  const { code, stdout, stderr, picture } = await watch(STORED, unknownMesh, STORED.subarray(0, 100));
  expect(stderr).toMatch(
    /^warning: .*at byte 164: mesh 9 is unknown.*\nwarning: .*at byte 20: it is cut short.*\n$/,
  );
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { frames: 1, rejected: 2, instances: 3 }]);

  const { data, width, height } = PNG.sync.read(readFileSync(picture));
  const channelAt = ([x, y]) =>
    data.subarray(4 * (width * y + x), 4 * (width * y + x) + 3).findIndex((byte) => byte > 150);
  const inFirstView = [16, 32, 48].map((x) => [x, 24]);
  expect([width, height]).toEqual([100, 64]);
  expect([...inFirstView, [32, 40], [82, 13]].map(channelAt)).toEqual([0, 1, 2, -1, 0]);
});

test("with no good frame there is no picture, and the likely cause is named", async () => {
  const { code, stderr, picture } = await watch(WITH_LONG_LIGHT);
  expect(stderr).toMatch(/a light of 80 bytes, not 64.*\nerror: .*frame.png was not written/);
  expect([code, existsSync(picture)]).toEqual([1, false]);
});

test("a streamer that is not there exits with 1, and bad layouts with 2", async () => {
  const { url, close } = await startPlainStreamer();
  await close();
  const [missing, ...refused] = await Promise.all(
    [[], ["--layouts", "{"], ["--layouts", '{"light":80}']].map((flags) =>
      runSkein(["view", url, "--json", ...flags]),
    ),
  );
  expect(missing).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(url) });
  expect(refused).toMatchObject([
    { code: 2, stderr: expect.stringContaining("--layouts is not JSON") },
    { code: 2, stderr: expect.stringContaining("layouts.light is not an object") },
  ]);
});

test("the viewer draws a sender of other layouts, and sends it keys", async () => {
  const { url, heard } = closedAfter(await startPlainStreamer({ greeting: [WITH_LONG_LIGHT] }));
  const { child, output, exited } = startSkein([
    "view",
    url,
    "--no-open",
    "--layouts",
    '{"light":{"bytes":80}}',
  ]);
  const page = await newPage({ viewport: { width: 32, height: 32 } });
  await page.goto(await eventually(() => /http:\S+/.exec(output.stderr)[0]));
  await expect.poll(() => countPixels(page, (red) => red > 200)).toBe(32 * 32);
  await page.keyboard.press("w");
  await expect.poll(() => heard.at(-1)).toBe('{"type":"keyup","code":"KeyW","key":"w"}');
  child.kill("SIGINT");
  expect(await exited).toBe(0);
});

test("the example's page shows its server's pond, and the pointer brings a lantern into it", async () => {
  const server = startProgram(process.execPath, ["examples/stream/server.mjs"], {
    env: { STREAM_PORT: "0" },
  });
  const flags = ["--no-open", "--port", "0", "--entities", "0", "--no-webtransport", "--json"];
  const { url } = await startSkein(["dev", "examples/stream", ...flags]).ready();
  const port = await eventually(() => /ws:\S+:(\d+)/.exec(server.output.stderr)[1]);
  const page = await newPage({ viewport: { width: 96, height: 64 } });
  const complaints = complaintsOf(page);
  await page.goto(`${url}?port=${port}`);
  await page.addStyleTag({ content: "aside { display: none }" });

  // Drawing in software is slow, so it draws one frame.
  await page.waitForFunction(() => globalThis.stream && !runtime.stop());
  const instances = await page.evaluate(async () => {
    while (stream.frame?.width !== 96) runtime.update(await new Promise(requestAnimationFrame));
    runtime.render();
    return stream.frame.instances;
  });
  await page.mouse.move(48, 44);
  await expect.poll(() => page.evaluate(() => stream.stats())).toMatchObject({ instances: instances + 1 });
  expect(
    await countPixels(page, (red, green, blue) => red > 230 && green > 180 && blue < red),
  ).toBeGreaterThan(10);
  expect(await countPixels(page, (red, _, blue) => blue > red + 30)).toBeGreaterThan(300);
  expect(complaints).toEqual([]);
});
