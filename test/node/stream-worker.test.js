// The stream's net core and the page's inbox, joined as they are across threads.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { FrameInbox } from "../../src/main/stream/frame-inbox.ts";
import { Draw, Head, View } from "../../src/shared/stream/packed-frame.ts";
import { allocateTripleBuffer, TripleReader } from "../../src/shared/stream/triple-buffer.ts";
import { StreamClient } from "../../src/workers/net/core/stream/stream-client.ts";
import {
  frameBytes,
  group,
  material,
  PARALLEL,
  placed,
  square,
  texture,
  u32,
  viewport,
} from "../support/frame-bytes.js";
import { seededRandom } from "../support/random.js";

/** Nothing moves between the two sides until the test says so. */
async function openRig(maxResourceBytes = 2 ** 28) {
  const rig = { now: 0, soon: [], notices: [], answers: [], warnings: [], sent: [], meshes: new Map() };
  const link = {
    ready: Promise.resolve(),
    closed: new Promise(() => {}),
    send: (bytes) => rig.sent.push(bytes),
    close() {},
  };
  const listening = new Promise((listen) => Object.assign(link, { listen }));
  const after = (milliseconds, action) => {
    if (milliseconds === 0) rig.soon.push(action);
    return () => {};
  };
  const host = { now: () => rig.now, after, random: () => 0, dial: () => link };
  rig.client = new StreamClient(host, { url: "ws://127.0.0.1", layouts: {}, maxResourceBytes }, (notice) => {
    if (notice.type === "delivery") rig.notices.push(notice.delivery);
    if (notice.type === "warning") rig.warnings.push(notice.error.message);
  });
  const apply = ({ meshes }) => {
    for (const { id, vertices } of meshes)
      vertices.length ? rig.meshes.set(id, vertices[8]) : rig.meshes.delete(id);
  };
  rig.inbox = new FrameInbox({ apply }, (version) => rig.answers.push(version));
  const deliver = await listening;
  rig.send = (frame) => deliver(new Uint8Array(frameBytes(frame)));
  rig.steps = [
    () => rig.soon.shift()?.(),
    () => rig.answers.length > 0 && rig.client.taken(rig.answers.shift()),
    () => rig.notices.length > 0 && rig.inbox.receive(rig.notices.shift()),
  ];
  rig.show = (frame) => {
    if (frame) rig.send(frame);
    for (const step of rig.steps) step();
    return rig.inbox.take();
  };
  return rig;
}

/** Each draw of a view, with the X of each of its instances. */
function drawsOf({ words, floats }, view = 0) {
  const viewAt = words[Head.viewsAt] + view * View.words;
  return Array.from({ length: words[viewAt + View.draws] }, (_, draw) => {
    const at = words[viewAt + View.drawsAt] + draw * Draw.words;
    const entries = Array.from(
      { length: words[at + Draw.entries] },
      (_, entry) => words[at + Draw.firstEntry] + entry,
    );
    return { mesh: words[at + Draw.mesh], xs: entries.map((entry) => floats[4 * floats[4 * entry] + 3]) };
  });
}

test.each([1, 2, 3])(
  "however the two threads take turns, a frame is shown with its own resources (seed %i)",
  async (seed) => {
    const random = seededRandom(seed);
    const rig = await openRig();
    const meshes = new Map();
    const history = [];
    let shown = -1;
    const take = () => {
      const slot = rig.inbox.take();
      if (slot === undefined) return;
      expect(rig.inbox.shown.id).toBeGreaterThan(shown);
      shown = rig.inbox.shown.id;
      expect([rig.inbox.shown.ordinal, rig.meshes]).toEqual([shown + 1, history[shown]]);
      expect(drawsOf(slot).map(({ mesh, xs }) => [mesh, xs[0]])).toEqual(
        [...history[shown].keys()].map((mesh) => [mesh, shown]),
      );
    };
    const send = () => {
      const [id, mesh, change] = [history.length, random(4), random(4)];
      if (change === 0) meshes.set(mesh, id + 1);
      if (change === 1) meshes.delete(mesh);
      const resources = [{ meshes: [square(mesh, { half: id + 1 })] }, { meshes: [u32(mesh, 0, 0)] }][change];
      // More and more instances, so that the buffer grows.
      const groups = [...meshes.keys()].map((each) =>
        group(each, Array(1 + random(1 + id)).fill(placed(id))),
      );
      history.push(new Map(meshes));
      rig.send({ id, resources, groups });
    };
    const steps = [send, take, ...rig.steps];
    for (let step = 0; step < 2000; step++) {
      steps[random(steps.length)]();
      expect(rig.notices.length).toBeLessThanOrEqual(1);
    }
    for (const step of [...rig.steps, take, ...rig.steps, take]) step();
    expect(shown).toBe(history.length - 1);
    expect([rig.client.stats.rejected, rig.sent]).toEqual([0, []]);
  },
);

