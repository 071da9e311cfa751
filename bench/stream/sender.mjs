// A process of its own that holds the scenes, and sends one of them sixty times a second.

import { expose } from "comlink";
import { startStreamer } from "skein3d/stream/server";
import * as THREE from "three";
import { processEndpoint } from "./process-endpoint.mjs";

const FRAME_MS = 1000 / 60;
const COLORS = 64;

/** A square of turning, bobbing boxes. A rich one has a second viewport, bloom, and a tenth of them in glass. */
function makeShow({ count, isRich }) {
  const side = Math.ceil(Math.sqrt(count));
  const glassCount = isRich ? count / 10 : 0;
  const box = new THREE.BoxGeometry(0.6, 0.6, 0.6);
  const material = (more) => new THREE.MeshStandardMaterial({ roughness: 0.5, ...more });
  const solid = new THREE.InstancedMesh(box, material(), count - glassCount);
  const glass = new THREE.InstancedMesh(box, material({ transparent: true, opacity: 0.5 }), glassCount);
  for (let index = 0; index < solid.count; index++)
    solid.setColorAt(index, new THREE.Color().setHSL(0.45 + (0.3 * (index % COLORS)) / COLORS, 0.8, 0.6));
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(1, 3, 2);
  const scene = new THREE.Scene().add(solid, sun, new THREE.AmbientLight(0xffffff, 0.5));
  if (isRich) scene.add(glass);

  const camera = new THREE.PerspectiveCamera(50, 16 / 9, 1, 4 * side);
  camera.position.set(0, 0.8 * side, 0.8 * side);
  camera.lookAt(0, 0, 0);
  const viewports = [{ camera, width: 1920, height: 1080 }];
  if (isRich) viewports.push({ camera, width: 480, height: 270 });

  const matrix = new THREE.Matrix4();
  function send(streamer, seconds) {
    matrix.makeRotationY(seconds);
    for (let index = 0; index < count; index++) {
      const x = (index % side) - side / 2;
      matrix.setPosition(x, Math.sin(seconds + 0.2 * x), Math.floor(index / side) - side / 2);
      if (index < solid.count) solid.setMatrixAt(index, matrix);
      else glass.setMatrixAt(index - solid.count, matrix);
    }
    streamer.send(scene, viewports, { bloom: isRich ? { threshold: 0.6 } : undefined });
  }
  return { send, sentAt: [], busyMs: [] };
}

const shows = new Map();
let timer;

expose(
  {
    async open(work) {
      const streamer = await startStreamer({ port: 0 });
      shows.set(streamer.url, { streamer, ...makeShow(work) });
      return streamer.url;
    },

    /** Until `pause`. */
    play(url) {
      const { streamer, send, sentAt, busyMs } = shows.get(url);
      let due = performance.now();
      (function tick() {
        const start = performance.now();
        sentAt.push(Date.now());
        send(streamer, start / 1000);
        busyMs.push(performance.now() - start);
        due = Math.max(due + FRAME_MS, start);
        timer = setTimeout(tick, due - performance.now());
      })();
    },

    pause: () => clearTimeout(timer),

    /** For each frame, from id 1. */
    log: (url) => ({ sentAt: shows.get(url).sentAt, busyMs: shows.get(url).busyMs }),

    heldBytes() {
      // The second collection waits for the first one's buffers to be freed.
      gc();
      gc();
      const { heapUsed, external } = process.memoryUsage();
      return heapUsed + external;
    },
  },
  processEndpoint(process),
);
process.on("disconnect", () => process.exit());
