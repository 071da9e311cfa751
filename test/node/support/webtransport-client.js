// Runs in Deno: connects to a zone, and prints a line of JSON about what has arrived ten times a second.

const [url, hash] = Deno.args;
const serverCertificateHashes = hash
  ? [{ algorithm: "sha-256", value: Uint8Array.fromHex(hash) }]
  : undefined;
const transport = new WebTransport(url, { serverCertificateHashes });
await transport.ready;
await transport.datagrams.writable.getWriter().write(Uint8Array.of(0));

const ids = new Set();
const sizes = new Set();
let tick = 0;
setInterval(() => console.log(JSON.stringify({ ids: ids.size, sizes: [...sizes], tick })), 100);

for await (const bytes of transport.datagrams.readable) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  sizes.add(bytes.length);
  for (let at = bytes.length % 100; at < bytes.length; at += 100) {
    ids.add(view.getUint32(at, true));
    tick = view.getUint32(at + 40, true) >>> 8;
  }
}
Deno.exit(0);
