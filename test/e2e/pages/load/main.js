// A user's own page, which knows nothing of the load tester.

import { createRuntime } from "skein3d";
import { connectZone } from "skein3d/net";

document.title = '</script><img src="x" id="planted">';
const runtime = await createRuntime({ canvas: document.querySelector("canvas"), backend: "webgl2" });
const zone = await connectZone(runtime, "/shards");
runtime.start();

const events = [];
addEventListener("keydown", ({ code }) => events.push(code));
addEventListener("click", ({ clientX }) => events.push(clientX / innerWidth));
Object.assign(globalThis, { runtime, zone, events });
