// For a page.

/** Loses the context or the device, calls `meanwhile` once that is reported, and waits for the next renderer. */
export async function loseGpu(runtime, meanwhile) {
  const next = (event) => new Promise((resolve) => runtime.on(event, resolve));
  const [lost, restored] = [next("error"), next("renderer")];
  const { gl, device } = runtime.renderer.backend;
  const context = gl?.getExtension("WEBGL_lose_context");
  if (context) context.loseContext();
  else {
    // A page can only destroy its device, which three.js takes for an orderly end.
    device.destroy();
    runtime.renderer.onDeviceLost({ api: "WebGPU", message: "destroyed by the test" });
  }
  await lost;
  meanwhile?.();
  // The browser restores nothing until the event has been handled.
  await new Promise(requestAnimationFrame);
  context?.restoreContext();
  await restored;
}
