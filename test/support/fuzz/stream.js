// What a streamer and its pages send each other.

import assert from "node:assert/strict";
import { toUtf8 } from "../../../src/shared/parts.ts";
import { decodeInput, encodeInput } from "../../../src/shared/stream/input.ts";
import { Draw, Head, TEXEL_WORDS, View } from "../../../src/shared/stream/packed-frame.ts";
import { TripleReader } from "../../../src/shared/stream/triple-buffer.ts";
import { StreamClient } from "../../../src/workers/net/core/stream/stream-client.ts";
import { frameBytes, group, light, material, placed, square, texture } from "../frame-bytes.js";
import { assertFinite, handHost } from "./checks.js";
import { jsonMutator, mutateBytes, pick } from "./mutate.js";

/** The top three rows of each transform that the view at `viewAt` draws. */
function* drawnIn({ words, floats }, viewAt) {
  for (let draw = 0; draw < words[viewAt + View.draws]; draw++) {
    const at = words[viewAt + View.drawsAt] + draw * Draw.words;
    for (let entry = 0; entry < words[at + Draw.entries]; entry++) {
      const start = TEXEL_WORDS * floats[TEXEL_WORDS * (words[at + Draw.firstEntry] + entry)];
      yield floats.subarray(start, start + 12);
    }
  }
}

export function sceneFrame() {
  const groups = [group(1, [placed(1)]), group(1, [placed(0, 0, 1), placed(0, 0, 2)], { pass: 2 })];
  const resources = {
    meshes: [square(1)],
    textures: [texture(3, 1, 1, [1, 2, 3, 4])],
    materials: [material([1, 1, 1], { texture: 3 })],
  };
  const whole = frameBytes({
    id: 9,
    resources,
    lights: [light(1)],
    groups,
    bloom: { threshold: 1, intensity: 1 },
  });
  const seeds = [whole, frameBytes({ groups })];
  return {
    useEvery: 4,
    async open() {
      const host = handHost();
      let [reader, delivery] = [];
      const settings = { url: "ws://127.0.0.1", layouts: {}, maxResourceBytes: 2 ** 24 };
      const client = new StreamClient(host, settings, (notice) => {
        if (notice.type === "warning") assert.equal(notice.error.skein.code, "bad-frame");
        if (notice.type === "delivery") delivery = notice.delivery;
      });
      const deliver = await host.linked;
      const take = (bytes) => {
        const before = client.stats.frames;
        deliver(bytes);
        return client.stats.frames > before;
      };
      function show() {
        host.clock.pass(0);
        if (delivery.buffer) reader = new TripleReader(delivery.buffer);
        assertFinite(delivery.materials?.subarray(0, 16), "a material");
        client.taken(delivery.version);
        reader.take();
        const { words, floats } = reader.slot;
        for (let view = 0; view < words[Head.views]; view++) {
          const at = words[Head.viewsAt] + view * View.words;
          assertFinite(floats.subarray(at, at + View.eye + 4), "a camera");
          for (const transform of drawnIn(reader.slot, at)) assertFinite(transform, "an instance");
        }
        return words[Head.id];
      }
      take(new Uint8Array(whole));
      return {
        make: (random) => mutateBytes(pick(seeds, random), random),
        take,
        use: show,
        close: () => assert.deepEqual([take(new Uint8Array(whole)), show()], [true, 9]),
      };
    },
  };
}

export function streamInput() {
  const seeds = [
    { type: "wheel", viewport: 0, x: 0.5, y: -0.5, buttons: 1, deltaY: 3 },
    { type: "keydown", code: "KeyW", key: "w" },
    { type: "resize", width: 640, height: 480 },
  ];
  const mutators = seeds.map((seed) => jsonMutator(seed, ["pointerdown", "pointermove", "keyup"]));
  const bout = {
    make: (random) => toUtf8(pick(mutators, random)(random)),
    take: (bytes) => decodeInput(bytes) ?? false,
    use: (input) => assertFinite(input, "an input"),
    close: () => assert.deepEqual(seeds.map(encodeInput).map(decodeInput), seeds),
  };
  return { open: () => bout };
}
