// Starts each kind of worker from the installed package, and gets an answer from each.

import { createRuntime } from "skein3d";
import { loadModel } from "skein3d/models";
import { gltf } from "skein3d/models/gltf";
import { openNavigation } from "skein3d/nav";
import { connectZone } from "skein3d/net";
import { openPhysics } from "skein3d/physics";
import { openPlanner } from "skein3d/planner";

async function useAll() {
  const runtime = await createRuntime({ canvas: document.querySelector("canvas"), backend: "webgl2" });
  const zone = await connectZone(runtime, new URLSearchParams(location.search).get("zone"));
  await zone.whenLive();

  const { world } = await openPhysics(runtime, { paused: true });
  world.add({ type: "static", shape: { type: "box", size: [4, 2, 4] } });
  await world.until(1);
  const mesh = await (await openNavigation(runtime)).load("./yard.nav");
  const domain = await (await openPlanner(runtime)).load("./guard.jsonld");
  const model = await loadModel(runtime, "./banner.glb", { importers: [gltf] });
  return {
    transport: zone.status.transport,
    ray: (await world.raycast({ origin: [0, 5, 0], direction: [0, -1, 0] })).hit?.distance,
    path: (await mesh.findPath([-5, 0, 0], [5, 0, 0])).status,
    plan: (await domain.plan()).plan,
    clips: model.clips.map(({ name }) => name),
  };
}

useAll().then(
  (answers) => Object.assign(globalThis, { answers }),
  (error) => Object.assign(globalThis, { answers: String(error) }),
);
