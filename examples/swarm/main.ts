import { createRuntime } from "skein3d";
import { drawAvatars } from "skein3d/avatars";
import { connectZone } from "skein3d/net";
import { expose, pageOptions, query } from "../shared/page.ts";
import { addCameras } from "./cameras.ts";
import { addCreatures } from "./creatures.ts";
import { addEels } from "./eels/index.ts";
import { addLanterns } from "./lanterns/index.ts";
import { addPanel } from "./panel.ts";
import { addSea } from "./sea.ts";
import { addVr } from "./vr.ts";
import "../shared/panel.ts";
import "./style.css";

// ?zone=URL&certHash=HEX joins another zone, with &token=TEXT if it asks.
const runtime = await createRuntime({ ...pageOptions, maxPixelRatio: 1.5 });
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
await expose(runtime, { zone, avatars, xr, lanterns, eels });
