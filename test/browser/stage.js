// A small scene for pixel tests: the camera looks down -Z, and a metre is 10 pixels.

import { Color, MeshBasicMaterial, OrthographicCamera, PlaneGeometry, Scene } from "three/webgpu";
import { expect, onTestFinished, vi } from "vitest";
import { commands } from "vitest/browser";
import { createRuntime } from "../../src/main/index.ts";
import { EXTRAPOLATED } from "../../src/main/poses/motion.ts";
import { PoseWriter } from "../../src/shared/channel/writer.ts";

export const BACKENDS = ["webgpu", "webgl2"];
const SIZE = 200;

export function addCanvas(style = `width:${SIZE}px;height:${SIZE}px`) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.cssText = style;
  onTestFinished(() => canvas.remove());
  return canvas;
}

export function square(color = 0xffffff, side = 1) {
  return { geometry: new PlaneGeometry(side, side), material: new MeshBasicMaterial({ color }) };
}

export async function openStage(backend, options = {}) {
  const scene = new Scene();
  scene.background = new Color(0x000000);
  const camera = new OrthographicCamera(-10, 10, 10, -10, 0, 100);
  camera.position.z = 50;
  const runtime = await createRuntime({
    canvas: addCanvas(),
    scene,
    camera,
    backend,
    antialias: false,
    frameBudgetMs: false,
    ...options,
  });
  const errors = [];
  runtime.on("error", (error) => errors.push(error));
  // three.js reports a broken shader or binding only on the console.
  const consoleErrors = vi.spyOn(console, "error");
  onTestFinished(async () => {
    await runtime.dispose();
    const { calls } = consoleErrors.mock;
    consoleErrors.mockRestore();
    expect(calls.filter(([text]) => !/Device Lost/.test(text))).toEqual([]);
  });

  return {
    runtime,
    errors,
    /** Draws the frame for `time`, and returns its pixels. */
    async shoot(time) {
      await new Promise(requestAnimationFrame);
      runtime.update(time);
      runtime.render();
      return new Picture(runtime.canvas);
    },
    /** A channel whose writer is on this thread, so that a test decides exactly what each frame gets. */
    addChannel({ rule = EXTRAPOLATED, ...writerOptions } = {}) {
      const layer = runtime.addLayer(rule, runtime);
      runtime.adopt({ dispose: () => runtime.removeLayer(layer) });
      const writer = new PoseWriter({ announce: (buffer) => layer.attach(buffer), ...writerOptions });
      const put = (id, motion, kind = 0) => {
        const row = writer.edit(writer.find(id) === -1 ? writer.spawn(id, kind) : writer.find(id));
        row.setMotion({ x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0, ...motion });
        return row;
      };
      return { layer, writer, put };
    },
  };
}

class Picture {
  constructor(canvas) {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {
      willReadFrequently: true,
    });
    pen.drawImage(canvas, 0, 0);
    this.image = pen.getImageData(0, 0, canvas.width, canvas.height);
  }

  /** The colour at (x, y) metres from the middle. */
  at(x, y) {
    const { data, width, height } = this.image;
    const at =
      4 * (Math.floor(height / 2 - (y * height) / 20) * width + Math.floor(width / 2 + (x * height) / 20));
    return [...data.subarray(at, at + 3)];
  }

  /** The middle and size, in metres, of the pixels that `matches` (by default, all but black ones). */
  box(matches = (red, green, blue) => red + green + blue > 0) {
    const { data, width, height } = this.image;
    const [xs, ys] = [[], []];
    for (let pixel = 0; pixel < width * height; pixel++) {
      if (!matches(data[4 * pixel], data[4 * pixel + 1], data[4 * pixel + 2])) continue;
      xs.push(pixel % width);
      ys.push(Math.floor(pixel / width));
    }
    if (xs.length === 0) return null;
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs) + 1, ys[0], ys.at(-1) + 1];
    const metres = (pixels) => (pixels * 20) / height + 0;
    return {
      x: metres((left + right - width) / 2),
      y: metres((height - top - bottom) / 2),
      width: metres(right - left),
      height: metres(bottom - top),
    };
  }
}

export const isRed = (red, green) => red > 200 && green < 50;
export const isGreen = (red, green) => green > 200 && red < 50;

/** Starts one of the servers of `commands.js` until the test ends. */
export async function startServer(type, datagrams = []) {
  const plain = (list) => list.map((bytes) => [...bytes]);
  const server = await commands.startServer(type, plain(datagrams));
  const call = (method, ...parameters) => commands.callServer(server.id, method, ...parameters);
  onTestFinished(() => call("close"));
  return { ...server, call, repeat: (...next) => call("repeat", plain(next)) };
}

export const noticeOnPage = (code) => document.querySelector(`[data-skein-error="${code}"]`)?.textContent;
