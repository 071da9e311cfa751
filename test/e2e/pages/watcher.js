// A tab that watches a zone and draws nothing.

import { createRuntime } from "../../../src/main/index.ts";
import { connectZone } from "../../../src/main/net/index.ts";

globalThis.watch = async (url) => {
  const runtime = await createRuntime({ canvas: document.querySelector("canvas"), backend: "webgl2" });
  globalThis.zone = await connectZone(runtime, url);
};
