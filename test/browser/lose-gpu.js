import { expect } from "vitest";
import { noticeOnPage } from "./stage.js";

/** Loses the context or the device, and lets it come back. The runtime's `renderer` event follows. */
export async function loseGpu({ backend, renderer }) {
  if (backend === "webgl2") {
    const context = renderer.backend.gl.getExtension("WEBGL_lose_context");
    context.loseContext();
    await expect.poll(() => noticeOnPage("gpu-lost")).toContain("The GPU was lost");
    context.restoreContext();
  } else {
    // A page can only destroy its device, which three.js takes for an orderly end.
    renderer.backend.device.destroy();
    renderer.onDeviceLost({ api: "WebGPU", message: "destroyed by the test" });
  }
}
