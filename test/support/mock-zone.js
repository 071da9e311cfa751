import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { makeCertificate } from "../../src/server/gateway/certificate.ts";
import { findDeno } from "../../src/server/gateway/find-deno.ts";

/** A foreign zone on loopback that repeats any datagrams 20 times a second, over both transports. */
export async function startMockZone(datagrams = []) {
  const { cert, key, hash } = await makeCertificate(3600_000);
  const flags = ["--unstable-net", "--allow-net=127.0.0.1", "--no-config", "--no-lock", "--quiet"];
  const deno = spawn(findDeno(), ["run", ...flags, "test/support/mock-zone.deno.js"], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" },
  });
  deno.stdin.write(`${JSON.stringify({ cert, key })}\n`);
  const port = Number(await once(deno.stdout, "data"));
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(sockets, "listening");

  let repeated = datagrams;
  const timer = setInterval(() => {
    deno.stdin.write(`${JSON.stringify(repeated.map((bytes) => Buffer.from(bytes).toString("base64")))}\n`);
    for (const socket of sockets.clients) for (const bytes of repeated) socket.send(Buffer.from(bytes));
  }, 50);

  return {
    url: `https://127.0.0.1:${port}/zone`,
    certHash: hash.toString("hex"),
    websocket: `ws://127.0.0.1:${sockets.address().port}/`,
    repeat(next) {
      repeated = next;
    },
    countSockets: () => sockets.clients.size,
    cutSockets() {
      for (const socket of sockets.clients) socket.terminate();
    },
    async close() {
      clearInterval(timer);
      this.cutSockets();
      sockets.close();
      deno.stdin.end();
      await once(deno, "exit");
    },
  };
}

/** A UDP port that swallows everything, as a firewall does. */
export async function startBlackHole() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  return { url: `https://127.0.0.1:${socket.address().port}/zone`, close: () => void socket.close() };
}