test("a page that takes nothing is sent one delivery, and then only what still counts", async () => {
  const rig = await openRig();
  for (let id = 0; id < 200; id++) {
    rig.send({ id, resources: { meshes: [square(id + 1), u32(id, 0, 0)] } });
    rig.steps[0]();
  }
  expect(rig.notices).toHaveLength(1);
  rig.show();
  rig.steps[1]();
  expect(rig.notices.map(({ meshes }) => meshes.map(({ id }) => id))).toEqual([[1, 200]]);
  expect(rig.client.stats.resourceBytes).toBe(4096);
});

test("a frame that draws what is not there, or passes the limit of memory, changes nothing", async () => {
  const rig = await openRig(20_000);
  rig.show({ resources: { meshes: [square(1)], materials: [material([1, 1, 1])] } });
  const large = (id) => texture(id, 50, 50, Array(10_000).fill(0));
  for (const frame of [
    { groups: [group(1, [placed()]), group(2, [placed()])] },
    { groups: [group(1, [placed()], { indexCount: 9 })] },
    { groups: [group(1, [placed(), placed()], { materials: [0, 1] })] },
    { resources: { meshes: [u32(1, 0, 0)] }, groups: [group(1, [placed()])] },
    { resources: { textures: [large(1), large(2)] } },
  ]) {
    rig.now += 1000;
    expect([rig.show(frame), rig.show(frame)]).toEqual([undefined, undefined]);
  }
  expect(rig.warnings.map((text) => text.match(/rejected in (.*?)\./)[1])).toEqual([
    "draw group 1, at byte 248: mesh 2 is unknown",
    "draw group 0, at byte 168: an index count of 9 is out of range, since mesh 1 has 6",
    "draw group 0, at byte 312: material 1 is unknown, since the table has 1",
    "draw group 0, at byte 192: an index count of 6 is out of range, since mesh 1 has 0",
    "the resources, at byte 164: they would take 24160 bytes with those sent before, and the limit is 20000",
  ]);
  for (const _ of [1, 2, 3])
    rig.show({ resources: { textures: [large(1)] }, groups: [group(1, [placed()])] });
  expect(rig.client.stats).toMatchObject({ frames: 4, rejected: 10, resourceBytes: 14_160 });
});

test("what a rejected frame should have brought is blamed on it, and a flood of faults is cut off", async () => {
  const rig = await openRig();
  const groups = [group(1, [placed()])];
  rig.send({ resources: { meshes: [square(1)], materials: [material([1, 1, 1]).subarray(0, 32)] }, groups });
  rig.send({ groups });
  expect(rig.warnings).toEqual([
    expect.stringContaining("a material of 32 bytes"),
    expect.stringMatching(/mesh 1 is unknown.*an earlier frame.*a material of 32 bytes/),
  ]);
  for (let mesh = 2; mesh < 100; mesh++) rig.send({ groups: [group(mesh, [placed()])] });
  expect([rig.warnings.length, rig.client.stats.rejected]).toEqual([16, 100]);
  rig.now += 1000;
  rig.send({ groups });
  expect(rig.warnings).toHaveLength(17);
});

