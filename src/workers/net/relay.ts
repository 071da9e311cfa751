// The net worker of a lockstep game. Its port leads to the simulation, so turns never touch the page.

import type { LinkOrder, RelayNetApi, RelayNetNotice } from "../../shared/lockstep/messages.ts";
import type { LinkSettings } from "../../shared/net-contract.ts";
import type { PhysicsPort } from "../../shared/physics/remote/messages.ts";
import { declareStock, serveWorker } from "../serve.ts";
import { browserHost } from "./browser-host.ts";
import { RelayClient } from "./core/relay-client.ts";

type Start = [settings: LinkSettings, port: PhysicsPort, linksSoFar?: number];

declareStock("relay");
serveWorker<RelayNetApi & { snapshot(): Start; resume(...start: Start): void }, RelayNetNotice>((context) => {
  context.conceal("token");
  let client: RelayClient;
  let opened: Start;

  function open(...[settings, given, linksSoFar]: Start): void {
    const port = context.port("order", given);
    opened = [settings, given];
    client = new RelayClient(browserHost(context), settings, {
      deliver: (event) =>
        port.postMessage(event, "bytes" in event ? [event.bytes.buffer as ArrayBuffer] : []),
      notify: context.notify,
    });
    client.link = linksSoFar ?? 0;
    const own = client;
    port.addEventListener("message", ({ data }: { data: LinkOrder }) => own.obey(data));
  }

  return {
    // A second call is for a simulation that replaces a dead one.
    open(settings, port) {
      client?.obey({ close: true });
      open(settings, port);
    },
    resume: open,
    stats: () => client.stats(),
    // A stream cannot be picked up halfway, so it takes a new link. The peer keeps its seat.
    snapshot() {
      client.obey({ close: true });
      return [opened[0], opened[1], client.link];
    },
  };
});
