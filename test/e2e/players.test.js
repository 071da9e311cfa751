import { expect, test } from "vitest";
import { startZone } from "../../src/server/index.ts";
import { runSkein, startSkein } from "../node/support/processes.ts";
import { closedAfter, openClient } from "./support.js";

async function joinZone(serverOptions, options) {
  const server = closedAfter(await startZone({ port: 0, ...serverOptions }));
  const page = await openClient({ viewport: { width: 32, height: 32 } });
  await page.evaluate((given) => join(...given), [server.shardsUrl, options]);
  return { server, page, soon: (read) => expect.poll(() => page.evaluate(read)) };
}

test.each(["webtransport", "websocket"])(
  "a page plays, talks and sees what is near it over a bad %s link",
  async (transport) => {
    const source = {
      count: 100,
      read: (index, out) => Object.assign(out.position, { x: 1e7 + 10 * index }),
      onJoin: ({ body }) => Object.assign(body, { x: 1e7 }),
      onMessage: (player, message) => player.send(`${player.id} said ${Buffer.from(message)}`),
    };
    const link = { loss: 0.1, delayMs: 30, jitterMs: 20, reorder: 0.1 };
    const { server, page, soon } = await joinZone(
      { source, link, token: "a b&c" },
      { transport, token: "a b&c", viewRadius: 25 },
    );
    await soon(async () => (await zone.stats()).dialect).toBe("packed");
    await page.evaluate(async () => {
      globalThis.heard = [];
      zone.on("message", (bytes) => heard.push(new TextDecoder().decode(bytes)));
      runtime.camera.position.set(1e7 + 500, 0, 0);
      for (const word of ["one", "two", "three"]) await zone.send(word);
      zone.play().move.set(0, 0, -1);
    });
    await expect.poll(() => server.players[0]?.body.z).toBeLessThan(-3);
    const [{ id }] = server.players;
    await soon(() => heard).toEqual(["one", "two", "three"].map((word) => `${id} said ${word}`));
    await soon(async () => (await zone.inspectAll()).map(({ id }) => id).sort((a, b) => a - b)).toEqual([
      48,
      49,
      50,
      51,
      52,
      id,
    ]);
    await soon(() => zone.pose(zone.play().id).position.z).toBeLessThan(-3);
    await soon(() => zone.clock().now > zone.clock().shown && zone.clock().shown > 0.5).toBe(true);
    expect(await page.evaluate(() => zone.status)).toMatchObject({
      transport,
      url: expect.not.stringContaining("token"),
    });
    await expect(page.evaluate(() => zone.send("x".repeat(1001)))).rejects.toThrow("limit of 1000");
  },
);

test("a page sends every CH_PLAYER command to a fabric zone", async () => {
  const heard = [];
  const source = { count: 0, read() {}, onCommand: ({ id }, command) => heard.push({ id, ...command }) };
  const { page, soon } = await joinZone({ source, dialect: "fabric" });
  await page.evaluate(async () => {
    const player = zone.play({ number: 7, position: { x: 1.5, y: 2, z: -3.25 } });
    await Promise.all([
      player.ragdoll(),
      player.nudge(42),
      player.addKnot(9, 0x11223344),
      player.placeAsset(2n ** 32n + 5n, [4, 5, 6]),
    ]);
  });
  await soon(async () => (await zone.inspectAll()).sort((a, b) => a.class - b.class)).toMatchObject([
    { id: 2_000_007, class: 1, owner: 7, position: [1.5, 2, -3.25] },
    { class: 3, position: [1.5, 2, -3.25], payload: expect.arrayContaining([0x11223344]) },
    { class: 5, position: [4, 5, 6], payload: expect.arrayContaining([1, 5]) },
  ]);
  expect(heard).toEqual([
    { id: 2_000_007, type: "ragdoll" },
    { id: 2_000_007, type: "nudge", target: 42 },
  ]);
  await expect(page.evaluate(() => zone.send("hello"))).rejects.toThrow("has no messages");
  await page.evaluate(() => zone.play().move.set(1, 0, 0));
  await soon(() => zone.pose(2_000_007).position.x).toBeGreaterThan(4);
});

test("a wrong token is named on the page", async () => {
  const { page, server } = await joinZone({ entities: 1, token: "open" }, { token: "shut" });
  await expect
    .poll(() => page.getByRole("alert").allTextContents())
    .toEqual([expect.stringMatching(/the token is wrong.*Give the zone's token/)]);
  expect(server.clients).toEqual({ webtransport: 0, websocket: 0 });
});

test("observe needs the token of a default zone, and then gets all of it over a lossy link", async () => {
  const { url, certHash } = await startSkein([
    "zone",
    "--port",
    "0",
    "--token",
    "open",
    "--loss",
    "5%",
    "--delay",
    "20",
    "--json",
  ]).ready();
  const observe = (...args) => runSkein(["observe", url, "--cert-hash", certHash, "--json", ...args]);
  expect(await observe()).toMatchObject({ code: 1, stderr: expect.stringContaining("it needs a token") });

  const seen = JSON.parse((await observe("--token", "open", "--entities")).stdout);
  expect(seen).toMatchObject({
    transport: "webtransport",
    dialect: "packed",
    entityCount: 1800,
    rejected: 0,
    warnings: [],
  });
  expect(seen.roundTripMs).toBeGreaterThan(30);
  expect(new Set(seen.entities.map((entity) => entity.class))).toEqual(new Set([0, 1, 2, 3, 4, 5]));
  const player = seen.entities.find(({ id }) => id === 2_000_003);
  expect([player.owner, Math.hypot(...player.velocity) > 1]).toEqual([3, true]);
});
