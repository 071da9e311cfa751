// The streamer, which holds the whole scene. `npm start -- examples/stream` runs it beside the page.

import { startStreamer } from "skein3d/stream/server";
import { importSource } from "../../scripts/import-source.mjs";

const { Pond, Visitor } = await importSource("examples/stream/world/index.ts");

const streamer = await startStreamer({ port: Number(process.env.STREAM_PORT ?? 17700) }).catch((error) => {
  console.error(
    `error: ${error.problem} Stop what has it, or set STREAM_PORT and open the page with ?port=.`,
  );
  process.exit(2);
});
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
