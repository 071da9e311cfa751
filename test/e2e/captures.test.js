import { BoxGeometry, Mesh, PerspectiveCamera } from "three";
import { expect, test } from "vitest";
import { rerunInNode } from "../../src/cli/rerun/in-node.ts";
import { startRelay, startZone } from "../../src/server/index.ts";
import { startStreamer } from "../../src/server/stream/index.ts";
import { decodeCapture } from "../../src/shared/capture/capture-file.ts";
import { bakeYard } from "../support/yard.js";
import { openClient } from "./support.js";

const BRAWL_WORKER = "test/e2e/pages/brawl-worker.js";
const LINK = { loss: 0.03, delayMs: 5, jitterMs: 5 };
const SERVERS = {
  zone: () => startZone({ port: 0, entities: 100, link: LINK }),
  game: () => startRelay({ port: 0, link: LINK }),
  async stream() {
    const streamer = await startStreamer({ port: 0, token: "hunter2" });
    const box = new Mesh(new BoxGeometry());
    const timer = setInterval(() => streamer.send(box.translateX(1), new PerspectiveCamera()), 10);
    return { url: streamer.url, close: () => streamer.close().then(() => clearInterval(timer)) };
  },
};

let opened;

async function captured(options) {
  opened ??= openClient({ script: "captures", viewport: { width: 64, height: 64 }, isShared: true });
  const page = await opened;
  const server = options.isAlone ? undefined : await SERVERS[options.scene]?.();
  const given = options.scene === "nav" ? [...(await bakeYard())] : (server?.shardsUrl ?? server?.url);
  // The server is gone before any rerun.
  const { errors, base64 } = await page
    .evaluate((all) => capture(all), { ...options, given })
    .finally(() => server?.close());
  expect(errors).toEqual([]);
  expect(Buffer.from(base64, "base64").includes("hunter2")).toBe(false);
  return {
    page,
    base64,
    rerun: (more, text = base64) => page.evaluate((all) => rerun(...all), [text, more]),
  };
}

test.each([
  ["net", "zone", "start-up"],
  ["net", "zone", "snapshot"],
  ["net", "game", "snapshot"],
  ["net", "stream", "snapshot"],
  ["physics", "physics", "start-up"],
  ["physics", "physics", "snapshot"],
  ["physics", "game", "start-up"],
  ["physics", "game", "snapshot"],
  ["physics", "game", "snapshot", { isAlone: true }],
  ["nav", "nav", "start-up"],
  ["script", "planner", "snapshot"],
])(
  "the %s thread of a %s, captured from its %s, gives the same checksum alone in the browser and in Node",
  async (thread, scene, start, more) => {
    const { base64, rerun } = await captured({ scene, thread, isMidRun: start === "snapshot", ...more });
    const isBrawl = thread === "physics" && scene === "game";
    const capture = decodeCapture(Buffer.from(base64, "base64"));
    const [inBrowser, { result, cpuProfile }] = await Promise.all([
      rerun({ isBrawl }),
      rerunInNode(capture, { worker: isBrawl ? BRAWL_WORKER : undefined }),
    ]);
    expect(inBrowser).toMatchObject({ thread, start, flaw: null, matched: true, partedBy: null });
    expect(inBrowser.events).toBeGreaterThan(20);
    expect(result).toMatchObject({ matched: true, checksum: inBrowser.checksum, events: inBrowser.events });
    expect(cpuProfile.samples.length).toBeGreaterThan(0);
  },
);

test.each(["webgpu", "webgl2"])(
  "main's channels, captured in mid-run on %s, leave the same on the GPU",
  async (backend) => {
    const { base64, rerun } = await captured({ scene: "zone", thread: "main", isMidRun: true, backend });
    const whole = await rerun();
    expect(whole).toMatchObject({ thread: "main", flaw: null, matched: true });

    const bytes = Buffer.from(base64, "base64");
    const { frames } = decodeCapture(bytes);
    const cut = await rerun({}, bytes.subarray(0, bytes.length - frames.at(-1).length).toString("base64"));
    expect(cut).toMatchObject({ flaw: "is cut short", matched: null });
    expect(cut.checksum).not.toBe(whole.checksum);
  },
);

test("a capture says when there is no such thread, or it needs the game's own worker", async () => {
  const { page, rerun } = await captured({ scene: "game", thread: "physics", isAlone: true });
  await expect(rerun()).rejects.toThrow(/worker of the game's own.*"worker" option/);
  await expect(page.evaluate(() => captureThread("fysics").stop())).rejects.toThrow(
    /No thread named "fysics".*There are: main/,
  );
});