test("the page's draws do not grow with the instances, and transparent ones are sorted for each view", async () => {
  const rig = await openRig();
  const resources = { meshes: [square(1), square(2)] };
  const oneEach = Array.from({ length: 500 }, (_, x) => group(1 + (x % 2), [placed(x)]));
  expect(drawsOf(rig.show({ resources, groups: oneEach })).map(({ xs }) => xs.length)).toEqual([250, 250]);

  const fromBehind = viewport({ view: placed(0, 0, -8, [-1, 1, -1]), projection: PARALLEL });
  const glass = (count) => ({
    viewports: [viewport(), fromBehind],
    groups: Array.from({ length: count }, (_, index) => (index * 7) % count).map((x) =>
      group(1 + (x % 2), [placed(x, 0, 20 - x)], { pass: 2 }),
    ),
  });
  const few = rig.show(glass(40));
  const rising = [...Array(40).keys()];
  expect([0, 1].map((view) => drawsOf(few, view).flatMap(({ xs }) => xs))).toEqual([
    rising.toReversed(),
    rising,
  ]);
  expect(
    [...few.floats.subarray(few.words[Head.viewsAt] + View.eye)].slice(0, 4).map((each) => each + 0),
  ).toEqual([0, 0, 8, 1]);

  const many = drawsOf(rig.show(glass(3200)), 1);
  const xs = many.flatMap((draw) => draw.xs);
  expect(many.length).toBeLessThanOrEqual(64);
  expect(many.every((draw) => draw.xs.every((x) => 1 + (x % 2) === draw.mesh))).toBe(true);
  expect(new Set(xs).size).toBe(3200);
  expect(Math.max(...xs.map((x, place) => Math.abs(x - place)))).toBeLessThan(100);
});

test("past the limit of different draws, the rest are left out, with a warning", async () => {
  const rig = await openRig();
  const meshes = Array.from({ length: 4100 }, (_, id) => square(id));
  const slot = rig.show({ resources: { meshes }, groups: meshes.map((_, id) => group(id, [placed()])) });
  expect([drawsOf(slot).length, rig.warnings]).toEqual([4096, [expect.stringContaining("more than 4096")]]);
});

test("raced on two threads, the triple buffer never tears, goes back, or hides the newest frame", async () => {
  const bundle = {
    entryPoints: ["test/support/triple-writer.js"],
    bundle: true,
    platform: "node",
    write: false,
  };
  const [buffer, control] = [allocateTripleBuffer(256), new Int32Array(new SharedArrayBuffer(8))];
  const code = (await build(bundle)).outputFiles[0].text;
  const worker = new Worker(code, { eval: true, workerData: { buffer, control, seed: 5 } });
  onTestFinished(() => worker.terminate());
  await once(worker, "online");

  const reader = new TripleReader(buffer);
  const random = seededRandom(6);
  const faults = { torn: 0, backwards: 0, stale: 0 };
  let last = 0;
  for (let taken = 0; taken < 5000; ) {
    const published = Atomics.load(control, 1);
    const isNew = reader.take();
    const { words } = reader.slot;
    const frame = words[0];
    if (!isNew || random(16) === 0) Atomics.wait(control, 0, 0, 0.01);
    if (words.some((word) => word !== frame)) faults.torn++;
    if (isNew ? frame <= last : frame !== last) faults.backwards++;
    if (frame < published) faults.stale++;
    last = frame;
    if (isNew) taken++;
  }
  Atomics.store(control, 0, 1);
  await once(worker, "exit");
  reader.take();
  expect([faults, reader.slot.words[0]]).toEqual([{ torn: 0, backwards: 0, stale: 0 }, control[1]]);
});

test("an instance that is not finite is left out, and the rest are drawn", async () => {
  const rig = await openRig();
  const transforms = [placed(1), placed(2, Number.NaN), placed(3, 0, 0, [Infinity, 1, 1]), placed(4)];
  const slot = rig.show({ resources: { meshes: [square(1)] }, groups: [group(1, transforms)] });
  expect(drawsOf(slot)).toEqual([{ mesh: 1, xs: [1, 4] }]);
});
