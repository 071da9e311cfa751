import type { WorkerContext } from "../serve.ts";
import type { Link, NetHost } from "./core/host.ts";
import { openWebSocket, openWebTransport } from "./links.ts";

/** The net core's host in a browser worker. It counts the core's work as the thread's busy time. */
export function browserHost({ now, countBusySince }: Omit<WorkerContext<never>, "notify">): NetHost {
  const metered = (link: Link): Link => ({
    ...link,
    listen: (onDatagram) =>
      link.listen((bytes) => {
        const start = now();
        onDatagram(bytes);
        countBusySince(start);
      }),
  });

  return {
    hasWebTransport: typeof WebTransport === "function",
    now,
    random: Math.random,
    resolveUrl: (url, base) => new URL(url, base).href,
    fetchText,
    after(milliseconds, action) {
      const timer = setTimeout(() => {
        const start = now();
        action();
        countBusySince(start);
      }, milliseconds);
      return () => clearTimeout(timer);
    },
    dial(transport, address, token) {
      const url = new URL(address[transport]!);
      if (token !== undefined) url.searchParams.set("token", token);
      const link =
        transport === "webtransport" ? openWebTransport(url.href, address.certHash) : openWebSocket(url.href);
      // Statuses and errors show the link's URL, and must not show the token.
      return metered({ ...link, url: address[transport]! });
    },
  };
}

async function fetchText(url: string, maxBytes: number, timeoutMilliseconds: number): Promise<string> {
  const response = await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(timeoutMilliseconds) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  let received = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      received += chunk.length;
      if (received > maxBytes) output.terminate();
      else output.enqueue(chunk);
    },
  });
  const text = await new Response(response.body?.pipeThrough(limit)).text();
  if (received > maxBytes) throw new Error(`the answer is over the limit of ${maxBytes} bytes`);
  return text;
}
