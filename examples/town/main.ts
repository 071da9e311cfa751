import { createRuntime } from "skein3d";
import { openNavigation } from "skein3d/nav";
import { expose, pageOptions, query } from "../shared/page.ts";
import { addCamera } from "./camera.ts";
import { addGates } from "./gates.ts";
import { addPanel } from "./panel.ts";
import { addScenery } from "./scenery.ts";
import { addTownsfolk } from "./townsfolk.ts";
import "../shared/panel.ts";
import "./style.css";

// ?walkers=N sets the crowd.
const runtime = await createRuntime(pageOptions);
const navigation = await openNavigation(runtime);
const mesh = await navigation.load("./town.nav");
const crowd = await addTownsfolk(mesh, Number(query.get("walkers") ?? 1000));

addScenery(runtime);
addCamera(runtime);
addGates(runtime, mesh);
addPanel(runtime, mesh, crowd);
runtime.start();
await expose(runtime, { mesh, crowd });
