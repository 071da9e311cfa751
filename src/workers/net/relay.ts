// The net worker of a lockstep game. Its port leads to the simulation, so turns never touch the page.

import type { LinkOrder, RelayNetApi, RelayNetNotice } from "../../shared/lockstep/messages.ts";
import { declareStock, serveWorker } from "../serve.ts";
import { browserHost } from "./browser-host.ts";
import { RelayClient } from "./core/relay-client.ts";

declareStock("relay");
serveWorker<RelayNetApi, RelayNetNotice>((context) => ({
  open(settings, given) {
    const port = context.port("order", given);
    const client = new RelayClient(browserHost(context), settings, {
      deliver: (event) =>
        port.postMessage(event, "bytes" in event ? [event.bytes.buffer as ArrayBuffer] : []),
      notify: context.notify,
    });
    port.addEventListener("message", ({ data }: { data: LinkOrder }) => client.obey(data));
  },
}));
