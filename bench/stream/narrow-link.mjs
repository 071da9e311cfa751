import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A way to the streamer at `url` that brings only so many bytes a second, and holds back the rest as TCP does. */
export async function startNarrowLink(url, bytesPerSecond) {
  const { hostname, port } = new URL(url);
  const server = createServer((page) => {
    const streamer = connect(port, hostname);
    for (const socket of [page, streamer])
      socket
        .setNoDelay()
        .unref()
        .on("error", () => {});
    page.pipe(streamer);
    streamer.on("data", (chunk) => {
      streamer.pause();
      setTimeout(
        () => {
          page.write(chunk);
          streamer.resume();
        },
        (1000 * chunk.length) / bytesPerSecond,
      );
    });
  });
  await once(server.listen(0, hostname).unref(), "listening");
  return `ws://${hostname}:${server.address().port}`;
}
