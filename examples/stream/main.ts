import { createRuntime } from "skein3d";
import { connectStream } from "skein3d/stream";
import { ACESFilmicToneMapping, Color } from "three/webgpu";
import { expose, pageOptions, query } from "../shared/page.ts";
import { repeat } from "../shared/repeat.ts";
import { frameFigures, showFigures, showStatus, whole } from "../shared/text.ts";
import "../shared/panel.ts";
import "./style.css";

// The page has no scene: server.mjs holds it, and ?port=N is where that listens.
const runtime = await createRuntime(pageOptions);
runtime.renderer.toneMapping = ACESFilmicToneMapping;
runtime.scene.background = new Color(0x0c1024);
const stream = await connectStream(runtime, `ws://127.0.0.1:${query.get("port") ?? 17700}`);
runtime.start();

let last = { ...(await stream.stats()), at: performance.now() };
repeat(1000, async () => {
  const now = { ...(await stream.stats()), at: performance.now() };
  const seconds = (now.at - last.at) / 1000;
  showStatus(stream.status.state);
  showFigures({
    ...frameFigures(runtime),
    instances: whole(now.instances),
    frames: whole((now.frames - last.frames) / seconds),
    bytes: `${((now.bytes - last.bytes) / seconds / 1e6).toFixed(1)} MB/s`,
  });
  last = now;
});
await expose(runtime, { stream });
