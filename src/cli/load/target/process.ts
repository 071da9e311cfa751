// The process of a target that `skein load` starts itself. It ends when its parent does, however that ends.

import { once } from "node:events";
import { startStaticServer } from "../../../server/http/static-server.ts";
import { MAX_PEERS } from "../../../server/relay/limits.ts";
import { startRelay } from "../../../server/relay/relay.ts";
import { MAX_CLIENTS } from "../../../server/zone/endpoint-options.ts";
import { serveShards } from "../../../server/zone/shards.ts";
import { startZone } from "../../../server/zone/zone.ts";
import { packError } from "../../../shared/worker-contract.ts";
import { serveZoneRoutes } from "../../dev/zone-routes.ts";
import { printWarning } from "../../output.ts";
import type { OwnTargetAnswer, OwnTargetOrder } from "./own-target.ts";

async function start({ server, entry, isRelay }: OwnTargetOrder): Promise<string> {
  const options = {
    ...server,
    maxClients: server.maxClients ?? MAX_CLIENTS,
    port: 0,
    localPagesOnly: true,
    onWarning: printWarning,
  };
  const relayOptions = { ...options, maxPeers: MAX_PEERS };
  if (entry === undefined) return (await (isRelay ? startRelay(relayOptions) : startZone(options))).shardsUrl;

  const { html, files } = await (await import("../../dev/build-page.ts")).buildPage(entry);
  const [zone, relay] = await Promise.all([startZone(options), startRelay(relayOptions)]);
  const page = await startStaticServer({
    host: server.host,
    files: new Map<string, string | Uint8Array>([...files, ["index.html", html]]),
    folder: entry.folder,
    handle: (request, response) =>
      serveShards(request, response, relay.shard, ["/relay/shards"]) ||
      serveZoneRoutes(request, response, zone),
  });
  return page.url;
}

process.on("disconnect", () => process.exit(0));
const [order] = await once(process, "message");
const answer: OwnTargetAnswer = await start(order).then(
  (url) => ({ url }),
  (error) => ({ error: packError(error) }),
);
process.send!(answer);
