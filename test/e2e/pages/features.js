// Every feature, for a test to open as it likes.

import * as avatars from "../../../src/main/avatars/index.ts";
import * as channel from "../../../src/main/channel/index.ts";
import * as guests from "../../../src/main/guests/index.ts";
import * as core from "../../../src/main/index.ts";
import * as lockstep from "../../../src/main/lockstep/index.ts";
import * as draco from "../../../src/main/models/draco/index.ts";
import * as gltf from "../../../src/main/models/gltf/index.ts";
import * as models from "../../../src/main/models/index.ts";
import * as nav from "../../../src/main/nav/index.ts";
import * as net from "../../../src/main/net/index.ts";
import * as operator from "../../../src/main/operator/index.ts";
import * as physics from "../../../src/main/physics/index.ts";
import * as planner from "../../../src/main/planner/index.ts";
import * as stream from "../../../src/main/stream/index.ts";
import { GUARD } from "../../support/domains.js";

Object.assign(globalThis, avatars, channel, guests, core, lockstep, draco, gltf, models, nav, net, operator);
Object.assign(globalThis, physics, planner, stream, {
  GUARD,
  brawlWorker: () => new Worker(new URL("./brawl-worker.js", import.meta.url), { type: "module" }),
  producerWorker: () =>
    new Worker(new URL("../../browser/workers/producer.js", import.meta.url), { type: "module" }),
});
