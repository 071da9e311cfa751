import { createRuntime } from "skein3d";
import { connectStream } from "skein3d/stream";
import { ACESFilmicToneMapping, Color } from "three/webgpu";

// The page has no scene: server.mjs holds it. ?port=N is where that listens, ?backend=webgl2 tries the fallback,
// ?quality=full keeps every pixel on a slow GPU, and ?profile shows what each thread is doing.
const query = new URLSearchParams(location.search);

const runtime = await createRuntime({
  canvas: document.querySelector("canvas")!,
  backend: query.get("backend") === "webgl2" ? "webgl2" : "auto",
  frameBudgetMs: query.get("quality") === "full" ? false : undefined,
});
runtime.renderer.toneMapping = ACESFilmicToneMapping;
runtime.scene.background = new Color(0x0c1024);
const stream = await connectStream(runtime, `ws://127.0.0.1:${query.get("port") ?? 17700}`);
runtime.start();
if (query.has("profile")) (await import("skein3d/profiler")).showProfiler(runtime);

const show = (id: string, text: string) => document.getElementById(id)!.replaceChildren(text);
let last = { ...(await stream.stats()), at: performance.now() };
setInterval(async () => {
  const now = { ...(await stream.stats()), at: performance.now() };
  const seconds = (now.at - last.at) / 1000;
  const { fps, mainThreadMs } = runtime.stats();
  show("state", stream.status.state === "live" ? `${fps.toFixed(0)} fps` : stream.status.state);
  show("instances", now.instances.toLocaleString("en"));
  show("frames", ((now.frames - last.frames) / seconds).toFixed(0));
  show("bytes", `${((now.bytes - last.bytes) / seconds / 1e6).toFixed(1)} MB/s`);
  show("main", `${mainThreadMs.mean.toFixed(1)} ms`);
  last = now;
}, 1000);

// For the browser's console.
Object.assign(globalThis, { runtime, stream });
