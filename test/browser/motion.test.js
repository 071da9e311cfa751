import { Quaternion, Vector3 } from "three/webgpu";
import { describe, expect, test } from "vitest";
import { Screen } from "../../bench/wire/screen.js";
import { Pose } from "../../src/main/index.ts";
import { interpolated } from "../../src/main/poses/motion.ts";
import { seededRandom } from "../support/random.js";
import { BACKENDS, openStage, square } from "./stage.js";

const turn = (degrees) => new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), (degrees * Math.PI) / 180);

describe.each(BACKENDS)("motion on %s", (backend) => {
  async function setUp(options) {
    const stage = await openStage(backend);
    const channel = stage.addChannel(options);
    channel.layer.draw(0, square());
    /** Entity 1 is so at `time`. */
    const send = (time, motion, edit = () => {}) => {
      channel.writer.setTime(time);
      edit(channel.put(1, motion));
      channel.writer.commit();
    };
    const boxAt = async (time) => (await stage.shoot(time)).box();
    return { ...stage, ...channel, send, boxAt, xAt: async (time) => (await boxAt(time)).x };
  }

  test("follows velocity and acceleration between records, then waits", async () => {
    const { send, boxAt } = await setUp();
    send(1000, { x: -5, vx: 10, ay: 40 });
    expect(await boxAt(1000)).toMatchObject({ x: -5, y: 0 });
    expect(await boxAt(1100)).toMatchObject({ x: -4, y: 0.2 });
    expect(await boxAt(1400)).toMatchObject({ x: -1, y: 3.2 });
    expect(await boxAt(9000)).toMatchObject({ x: 0, y: 5 });
  });

  test("is as exact after weeks, and across the wrap of the clock", async () => {
    const { send, xAt } = await setUp();
    const start = 40 * 2 ** 26 - 50;
    send(start, { vx: 100 });
    expect([await xAt(start + 1), await xAt(start + 49), await xAt(start + 51)]).toEqual([0.1, 4.9, 5.1]);
  });

  test("blends a correction out, without a jump even when another interrupts it", async () => {
    const { send, xAt } = await setUp();
    send(1000, { x: 0 });
    await xAt(1000);
    send(1050, { x: 4 });
    expect([await xAt(1050), await xAt(1080)]).toEqual([0, 1]);
    send(1110, { x: -2 });
    expect([await xAt(1110), await xAt(1170), await xAt(1230), await xAt(2000)]).toEqual([2, 0, -2, -2]);
  });

  test("blends rotation and scale too", async () => {
    const { send, boxAt } = await setUp();
    send(1000, {}, (row) => row.setScale({ x: 8, y: 1, z: 1 }));
    await boxAt(1000);
    send(1050, {}, (row) => row.setScale({ x: 4, y: 1, z: 1 }));
    expect((await boxAt(1050)).width).toBe(8);
    send(1110, {}, (row) => row.setRotation(turn(90)));
    expect(await boxAt(1110)).toMatchObject({ width: 6, height: 1 });
    const halfway = await boxAt(1170);
    expect(halfway.width).toBeCloseTo(halfway.height, 0);
    expect(await boxAt(1230)).toMatchObject({ width: 1, height: 4 });
  });

  test("jumps on a teleport, even one that later updates have overtaken", async () => {
    const { send, xAt, writer } = await setUp();
    send(1000, { x: 0 });
    await xAt(1000);
    writer.teleport(writer.find(1));
    send(1010, { x: 5 });
    send(1020, { x: 6 });
    expect(await xAt(1020)).toBe(6);
  });

  test("a new tenant of a slot does not glide from the old one's place", async () => {
    const { send, xAt, writer } = await setUp();
    send(1000, { x: -8 });
    await xAt(1000);
    writer.remove(writer.find(1));
    writer.commit();
    send(1010, { x: 8 });
    expect(await xAt(1010)).toBe(8);
  });

  test("interpolates a simulation evenly, and never runs past its last step", async () => {
    const { send, xAt } = await setUp({ rule: interpolated(0.1) });
    const shown = [];
    for (let time = 1000; time <= 1700; time += 50) {
      if (time % 100 === 0 && time <= 1400) send(time, { x: (time - 1000) / 100, vx: 10 });
      shown.push(await xAt(time));
    }
    // It starts from rest, and settles to 0.5 m a frame, two steps behind.
    expect(shown.toSorted((a, b) => a - b)).toEqual(shown);
    expect(shown.slice(8, 13).map((x, frame) => Math.round(x * 2) / 2 - frame / 2)).toEqual([2, 2, 2, 2, 2]);
    expect(shown.slice(12)).toEqual([4, 4, 4]);
  });

  test("a frame's listeners read the poses of that frame", async () => {
    const { send, xAt, runtime, layer } = await setUp();
    const pose = new Pose();
    runtime.on("frame", () => layer.readPose(1, pose));
    send(1000, { vx: 10 });
    expect([await xAt(1100), pose.position.x, await xAt(1200), pose.position.x]).toEqual([1, 1, 2, 2]);
  });

  test("keeps a look that later motion in the same frame does not repeat", async () => {
    const { send, boxAt } = await setUp();
    send(1000, {}, (row) => row.setScale({ x: 2, y: 2, z: 1 }));
    send(1000, { x: 1 }, (row) => row.setScale({ x: 6, y: 2, z: 1 }));
    send(1000, { x: 2 });
    expect(await boxAt(1000)).toEqual({ x: 2, y: 0, width: 6, height: 2 });
  });

  test("is what the wire benchmark's model of the screen says", async () => {
    const { send, xAt, layer } = await setUp();
    const screen = new Screen(layer.frame);
    const { store } = layer;
    for (const method of ["setPageKind", "write"]) {
      const original = store[method];
      store[method] = (...given) => [original.apply(store, given), screen[method](...given)];
    }
    const random = seededRandom(9);
    for (let time = 1000; time < 2000; time += 40) {
      for (let sends = random(3); sends > 0 || time === 1000; sends--) {
        send(time + random(300) - 100, { x: random(8) - 4, vx: random(10) - 5, ax: random(20) - 10 });
        if (time === 1000) break;
      }
      const [drawn, modelled] = [await xAt(time), {}];
      screen.read(0, modelled);
      expect(Math.abs(drawn - modelled.x)).toBeLessThan(0.06);
    }
  });

  test("shows current poses in the first frame after the ring has overflowed", async () => {
    const { send, xAt, layer } = await setUp({ ringRecords: 8 });
    send(1000, { x: 0 });
    await xAt(1000);
    for (let step = 1; step <= 1200; step++) send(1000 + 50 * step, { x: step / 200 });
    expect([await xAt(61_000), layer.reader.overflows]).toEqual([6, 1]);
  });
});
