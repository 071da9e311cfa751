// The streamer, which holds the whole scene. `npm start` runs it beside the page.

import { startStreamer } from "skein3d/stream/server";
import { importSource } from "../../scripts/import-source.mjs";

const { Pond, Visitor } = await importSource("examples/stream/world/index.ts");

const port = Number(process.env.STREAM_PORT ?? 17700);
const streamer = await startStreamer({ port }).catch((error) => {
  if (error.code !== "port-in-use") throw error;
  console.error(`${error.problem} The gallery's link leads to this streamer; or give the page its ?port=.`);
  return startStreamer({ port: 0 });
});
/** The gallery adds this to the page's address. */
export const query = `port=${new URL(streamer.url).port}`;

const pond = new Pond();
const visitors = new Map();

streamer.on("join", (client) => visitors.set(client, new Visitor(pond, client)));
streamer.on("input", (input, client) => visitors.get(client).hear(input));
streamer.on("leave", (client) => {
  visitors.get(client).leave();
  visitors.delete(client);
});

const timer = setInterval(() => {
  if (visitors.size === 0) return;
  const seconds = performance.now() / 1000;
  pond.update(seconds);
  for (const visitor of visitors.values()) visitor.update(seconds);
  streamer.send(pond.scene, (client) => visitors.get(client).viewports(), {
    bloom: { threshold: 0.8, intensity: 1.1 },
  });
}, 1000 / 60);

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.once(signal, () => {
    clearInterval(timer);
    void streamer.close();
  });
}
console.error(`Streaming at ${streamer.url}`);
