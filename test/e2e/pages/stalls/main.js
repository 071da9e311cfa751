// Four quiet threads. ?stall=NAME plants a stall in one, and ?zone=URL names a WebSocket that sends anything.

import { createRuntime } from "skein3d";
import { openSimulation } from "skein3d/lockstep";
import { openNavigation } from "skein3d/nav";
import { connectZone } from "skein3d/net";
import { plantedStall } from "./stall.js";

const query = new URLSearchParams(location.search);
const optionsFor = (thread) => ({ type: "module", name: query.get("stall") === thread ? "stalled" : "" });

const runtime = await createRuntime({
  canvas: document.querySelector("canvas"),
  backend: query.has("stall") ? "webgl2" : "auto",
  antialias: false,
  frameBudgetMs: false,
});
await Promise.all([
  connectZone(runtime, query.get("zone"), {
    worker: () => new Worker(new URL("./net.js", import.meta.url), optionsFor("net")),
  }),
  openSimulation(runtime, {
    worker: () => new Worker(new URL("./physics.js", import.meta.url), optionsFor("physics")),
  }),
  openNavigation(runtime, {
    worker: () => new Worker(new URL("./nav.js", import.meta.url), optionsFor("nav")),
  }),
]);
if (query.get("stall") === "main") setInterval(plantedStall, 16);
// Drawing in software, on a busy machine, can cost main more than a stall does.
if (query.has("stall")) runtime.render = () => {};
runtime.start();

Object.assign(globalThis, {
  runtime,
  loadProfiler: () => import("skein3d/profiler"),
  loadTrace: () => import("skein3d/trace"),
});
