// Lets tests in the browser start and steer servers, and bake, all in vitest's own process.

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
  callServer: (_, id, method, ...parameters) => servers[id][method](...parameters),
  bakeYard: async (_, changes) => [...(await bakeYard(changes))],
};
