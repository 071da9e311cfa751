import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { findDeno } from "../../../src/server/gateway/find-deno.ts";
import { type SkeinError, startZone, type ZoneServerOptions } from "../../../src/server/index.ts";
import { DatagramOpener } from "../../../src/shared/wire/datagram.ts";
import { describeRecord } from "../../../src/shared/wire/describe.ts";
import { RECORD_BYTES } from "../../../src/shared/wire/record.ts";
import type { DialectChoice, ZoneEntity } from "../../../src/shared/zone-terms.ts";
import { startProgram } from "./processes.ts";

const DENO = findDeno();

/** A zone on a free port, closed after the test. */
export async function startTestZone(options: ZoneServerOptions = {}) {
  const warnings: SkeinError[] = [];
  const zone = await startZone({ port: 0, onWarning: (warning) => warnings.push(warning), ...options });
  onTestFinished(() => zone.close());
  return { zone, warnings };
}

export function decodeDatagram(bytes: Uint8Array, dialect: DialectChoice = "auto"): ZoneEntity[] {
  const opener = new DatagramOpener(dialect);
  const fault = opener.open(bytes);
  if (fault) throw opener.explain(fault, bytes.length);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Array.from({ length: opener.count }, (_, number) =>
    describeRecord(opener.dialect, view, opener.start + number * RECORD_BYTES),
  );
}

export async function connectWebSocket(url: string, dialect: DialectChoice = "auto") {
  const socket = new WebSocket(url);
  const client = {
    socket,
    entities: new Map<number, ZoneEntity>(),
    recordsByTick: new Map<number, number>(),
    tick: 0,
  };
  onTestFinished(() => socket.terminate());
  socket.on("message", (bytes: Buffer) => {
    for (const entity of decodeDatagram(bytes, dialect)) {
      client.entities.set(entity.id, entity);
      client.recordsByTick.set(entity.tick, (client.recordsByTick.get(entity.tick) ?? 0) + 1);
      client.tick = entity.tick;
    }
  });
  await once(socket, "open");
  return client;
}

/** Deno's own client, in a process of its own. */
export function connectWebTransport({ url, certHash }: { url: string; certHash: string | null }) {
  const script = fileURLToPath(new URL("./webtransport-client.js", import.meta.url));
  const flags = ["--no-config", "--no-lock", "--no-npm", "--unstable-net", "--allow-net=127.0.0.1"];
  const env = { DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" };
  const running = startProgram(DENO, ["run", ...flags, script, url, certHash ?? ""], { env });
  return {
    ...running,
    seen: () => JSON.parse(running.output.lines.at(-1) ?? '{"ids":0,"sizes":[],"tick":0}'),
  };
}
