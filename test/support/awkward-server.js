import { once } from "node:events";
import { createServer } from "node:http";

const SPACES = Buffer.alloc(2 ** 16, " ");

const ANSWERS = {
  /** It stops only when the client does. */
  endless(response) {
    const pour = () => {
      while (response.write(SPACES));
    };
    response.on("drain", pour);
    pour();
  },
  huge: (response) => response.writeHead(200, { "content-length": 2 ** 40 }).write(SPACES),
  stalled: (response) => response.write(SPACES),
  dropped: (response) => response.write(SPACES, () => response.destroy()),
  missing: (response) => response.writeHead(404).end(),
};

/** A loopback server whose paths are the names above. `/open` says how many other answers are under way. */
export async function startAwkwardServer() {
  const open = new Set();
  const server = createServer((request, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("cache-control", "no-store");
    const name = request.url.slice(1).replace(/\?.*/, "");
    if (name === "open") return response.end(`${open.size}`);
    open.add(response.on("close", () => open.delete(response)));
    (ANSWERS[name] ?? ANSWERS.missing)(response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
