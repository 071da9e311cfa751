import { expect, test } from "vitest";
import { openChannel } from "../../src/main/channel/index.ts";
import { BACKENDS, isGreen, openStage, square } from "./stage.js";

const worker = () => new Worker(new URL("./workers/producer.js", import.meta.url), { type: "module" });

test.each(BACKENDS)("a game's own worker has its entities drawn on %s", async (backend) => {
  const { runtime, shoot } = await openStage(backend);
  const channel = await openChannel(runtime, { worker, name: "ants", motion: { stepSeconds: 0.01 } });
  channel.draw(3, square());
  expect([channel.count, (await shoot()).box()]).toEqual([1, { x: 2, y: -3, width: 1, height: 1 }]);

  await channel.call("paint", 0x00ff00);
  await channel.call("march", 30);
  await expect.poll(async () => (await shoot()).box(isGreen).x).toBe(5);
  expect(channel.pose(1).position.x).toBe(5);
  expect(await runtime.pick(150, 130)).toEqual({ id: 1, class: 3, source: channel });
  expect(runtime.stats().threads.map(({ name }) => name)).toEqual(["main", "ants"]);

  channel.dispose();
  expect([(await shoot()).box(), channel.count, channel.pose(1)]).toEqual([null, 0, null]);
});

test("a worker's mistakes are named, and the channel lives on", async () => {
  const channel = await openChannel((await openStage("webgl2")).runtime, { worker });
  await expect(channel.call("place", Number.NaN)).rejects.toThrow("(NaN, 0, 0) is not a position");
  await expect(channel.call("dance")).rejects.toThrow("It has: paint, place, march");
  await channel.call("paint", 0x123456);
  expect(channel.pose(1)).toMatchObject({ color: 0x123456, position: { x: 2 } });
});
