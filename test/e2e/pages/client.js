// A bare page that gives a test the public API.

import * as THREE from "three/webgpu";
import * as skein from "../../../src/main/index.ts";
import * as net from "../../../src/main/net/index.ts";
import * as operator from "../../../src/main/operator/index.ts";

Object.assign(globalThis, skein, net, operator, {
  THREE,
  /** Starts a runtime on a zone, as the globals `runtime` and `zone`. */
  async join(url, options) {
    const runtime = await skein.createRuntime({
      canvas: document.querySelector("canvas"),
      antialias: false,
      frameBudgetMs: false,
    });
    runtime.renderer.shadowMap.enabled = false;
    Object.assign(globalThis, { runtime, zone: await net.connectZone(runtime, url, options) });
    runtime.start();
  },
});
