import { clauseOf, SkeinError } from "../../shared/errors.ts";
import type { Runtime } from "../runtime.ts";

const noXr = (problem: string, fix: string, cause?: unknown) =>
  new SkeinError("no-xr", problem, fix, { cause });

export const hasWebGpuXr = (): boolean => "XRGPUBinding" in globalThis;

/** Why VR cannot be entered, or null if it can. */
export async function findObstacle(runtime: Runtime): Promise<SkeinError | null> {
  if (!navigator.xr)
    return noXr("This browser has no WebXR.", "Use a headset's own browser, or Chrome or Edge.");
  try {
    if (!(await navigator.xr.isSessionSupported("immersive-vr")))
      return noXr("No headset was found.", "Connect one, and start its software.");
  } catch (cause) {
    const fix = 'Give its frame allow="xr-spatial-tracking", or check its Permissions-Policy.';
    return noXr("This page may not use WebXR.", fix, cause);
  }
  if (runtime.backend === "webgl2" || runtime.parts.gpu.isOwned || hasWebGpuXr()) return null;
  return noXr(
    "This browser draws VR only with WebGL 2.",
    "Create your renderer with forceWebGL, or give createRuntime a canvas instead.",
  );
}

export function notEntered(cause: unknown): SkeinError {
  if (cause instanceof SkeinError) return cause;
  const problem = `VR could not be entered: ${clauseOf(cause)}.`;
  return noXr(problem, "Enter from a click, allow it when asked, and leave VR in any other tab.", cause);
}
