import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Pose } from "../../src/main/index.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { parseCertHash } from "../../src/shared/cert-hash.ts";
import { Board } from "../../src/shared/net-board.ts";
import { MAX_CLIENT_PACKET_BYTES } from "../../src/shared/wire/packed/envelope.ts";
import { openWebTransport } from "../../src/workers/net/links.ts";
import { bare, framed } from "../support/records.js";
import { BACKENDS, isGreen, isRed, noticeOnPage, openStage, square, startServer } from "./stage.js";

async function join(datagrams, { backend = "webgl2", url, ...options } = {}) {
  const server = await startServer("mock", datagrams);
  const stage = await openStage(backend);
  const zone = await connectZone(stage.runtime, url?.(server) ?? server.url, {
    certHash: server.certHash,
    ...options,
  });
  return { ...stage, server, zone, hasCount: (count) => expect.poll(() => zone.count).toBe(count) };
}

describe.each(BACKENDS)("a packet on %s", (backend) => {
  test.each([
    ["near the origin", 0, false],
    ["10,000 km out", 1e7, false],
    ["10,000 km out, with the scene's origin moved there", 1e7, true],
  ])("puts its entity on the right pixels %s", async (_, far, movesOrigin) => {
    const npc = { id: 1, position: [far + 3.3, -far - 4.1, far] };
    const player = { id: 2, entityClass: 1, position: [far - 6.2, -far + 0.7, far] };
    const { zone, runtime, shoot, hasCount } = await join([bare(npc, player)], { backend });
    zone.draw("npc", square(0xff0000));
    zone.draw("player", square(0x00ff00, 2));
    runtime.camera.position.set(far + 0.3, -far, far + 50);
    if (movesOrigin) runtime.setOrigin({ x: far, y: -far, z: far });
    await hasCount(2);

    const picture = await shoot();
    expect(zone.status.transport).toBe("webtransport");
    expect(picture.box(isRed)).toEqual({ x: 3, y: -4.1, width: 1, height: 1 });
    expect(picture.box(isGreen)).toEqual({ x: -6.5, y: 0.7, width: 2, height: 2 });
    expect(await runtime.pick(130, 141)).toEqual({ id: 1, class: 0, source: zone });
  });
});

test("a WebTransport link's packets fit the browser's datagrams, and are dropped while a backlog stands", async () => {
  const server = await startServer("mock");
  const opened = vi.spyOn(WebTransport.prototype, "datagrams", "get");
  const write = vi.spyOn(WritableStreamDefaultWriter.prototype, "write");
  onTestFinished(() => vi.restoreAllMocks());
  const link = openWebTransport(server.url, parseCertHash(server.certHash));
  onTestFinished(() => link.close());
  await link.ready;
  expect(opened.mock.results[0].value.maxDatagramSize).toBeGreaterThanOrEqual(MAX_CLIENT_PACKET_BYTES);

  for (let packet = 0; packet < 200; packet++) link.send(new Uint8Array(1024));
  expect(write).toHaveBeenCalledTimes(64);
  await Promise.all(write.mock.results.map(({ value }) => value));
  link.send(new Uint8Array(1024));
  expect(write).toHaveBeenCalledTimes(65);
});

