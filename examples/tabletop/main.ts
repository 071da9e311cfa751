import { createRuntime } from "skein3d";
import { openSimulation } from "skein3d/lockstep";
import { expose, pageOptions, query } from "../shared/page.ts";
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
import "../shared/panel.ts";
import "./style.css";

// ?room=NAME is a table of your own, ?physics=page steps it on this thread instead of in a worker, and
// ?transport=websocket tries the fallback.
const runtime = await createRuntime(pageOptions);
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
await expose(runtime, { table });
