// Lets tests in the browser start and steer servers, and bake, all in vitest's own process.

import { readFile } from "node:fs/promises";
import { startAwkwardServer } from "./awkward-server.js";
import { eelChecksums } from "./guests/eels.js";
import { startBlackHole, startMockZone } from "./mock-zone.js";
import { bakeYard } from "./yard.js";

const STARTERS = { mock: startMockZone, blackHole: startBlackHole };
const servers = [];

export const commands = {
  async startServer(_, type, ...parameters) {
    const server = await STARTERS[type](...parameters);
    const { url, certHash, websocket } = server;
    return { id: servers.push(server) - 1, url, certHash, websocket };
  },
  startAwkwardServer: async () => (await startAwkwardServer()).url,
  callServer: (_, id, method, ...parameters) => servers[id][method](...parameters),
  eelChecksums: async () => eelChecksums(await readFile("examples/swarm/eels/eel.elf")),
  bakeYard: async (_, changes) => [...(await bakeYard(changes))],
};