describe("a zone", () => {
  test("gives the game poses at once, and whole records on request", async () => {
    const entity = {
      id: 2_000_007,
      entityClass: 1,
      owner: 7,
      flags: 3,
      acceleration: [0, -82, 0],
      payload: [11, 22],
    };
    const { zone, hasCount } = await join([framed({ ...entity, velocity: [3277, 0, 0] })]);
    await hasCount(1);
    const pose = new Pose();
    expect(zone.pose(2_000_007, pose)).toBe(pose);
    expect([pose.class, pose.velocity.x, ...pose.data]).toEqual([1, 1, 2_000_007, 7, 3]);
    expect(pose.acceleration.y).toBeCloseTo(-1.001, 3);
    expect([zone.pose(5), await zone.inspect(5)]).toEqual([null, null]);
    expect((await zone.inspect(2_000_007)).payload.slice(0, 4)).toEqual([0x01000703, 11, 22, 0]);
    expect(await zone.stats()).toMatchObject({ dialect: "fabric", rejected: 0 });
  });

  test("reports spawns and removals in batches, starting with who is there", async () => {
    const { zone, server, hasCount } = await join([bare({ id: 1 }, { id: 2, entityClass: 2 })]);
    await hasCount(2);
    const batches = [];
    zone.on("entities", (changes) => batches.push(changes));
    await expect
      .poll(() => batches)
      .toEqual([
        {
          removed: [],
          spawned: [
            { id: 1, class: 0 },
            { id: 2, class: 2 },
          ],
        },
      ]);

    await server.repeat(bare({ id: 2, entityClass: 2 }, { id: 3 }));
    await expect.poll(() => batches.flatMap(({ removed }) => removed)).toEqual([1]);
    expect(batches.flatMap(({ spawned }) => spawned.map(({ id }) => id))).toEqual([1, 2, 3]);
    expect([zone.count, zone.status.state]).toEqual([2, "live"]);
  });

  test("shows bad datagrams and the entity limit once on the page, and carries on", async () => {
    const datagrams = [
      new Uint8Array(57),
      bare({ id: 9, position: [Number.NaN, 0, 0] }, { id: 1 }, { id: 2 }, { id: 3 }),
    ];
    const { zone, errors } = await join(datagrams, { maxEntities: 2 });
    await expect.poll(async () => (await zone.stats()).refused).toBeGreaterThan(3);
    expect(errors.map(({ code }) => code).sort()).toEqual(["bad-datagram", "bad-record", "entity-limit"]);
    expect(noticeOnPage("bad-datagram")).toContain("57 bytes");
    expect(noticeOnPage("entity-limit")).toContain("raise maxEntities");
    expect(zone.count).toBe(2);
  });

  test("is joined over WebSocket, and again after the connection is cut", async () => {
    const { zone, server, errors, hasCount } = await join([bare({ id: 1 })], {
      url: ({ websocket }) => websocket,
    });
    await hasCount(1);
    const states = [];
    zone.on("status", ({ state, transport }) => states.push([state, transport]));
    await server.call("cutSockets");
    await expect
      .poll(() => states)
      .toEqual([
        ["reconnecting", null],
        ["live", "websocket"],
      ]);
    expect([errors.map(({ code }) => code), noticeOnPage("connection-lost")]).toEqual([
      ["connection-lost"],
      undefined,
    ]);

    zone.dispose();
    await expect.poll(() => server.call("countSockets")).toBe(0);
    expect(zone.status.state).toBe("closed");
  });

  test("falls back to WebSocket when UDP gets no answer, with one connection", async () => {
    const [blackHole, server] = [
      await startServer("blackHole"),
      await startServer("mock", [bare({ id: 1 })]),
    ];
    const { runtime, errors } = await openStage("webgl2");
    const zone = await connectZone(runtime, blackHole.url, {
      certHash: server.certHash,
      websocket: server.websocket,
    });
    await zone.whenLive();
    expect([zone.status.transport, await server.call("countSockets"), errors]).toEqual(["websocket", 1, []]);
  });

  test("falls back to WebSocket in a browser without WebTransport", async () => {
    const server = await startServer("mock");
    const { runtime } = await openStage("webgl2");
    const worker = () => new Worker(new URL("./workers/old-browser.js", import.meta.url), { type: "module" });
    const zone = await connectZone(runtime, server.url, {
      certHash: server.certHash,
      websocket: server.websocket,
      worker,
    });
    await zone.whenLive();
    expect(zone.status.transport).toBe("websocket");
  });

  test("releases a player's controls when the page is hidden, until its next frame", async () => {
    const { zone, shoot } = await join([]);
    zone.play().move.set(1, 0, 0);
    const moveSeenByWorker = () => zone.board[Board.moveX];
    await shoot();
    expect(moveSeenByWorker()).toBe(1);
    document.dispatchEvent(new Event("visibilitychange"));
    expect(moveSeenByWorker()).toBe(0);
  });

  test("refuses bad arguments by name", async () => {
    const { runtime } = await openStage("webgl2");
    const refusal = (url, options) => expect(connectZone(runtime, url, options)).rejects;
    await refusal("ftp://127.0.0.1/<b>").toThrow("is not a zone's address");
    expect(noticeOnPage("bad-argument")).toContain("<b>");
    await refusal("https://127.0.0.1:1/zone", { certHash: "12ab" }).toThrow("is not a SHA-256");
    await refusal("https://127.0.0.1:1/zone", { dialect: "morse" }).toThrow("auto, adr, fabric, xr-grid");
    await refusal("https://127.0.0.1:1/zone", { maxEntities: 1e9 }).toThrow("from 1 to 2000000");
  });
});
