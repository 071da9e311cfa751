import { BoxGeometry, MeshNormalMaterial } from "three/webgpu";
import { openGuests } from "../../src/main/guests/index.ts";
import { createRuntime } from "../../src/main/index.ts";
import { timeFrames } from "../support/page-frames.js";

let runtime;
let guests;

globalThis.bench = {
  async open() {
    runtime = await createRuntime({
      canvas: document.querySelector("canvas"),
      antialias: false,
      frameBudgetMs: false,
    });
    runtime.camera.position.set(0, 10, 60);
    guests = await openGuests(runtime);
    guests.draw(0, { geometry: new BoxGeometry(0.4, 0.4, 0.6), material: new MeshNormalMaterial() });
  },

  /** In the worker's slices, with the program's first translation. */
  async timeWork(kind, rounds) {
    const program = await guests.load("/work.elf");
    const guest = await program.spawn({
      maxInstructions: 1e12,
      properties: { position: { x: 1, y: 0, z: 0 } },
    });
    const start = performance.now();
    await guest.call("work", kind, rounds);
    const ms = performance.now() - start;
    program.dispose();
    return ms;
  },

  /** Each guest makes five calls to the host in a step. */
  async circle(count, seconds) {
    const program = await guests.load("/work.elf");
    const start = performance.now();
    const spawn = (_, index) =>
      program.spawn({ properties: { position: { x: 2 + (30 * index) / count, y: 0, z: 0 } } });
    const crowd = await Promise.all(Array.from({ length: count }, spawn));
    const spawnMs = performance.now() - start;
    const countSteps = () =>
      Promise.all(crowd.map(async (guest) => [await guest.call("steps_taken"), performance.now()]));
    const busy = () => [guests.worker.busyMicroseconds[0], performance.now()];
    await timeFrames(runtime, { seconds: seconds / 3 });
    const [stepsBefore, busyBefore] = [await countSteps(), busy()];
    const frames = await timeFrames(runtime, { seconds });
    const [busyAfter, stepsAfter] = [busy(), await countSteps()];
    program.dispose();
    const rate = ([before, then], [after, now]) => (1000 * (after - before)) / (now - then);
    const slowestHz = Math.min(...crowd.map((_, index) => rate(stepsBefore[index], stepsAfter[index])));
    return { spawnMs, slowestHz, workerBusyPercent: rate(busyBefore, busyAfter) / 1e4, frames };
  },
};
