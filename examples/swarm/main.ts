import { createRuntime } from "skein3d";
import { drawAvatars } from "skein3d/avatars";
import { connectZone } from "skein3d/net";
import { addCameras } from "./cameras.ts";
import { addCreatures } from "./creatures.ts";
import { addEels } from "./eels/index.ts";
import { addLanterns } from "./lanterns/index.ts";
import { addPanel } from "./panel.ts";
import { addSea } from "./sea.ts";
import { addVr } from "./vr.ts";

// ?backend=webgl2 tries the fallback, and ?quality=full keeps all detail on a slow GPU.
// ?zone=URL&certHash=HEX joins another zone, with &token=TEXT if it asks.
// ?profile shows what each thread is doing.
const query = new URLSearchParams(location.search);

const runtime = await createRuntime({
  canvas: document.querySelector("canvas")!,
  backend: query.get("backend") === "webgl2" ? "webgl2" : "auto",
  maxPixelRatio: 1.5,
  frameBudgetMs: query.get("quality") === "full" ? false : undefined,
});
const zone = await connectZone(runtime, query.get("zone") ?? "/shards", {
  certHash: query.get("certHash"),
  token: query.get("token"),
});

addSea(runtime);
addCreatures(zone);
const avatars = drawAvatars(zone);
const xr = addVr(runtime, zone);
addCameras(runtime, zone, xr);
addPanel(runtime, zone);
const [lanterns, eels] = await Promise.all([addLanterns(runtime), addEels(runtime)]);
runtime.start();
if (query.has("profile")) (await import("skein3d/profiler")).showProfiler(runtime);

// For the browser's console.
Object.assign(globalThis, { runtime, zone, avatars, xr, lanterns, eels });
