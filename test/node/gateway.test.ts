import { createSocket } from "node:dgram";
import { once } from "node:events";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { Batch } from "../../src/server/records/feed.ts";
import { eventually, isRunning, traceableDeno } from "./support/processes.ts";
import {
  connectWebSocket,
  connectWebTransport,
  startTestZone as startAnyZone,
} from "./support/zone-clients.ts";

const startTestZone = (options) => startAnyZone({ dialect: "adr", ...options });

afterEach(() => void vi.unstubAllEnvs());

async function listedHash(zone) {
  const { data } = await (await fetch(zone.shardsUrl)).json();
  return Buffer.from(data.shards[0].cert_hash, "base64").toString("hex");
}

async function expectMoreTicks(zone, client) {
  const { tick } = zone;
  await eventually(() => expect(client.seen().tick).toBeGreaterThan(tick + 2));
}

test("Chromium receives all 1,800 entities, 12 to a datagram", async () => {
  const { zone } = await startTestZone({ dialect: "fabric" });
  const browser = await launchBrowser({ gpu: "software" });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(zone.shardsUrl);

  const seen = await page.evaluate(async (url) => {
    const { data } = await (await fetch("/shards")).json();
    const value = Uint8Array.from(atob(data.shards[0].cert_hash), (character) => character.charCodeAt(0));
    const transport = new WebTransport(url, { serverCertificateHashes: [{ algorithm: "sha-256", value }] });
    transport.datagrams.incomingMaxBufferedDatagrams = transport.datagrams.incomingHighWaterMark = 4096;
    await transport.ready;
    const ids = new Set();
    let largest = 0;
    let count = 0;
    for await (const bytes of transport.datagrams.readable) {
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      for (let at = 3; at < bytes.length; at += 100) ids.add(view.getUint32(at, true));
      largest = Math.max(largest, bytes.length);
      if (++count === 3000) break;
    }
    transport.close();
    return { ids: ids.size, largest };
  }, zone.url);

  expect(seen).toEqual({ ids: 1800, largest: 1203 });
});

test("datagrams shrink to fit a narrower path", () => {
  const sizes = (framed, limit) =>
    new Batch(new Uint8Array(2500), framed).fitting(limit).map(({ length }) => length);
  expect(sizes(false, 1400)).toEqual([1200, 1200, 100]);
  expect(sizes(true, 1203)).toEqual([1203, 1203, 103]);
  expect(sizes(true, 1202)).toEqual([1103, 1103, 303]);
});

test("more entities than the datagram budget carries all get their turn", async () => {
  const { zone } = await startTestZone({ entities: 4000, datagramsPerSecond: 1000 });
  const client = connectWebTransport(zone);
  await eventually(() => expect(client.seen().ids).toBe(4000));
});

test("a frozen client is evicted while the other carries on", async () => {
  const { zone } = await startTestZone({ evictAfterSeconds: 7 });
  const [frozen, healthy] = [connectWebTransport(zone), connectWebTransport(zone)];
  await eventually(() => expect(Math.min(frozen.seen().ids, healthy.seen().ids)).toBeGreaterThan(0));
  frozen.child.kill("SIGSTOP");
  // By then the frozen client's 1 MB send buffer is long full, and its writes block.
  const blockedAt = zone.tick + 20;
  await eventually(() => expect(healthy.seen().tick).toBeGreaterThan(blockedAt));
  expect(zone.clients.webtransport).toBe(2);
  await eventually(() => expect(zone.clients.webtransport).toBe(1));
  await expectMoreTicks(zone, healthy);
});

test("clients beyond the limit, or with a wrong hash, do not get in", async () => {
  const { zone } = await startTestZone({ entities: 5, maxClients: 2 });
  const mistaken = connectWebTransport({ url: zone.url, certHash: "00".repeat(32) });
  expect(await mistaken.exited).toBe(1);

  const clients = [connectWebTransport(zone)];
  await eventually(() => expect(clients[0].seen().ids).toBe(5));
  clients.push(connectWebTransport(zone));
  await eventually(() => expect(clients[1].seen().ids).toBe(5));
  const surplus = connectWebTransport(zone);
  await surplus.exited;
  expect(surplus.seen().ids).toBe(0);
  expect(zone.clients.webtransport).toBe(2);
});

test("the certificate is renewed without disturbing clients, and /shards follows", async () => {
  const { zone, warnings } = await startTestZone({ entities: 5, certificateSeconds: 8 });
  const first = zone.certHash;
  const early = connectWebTransport(zone);
  await eventually(() => expect(zone.certHash).not.toBe(first));

  const late = connectWebTransport({ url: zone.url, certHash: await listedHash(zone) });
  await eventually(() => expect(late.seen().ids).toBe(5));
  expect(await connectWebTransport({ url: zone.url, certHash: first }).exited).toBe(1);
  await expectMoreTicks(zone, early);
  expect(warnings).toEqual([]);
});

test("a gateway that crashes is restarted, and closing the zone ends it", async () => {
  const deno = traceableDeno();
  vi.stubEnv("SKEIN_DENO", deno.path);
  const { zone, warnings } = await startTestZone({ entities: 5 });
  process.kill(deno.pids()[0], "SIGKILL");
  await eventually(() => expect(deno.pids()).toHaveLength(2));
  const client = connectWebTransport(zone);
  await eventually(() => expect(client.seen().ids).toBe(5));
  expect(warnings).toMatchObject([{ code: "gateway-failed", message: expect.stringContaining("SIGKILL") }]);

  await zone.close();
  expect(deno.pids().filter(isRunning)).toEqual([]);
  await client.exited;
});

test.each([
  ["no-such-deno", "no-deno"],
  [process.execPath, "gateway-failed"],
])("with SKEIN_DENO=%s it says why and serves WebSocket", async (program, code) => {
  vi.stubEnv("SKEIN_DENO", program);
  const { zone, warnings } = await startTestZone({ entities: 5 });
  expect(warnings).toMatchObject([{ code, message: expect.stringContaining("WebSocket only") }]);
  expect(zone).toMatchObject({ url: zone.websocket, certHash: null });
  const client = await connectWebSocket(zone.url);
  await eventually(() => expect(client.entities.size).toBe(5));
});

test("a UDP port in use is named, and the TCP port is given back", async () => {
  const { zone: holder } = await startTestZone({ entities: 0, webtransport: false });
  const { port } = holder;
  const socket = createSocket("udp4").bind(port, "127.0.0.1");
  onTestFinished(() => void socket.close());
  await once(socket, "listening");
  await holder.close();

  await expect(startTestZone({ port })).rejects.toMatchObject({
    code: "port-in-use",
    message: expect.stringContaining(`UDP port ${port}`),
  });
  await startTestZone({ port, entities: 0, webtransport: false });
});
