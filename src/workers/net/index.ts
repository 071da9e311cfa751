// `skein3d/net/worker`: the net worker, for a worker file of the game's own.

import type { NetApi, NetNotice } from "../../shared/net-contract.ts";
import { serveWorker } from "../serve.ts";
import { browserHost } from "./browser-host.ts";
import { type Handover, type NetExtensions, ZoneClient } from "./core/zone-client.ts";

export type { Movement, PlayerBody, PlayerInput } from "../../shared/movement.ts";
export type { Dialect, EntityRecord, EntitySink } from "./core/dialect.ts";
export type { NetExtensions };

/** Makes this worker Skein's net worker. Pass a function that starts it as `connectZone`'s `worker`. */
export function serveNet(extensions: NetExtensions = {}): void {
  serveWorker<NetApi & { snapshot(): [Handover]; resume(handover: Handover): void }, NetNotice>((context) => {
    context.conceal("token");
    let client: ZoneClient;
    return {
      open(settings) {
        client = new ZoneClient(browserHost(context), settings, context.notify, extensions);
      },
      // The zone has the snapshot: a new link is sent everything.
      snapshot: () => [client.handOver()],
      resume(handover) {
        const former = client as ZoneClient | undefined;
        client = new ZoneClient(browserHost(context), handover.settings, context.notify, extensions, {
          writer: former?.roster.writer,
        });
        client.takeOver(handover, former);
      },
      stats: () => client.roster.stats,
      inspect: (id) => client.inspect(id),
      inspectAll: () => client.inspectAll(),
      faceVelocity(entityClass, enabled) {
        client.roster.facesVelocity[entityClass] = enabled ? 1 : 0;
      },
      watchChanges: (enabled) => client.roster.watchChanges(enabled),
      takeChanges: () => client.takeChanges(),
      play: (request) => client.pilot.play(request),
      command: (command) => client.pilot.queueCommand(command),
      teleport: (position) => client.pilot.teleport(position),
      poseAvatars: (plan) => client.poseAvatars(plan),
      sendMessage: (bytes) => client.sendMessage(bytes),
    };
  });
}
