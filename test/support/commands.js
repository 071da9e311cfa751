// Lets tests in the browser start and steer servers, which run in vitest's own process.

import { startBlackHole, startMockZone } from "./mock-zone.js";

const STARTERS = { mock: startMockZone, blackHole: startBlackHole };
const servers = [];

export const commands = {
  async startServer(_, type, ...parameters) {
    const server = await STARTERS[type](...parameters);
    const { url, certHash, websocket } = server;
    return { id: servers.push(server) - 1, url, certHash, websocket };
  },
  callServer: (_, id, method, ...parameters) => servers[id][method](...parameters),
};
