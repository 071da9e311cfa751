import type { NetApi, NetNotice } from "../../shared/net-contract.ts";
import { serveWorker } from "../serve.ts";
import { browserHost } from "./browser-host.ts";
import { ZoneClient } from "./core/zone-client.ts";

serveWorker<NetApi, NetNotice>((context) => {
  let client: ZoneClient;
  return {
    open(settings) {
      client = new ZoneClient(browserHost(context), settings, context.notify);
    },
    stats: () => client.ingest.stats,
    inspect: (id) => client.ingest.inspect(id),
    inspectAll: () => client.ingest.inspectAll(),
    faceVelocity(entityClass, enabled) {
      client.ingest.facesVelocity[entityClass] = enabled ? 1 : 0;
    },
    watchChanges: (enabled) => client.ingest.watchChanges(enabled),
    takeChanges: () => client.takeChanges(),
  };
});
