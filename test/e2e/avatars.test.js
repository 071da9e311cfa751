import { expect, test } from "vitest";
import { startZone } from "../../src/server/index.ts";
import { vrmPerson } from "../support/models/humanoid.js";
import { closedAfter, complaintsOf, openClient } from "./support.js";

/** Player 7 faces the camera, with its left arm straight out. Player 8 goes along X at 2 m/s, far above. */
async function zoneOfTwo(dialect) {
  let metres = 0;
  const avatars = {
    count: 2,
    step(seconds) {
      metres += 2 * seconds;
    },
    read(index, out) {
      out.player = 7 + index;
      if (index === 1) return void Object.assign(out.position, { x: metres, y: 50 });
      Object.assign(out.rotation, { y: 1, w: 0 });
      out.setBone("LeftUpperArm", 0, 0.3, 0.4);
      out.setBone("LeftLowerArm", 0, 0, 1);
    },
  };
  return closedAfter(await startZone({ port: 0, entities: 0, webtransport: false, dialect, avatars }))
    .shardsUrl;
}

async function openStage(backend) {
  const page = await openClient({ script: "avatars", viewport: { width: 96, height: 96 } });
  const complaints = complaintsOf(page);
  await page.evaluate((backend) => openStage(backend), backend);
  return {
    page,
    complaints,
    join: async (dialect) => page.evaluate((url) => join(url), await zoneOfTwo(dialect)),
    hasLeftHandAt: (...place) =>
      expect
        .poll(() => page.evaluate(() => jointOf(7, "LeftHand")))
        .toEqual(place.map((metres) => expect.closeTo(metres, 1))),
    shows: (points) =>
      expect
        .poll(() => page.evaluate((points) => seenAt(points), points))
        .toEqual(points.map(([, , what]) => what)),
  };
}

test.each(["webgpu", "webgl2"])(
  "a packed zone's avatar is drawn as a person on %s, then as a VRM",
  async (backend) => {
    const { page, complaints, join, hasLeftHandAt, shows } = await openStage(backend);
    await join("packed");
    await hasLeftHandAt(0.725, 1.39, 0);
    await shows([
      [0, 1.65, "body"],
      [0, 1.85, "sky"],
      [0, 1.2, "body"],
      [0.55, 1.39, "body"],
      [-0.55, 1.39, "sky"],
      [0.55, 1.2, "sky"],
      [-0.11, 0.3, "body"],
      [0, 0.2, "sky"],
      [0.11, 0.3, "body"],
    ]);
    const picked = async () => {
      const { id, source } = await runtime.pick(74, 40);
      return [id, source === avatars, avatars.count, zone.count];
    };
    expect(await page.evaluate(picked)).toEqual([7, true, 2, 0]);

    await page.evaluate((bytes) => wearVrm(bytes), [...(await vrmPerson(backend === "webgpu" ? 1 : 0))]);
    await hasLeftHandAt(0.8, 1.5, 0);
    await shows([
      [0.8, 1.5, "red"],
      [0.5, 1.5, "green"],
      [-0.5, 1.5, "sky"],
      [0, 1.85, "green"],
    ]);
    await page.evaluate(() => avatars.dispose());
    await shows([[0.8, 1.5, "sky"]]);
    expect(complaints).toEqual([]);
  },
);

test("the 100-byte dialects give the same pose, and a body moves between ticks", async () => {
  const { page, complaints, join, hasLeftHandAt } = await openStage("webgl2");
  for (const dialect of ["adr", "fabric", "xr-grid"]) {
    await join(dialect);
    await hasLeftHandAt(0.725, 1.39, 0);
  }
  const metresIn10Ms = () => {
    const now = performance.now();
    const [from, to] = [now, now + 10].map((time) => {
      runtime.update(time);
      return avatars.pose(8).position.x;
    });
    return to - from;
  };
  await expect.poll(() => page.evaluate(metresIn10Ms)).toBeCloseTo(0.02, 2);
  expect(complaints).toEqual([]);
});
