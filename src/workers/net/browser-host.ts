import { captured, emitted } from "../../shared/capture/tap.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Transport } from "../../shared/net-contract.ts";
import type { WorkerContext } from "../serve.ts";
import type { Link, NetHost } from "./core/host.ts";
import { openWebSocket, openWebTransport } from "./links.ts";

type Context = Omit<WorkerContext<never>, "notify" | "conceal">;
type Outcome<Value> = { value: Value } | { failure: string };

/** The net core's host in a browser worker. In a rerun it opens nothing: the capture says what came. */
export function browserHost(context: Context): NetHost {
  return {
    hasWebTransport: captured(typeof WebTransport === "function"),
    now: context.now,
    after: context.after,
    random: () => captured(Math.random()),
    resolveUrl: (url, base) => new URL(url, base).href,
    fetchText: (...request) => outcomeOf(context, "shard list", () => fetchText(...request)),
    dial(transport, address, token) {
      const url = new URL(address[transport]!);
      if (token !== undefined) url.searchParams.set("token", token);
      // Statuses and errors show the link's URL, and must not show the token.
      return linkThrough(context, transport, address[transport]!, () =>
        transport === "webtransport" ? openWebTransport(url.href, address.certHash) : openWebSocket(url.href),
      );
    },
  };
}

function linkThrough(context: Context, transport: Transport, url: string, open: () => Link): Link {
  const link = context.isRerun ? undefined : open();
  return {
    transport,
    url,
    ready: outcomeOf(context, "handshake", () => link!.ready),
    closed: outcomeOf(context, "link closed", () => link!.closed),
    listen(onDatagram) {
      const arrive = context.arrival("packet", onDatagram);
      link?.listen(arrive);
    },
    send(bytes) {
      emitted(bytes);
      link?.send(bytes);
    },
    close: () => link?.close(),
  };
}

/** Settles as the promise of `start` does, by way of an arrival. */
function outcomeOf<Value>(context: Context, name: string, start: () => Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const arrive = context.arrival(name, (outcome: Outcome<Value>) =>
      "failure" in outcome ? reject(new Error(outcome.failure)) : resolve(outcome.value),
    );
    if (context.isRerun) return;
    start().then(
      (value) => arrive({ value }),
      (error) => arrive({ failure: messageOf(error) }),
    );
  });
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
