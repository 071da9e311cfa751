// One scene, drawn by whichever contestant the benchmark starts. Every entity is in view.

import * as THREE from "three/webgpu";
import { openChannel } from "../../src/main/channel/index.ts";
import { createRuntime } from "../../src/main/index.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { litShare, timeFrames } from "../support/page-frames.js";
import { crowdRadius } from "./crowd.js";
import { inPageCrowd } from "./in-page.js";

const material = new THREE.MeshLambertMaterial({ color: 0x66ddff });
const APPEARANCES = {
  tetrahedron: () => ({ geometry: new THREE.TetrahedronGeometry(0.5), material }),
  /** 5,120 triangles. */
  detailed: () => ({ geometry: new THREE.IcosahedronGeometry(0.4, 15), material }),
  levels: () => ({
    ...APPEARANCES.detailed(),
    levels: [
      { belowPixels: 100, geometry: new THREE.IcosahedronGeometry(0.4, 3) },
      { belowPixels: 20, geometry: new THREE.IcosahedronGeometry(0.4, 0) },
      { belowPixels: 5, geometry: new THREE.TetrahedronGeometry(0.5) },
    ],
  }),
};

let runtime;
const sources = [];

const each = (call) => Promise.all(sources.map(call));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const countOverflows = () => sum(sources.map(({ layer }) => layer.reader.overflows));

async function setUp({
  backend,
  count,
  radius = crowdRadius(count),
  inCrowd = false,
  frameBudgetMs = false,
}) {
  runtime = await createRuntime({
    canvas: document.querySelector("canvas"),
    backend,
    antialias: false,
    frameBudgetMs,
  });
  runtime.scene.add(new THREE.HemisphereLight(0xffffff, 0x334455, 2.5));
  const camera = new THREE.PerspectiveCamera(60, 1, inCrowd ? 0.3 : radius / 10, 4 * radius);
  if (inCrowd) camera.position.set(0, 6, 0);
  else camera.position.set(0, 1.85 * radius, 0.01);
  camera.lookAt(0, 0, inCrowd ? -20 : 0);
  runtime.camera = camera;
}

globalThis.bench = {
  async startInPage({ style, ...work }) {
    await setUp(work);
    const { mesh, update } = inPageCrowd(style, APPEARANCES.tetrahedron(), work.count, work.updatesPerSecond);
    runtime.scene.add(mesh);
    runtime.on("frame", update);
  },

  async startSkein({ appearance = "tetrahedron", workers = 1, ...work }) {
    await setUp(work);
    const worker = () => new Worker(new URL("./producer.js", import.meta.url), { type: "module" });
    while (sources.length < workers) {
      sources.push(await openChannel(runtime, { worker, name: "producer", maxEntities: work.count }));
      sources.at(-1).draw(0, APPEARANCES[appearance]());
    }
  },

  async startZone({ url, ...work }) {
    await setUp(work);
    const source = await connectZone(runtime, url);
    sources.push(source);
    for (let entityClass = 0; entityClass < 6; entityClass++)
      source.draw(entityClass, APPEARANCES.tetrahedron());
  },

  populate: (count, rate) =>
    each((source, part, { length }) => source.call("populate", count / length, rate / length, part, length)),
  setRate: (rate, turning) => each((source) => source.call("setRate", rate / sources.length, turning)),
  written: async () => sum(await each((source) => source.call("written"))),
  count: () => sum(sources.map(({ count }) => count)),
  stats: () => sources[0].stats(),

  async run(options) {
    let overflows;
    const onSteady = () => {
      overflows = countOverflows();
      runtime.stats();
    };
    return {
      ...(await timeFrames(runtime, { ...options, onSteady })),
      overflows: countOverflows() - overflows,
      workerBusyPercent: runtime.stats().threads[1]?.busyPercent,
    };
  },

  litShare: () => litShare(runtime),

  async countFrames(seconds) {
    let frames = 0;
    const stop = runtime.on("frame", () => frames++);
    runtime.start();
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    runtime.stop();
    stop();
    return frames;
  },

  /** Heaps and buffers of the page and its worker. The browser counts shared memory once for each. */
  async measureMemory() {
    const { bytes } = await performance.measureUserAgentSpecificMemory();
    const { tableBuffers, reader } = sources[0].layer;
    return [...tableBuffers, ...reader.rings].reduce((left, { buffer }) => left - buffer.byteLength, bytes);
  },

  async timePicks(count) {
    const milliseconds = [];
    runtime.start();
    for (let pick = 0; pick <= count; pick++) {
      const start = performance.now();
      if ((await runtime.pick(innerWidth / 2 + pick, innerHeight / 2)) === null)
        throw new Error("A pick missed.");
      milliseconds.push(performance.now() - start);
    }
    runtime.stop();
    // The first one compiles a shader.
    return milliseconds.slice(1);
  },
};
