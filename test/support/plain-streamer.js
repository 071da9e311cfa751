import { once } from "node:events";
import { WebSocketServer } from "ws";

/** Someone else's streamer: a WebSocket server that sends bytes, and knows nothing of Skein. */
export async function startPlainStreamer({ port = 0, greeting = [] } = {}) {
  const server = new WebSocketServer({ host: "127.0.0.1", port });
  const heard = [];
  server.on("connection", (socket) => {
    socket.on("error", () => {}).on("message", (bytes) => heard.push(bytes.toString()));
    for (const bytes of greeting) socket.send(bytes);
  });
  await once(server, "listening");
  const bound = server.address().port;
  return {
    port: bound,
    url: `ws://127.0.0.1:${bound}`,
    heard,
    send(...messages) {
      for (const socket of server.clients) for (const bytes of messages) socket.send(bytes);
    },
    close() {
      for (const socket of server.clients) socket.terminate();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
