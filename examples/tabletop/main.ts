import { createRuntime } from "skein3d";
import { openSimulation } from "skein3d/lockstep";
import { addCamera } from "./camera.ts";
import { addGrabbing } from "./grabbing.ts";
import { drawThings } from "./looks.ts";
import { addPanel } from "./panel.ts";
import { inPage, inWorker } from "./places.ts";
import { addRecording } from "./recording.ts";
import { ReplayBar } from "./replay-bar.ts";
import { addRoom } from "./room.ts";
import type { Move } from "./rules/moves.ts";
import type { TableState } from "./simulation.ts";
import { addToolbar } from "./toolbar.ts";

// ?room=NAME is a table of your own, and ?physics=page steps it on this thread instead of in a worker.
// ?backend=webgl2 and ?transport=websocket try the fallbacks. ?quality=full keeps all detail on a slow GPU.
// ?profile shows what each thread is doing.
const query = new URLSearchParams(location.search);

const runtime = await createRuntime({
  canvas: document.querySelector("canvas")!,
  backend: query.get("backend") === "webgl2" ? "webgl2" : "auto",
  frameBudgetMs: query.get("quality") === "full" ? false : undefined,
});
const place = query.get("physics") === "page" ? await inPage() : inWorker;
const table = await openSimulation<TableState, Move>(runtime, {
  ...place,
  relay: "/relay/shards",
  room: query.get("room") ?? undefined,
  transport: query.get("transport") === "websocket" ? "websocket" : "auto",
});

addRoom(runtime);
drawThings(table);
addGrabbing(runtime, table, addCamera(runtime));
addPanel(table, place);
addToolbar(table);
addRecording(table, new ReplayBar(runtime, table, place));
runtime.start();
if (query.has("profile")) (await import("skein3d/profiler")).showProfiler(runtime);

// For the browser's console.
Object.assign(globalThis, { runtime, table });
