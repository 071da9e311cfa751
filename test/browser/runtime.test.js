import { PerspectiveCamera, Scene, WebGPURenderer } from "three/webgpu";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cdp } from "vitest/browser";
import { createRuntime } from "../../src/main/index.ts";
import { isLost } from "../../src/main/models/gpu-queue.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { bare } from "../support/records.js";
import { addCanvas, BACKENDS, openStage, square, startServer } from "./stage.js";

describe.each(BACKENDS)("a runtime on %s", (backend) => {
  test("follows the canvas's size and the pixel ratio, without stretching", async () => {
    const { runtime, addChannel, shoot } = await openStage(backend);
    const { layer, writer, put } = addChannel();
    layer.draw(0, square(0xffffff, 2));
    put(1, { x: 12 });
    writer.commit();
    const pixels = async () => [(await shoot(0)).image.width, runtime.canvas.height];

    runtime.canvas.style.width = "300px";
    await expect.poll(pixels).toEqual([300, 200]);
    expect((await shoot(0)).box()).toEqual({ x: 12, y: 0, width: 2, height: 2 });

    await cdp().send("Emulation.setDeviceMetricsOverride", {
      width: 0,
      height: 0,
      deviceScaleFactor: 2,
      mobile: false,
    });
    onTestFinished(() => cdp().send("Emulation.clearDeviceMetricsOverride"));
    await expect.poll(pixels).toEqual([600, 400]);
    expect((await shoot(0)).box()).toEqual({ x: 12, y: 0, width: 2, height: 2 });
  });

  test("draws by itself once started, and dispose ends frames, workers and the connection", async () => {
    const server = await startServer("mock", [bare({ id: 1 })]);
    const runtime = await createRuntime({ canvas: addCanvas(), backend });
    const zone = await connectZone(runtime, server.websocket);
    const onFrame = vi.fn();
    runtime.on("frame", onFrame);
    runtime.start();
    await expect.poll(() => zone.count === 1 && runtime.stats().fps > 0).toBe(true);
    expect(runtime.stats().threads.map(({ name }) => name)).toEqual(["main", "net"]);

    await runtime.dispose();
    onFrame.mockClear();
    await expect.poll(() => server.call("countSockets")).toBe(0);
    await new Promise(requestAnimationFrame);
    expect(onFrame).not.toHaveBeenCalled();
    expect(runtime.scene.getObjectByName("Skein entities")).toBeUndefined();
    await expect(zone.stats()).rejects.toMatchObject({ code: "disposed" });
    expect(() => runtime.start()).toThrow("disposed");
  });

  test("works with a renderer of the game's own, and leaves it usable", async () => {
    const renderer = new WebGPURenderer({ canvas: addCanvas(), forceWebGL: backend === "webgl2" });
    renderer.setSize(200, 200);
    onTestFinished(() => renderer.dispose());
    const { runtime, addChannel, shoot } = await openStage(backend, { canvas: undefined, renderer });
    const { layer, writer, put } = addChannel();
    layer.draw(0, square());
    put(1, { x: -3 });
    writer.commit();
    expect((await shoot(0)).box().x).toBe(-3);
    // It reads a private field of three.js, and would give undefined if that were renamed.
    expect(isLost(renderer)).toBe(false);

    await runtime.dispose();
    const { calls } = renderer.info.render;
    renderer.render(new Scene(), new PerspectiveCamera());
    expect(renderer.info.render.calls).toBeGreaterThan(calls);
  });
});

test("refuses a renderer of the game's own whose device has only WebGPU's compatibility mode", async () => {
  const device = await (
    await navigator.gpu.requestAdapter({ featureLevel: "compatibility" })
  ).requestDevice();
  const renderer = new WebGPURenderer({ canvas: addCanvas(), device });
  onTestFinished(() => renderer.dispose().then(() => device.destroy()));
  await expect(createRuntime({ renderer, showErrors: false })).rejects.toMatchObject({
    code: "no-gpu",
    fix: expect.stringContaining("forceWebGL"),
  });
});

test("falls back to WebGL 2 by itself", async () => {
  const requestAdapter = vi.spyOn(navigator.gpu, "requestAdapter").mockResolvedValue(null);
  onTestFinished(() => requestAdapter.mockRestore());
  expect((await openStage("auto")).runtime.backend).toBe("webgl2");
});

test("a canvas with no CSS size keeps its size on a dense screen", async () => {
  await cdp().send("Emulation.setDeviceMetricsOverride", {
    width: 0,
    height: 0,
    deviceScaleFactor: 2,
    mobile: false,
  });
  onTestFinished(() => cdp().send("Emulation.clearDeviceMetricsOverride"));
  await expect.poll(() => devicePixelRatio).toBe(2);
  const { runtime, shoot } = await openStage("webgl2", { canvas: addCanvas("") });
  for (let frame = 0; frame < 3; frame++) await shoot();
  expect([runtime.canvas.clientWidth, runtime.canvas.clientHeight, runtime.canvas.width]).toEqual([
    300, 150, 600,
  ]);
});
