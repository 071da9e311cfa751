// The net worker of a streamed scene.

import type { StreamApi, StreamNotice, StreamSettings } from "../../shared/stream/contract.ts";
import { declareStock, serveWorker } from "../serve.ts";
import { browserHost } from "./browser-host.ts";
import { type Handover, StreamClient } from "./core/stream/stream-client.ts";

type Start = [settings: StreamSettings, handover?: Handover];

declareStock("stream");
serveWorker<StreamApi & { snapshot(): Start; resume(...start: Start): void }, StreamNotice>((context) => {
  context.conceal("token");
  let client: StreamClient;

  function open(...[settings, handover]: Start): void {
    client = new StreamClient(browserHost(context), settings, context.notify, handover);
  }

  return {
    open,
    resume: open,
    // The streamer has the snapshot: a new link is sent every resource.
    snapshot: () => [client.settings, client.handOver()],
    taken: (version) => client.taken(version),
    send: (input) => client.send(input),
    stats: () => client.stats,
  };
});
