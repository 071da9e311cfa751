// What each example takes from its address: ?backend=webgl2 tries the fallback, ?quality=full keeps all detail on a
// slow GPU, and ?profile shows what each thread is doing.

import type { Runtime, RuntimeOptions } from "skein3d";

export const query = new URLSearchParams(location.search);

export const pageOptions = {
  canvas: document.querySelector("canvas")!,
  backend: query.get("backend") === "webgl2" ? "webgl2" : "auto",
  frameBudgetMs: query.get("quality") === "full" ? false : undefined,
} satisfies RuntimeOptions;

/** Puts the runtime and `parts` where the browser's console finds them, and shows the profiler if asked. */
export async function expose(runtime: Runtime, parts: object): Promise<void> {
  Object.assign(globalThis, { runtime, ...parts });
  if (query.has("profile")) (await import("skein3d/profiler")).showProfiler(runtime);
}
