import { createRuntime } from "skein3d";
import { openNavigation } from "skein3d/nav";
import { addCamera } from "./camera.ts";
import { addGates } from "./gates.ts";
import { addPanel } from "./panel.ts";
import { addScenery } from "./scenery.ts";
import { addTownsfolk } from "./townsfolk.ts";

// ?backend=webgl2 tries the fallback, ?quality=full keeps all detail on a slow GPU, and ?walkers=N sets the crowd.
// ?profile shows what each thread is doing.
const query = new URLSearchParams(location.search);

const runtime = await createRuntime({
  canvas: document.querySelector("canvas")!,
  backend: query.get("backend") === "webgl2" ? "webgl2" : "auto",
  frameBudgetMs: query.get("quality") === "full" ? false : undefined,
});
const navigation = await openNavigation(runtime);
const mesh = await navigation.load("./town.nav");
const crowd = await addTownsfolk(mesh, Number(query.get("walkers") ?? 1000));

addScenery(runtime);
addCamera(runtime);
addGates(runtime, mesh);
addPanel(runtime, mesh, crowd);
runtime.start();
if (query.has("profile")) (await import("skein3d/profiler")).showProfiler(runtime);

// For the browser's console.
Object.assign(globalThis, { runtime, mesh, crowd });
