// A WebTransport server that shares no code with Skein's. Standard input gives it lines of JSON: first its
// key pair, then lists of datagrams in base64, each of which it sends to every session.

const sessions = new Set();
let pending = "";
let isListening = false;

async function listen({ cert, key }) {
  const endpoint = new Deno.QuicEndpoint({ hostname: "127.0.0.1", port: 0 });
  const listener = endpoint.listen({ cert, key, alpnProtocols: ["h3"] });
  console.log(endpoint.addr.port);
  for await (const incoming of listener) void accept(incoming).catch(() => {});
}

async function accept(incoming) {
  const session = await Deno.upgradeWebTransport(await incoming.accept());
  await session.ready;
  const writer = session.datagrams.writable.getWriter();
  sessions.add(writer);
  await session.closed.finally(() => sessions.delete(writer));
}

addEventListener("unhandledrejection", (event) => event.preventDefault());
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (pending + text).split("\n");
  pending = lines.pop();
  for (const message of lines.map((line) => JSON.parse(line))) {
    if (!isListening) void listen(message);
    else
      for (const writer of sessions)
        for (const datagram of message) void writer.write(Uint8Array.fromBase64(datagram));
    isListening = true;
  }
}
Deno.exit(0);
