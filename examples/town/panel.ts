import type { Runtime } from "skein3d";
import { type Crowd, drawNavMesh, type NavDrawing, type NavMesh } from "skein3d/nav";

const REFRESH_MS = 500;

const byId = (id: string) => document.getElementById(id)!;
const format = (number: number) => Math.round(number).toLocaleString("en");

export function addPanel(runtime: Runtime, mesh: NavMesh, crowd: Crowd): void {
  const countOpen = () => mesh.routeGroups.filter((name) => mesh.isRouteEnabled(name)).length;
  byId("all-gates").onclick = () => {
    const shouldOpen = countOpen() < mesh.routeGroups.length;
    for (const name of mesh.routeGroups) mesh.setRouteEnabled(name, shouldOpen);
  };

  let drawing: Promise<NavDrawing> | undefined;
  byId("debug").onclick = async () => {
    const isShown = byId("debug").ariaPressed !== "true";
    byId("debug").ariaPressed = `${isShown}`;
    drawing ??= drawNavMesh(mesh);
    (await drawing).visible = isShown;
  };

  let last = { at: performance.now(), steps: 0, plans: 0 };
  async function refresh(): Promise<void> {
    const { steps, plans, failed, complete, stale, walking } = await crowd.stats();
    const { fps, mainThreadMs, threads } = runtime.stats();
    const seconds = (performance.now() - last.at) / 1000;
    const figures = {
      walkers: format(crowd.count),
      gates: `${countOpen()} of ${mesh.routeGroups.length}`,
      "shut-out": format(failed + Math.max(0, walking - complete - stale)),
      steps: format((steps - last.steps) / seconds),
      plans: format((plans - last.plans) / seconds),
      worker: `${format(threads[1]!.busyPercent)}% busy`,
      main: `${mainThreadMs.mean.toFixed(1)} ms a frame`,
      fps: `${format(fps)} fps on ${runtime.backend === "webgpu" ? "WebGPU" : "WebGL 2"}`,
      "all-gates": countOpen() < mesh.routeGroups.length ? "Open every gate" : "Shut every gate",
    };
    for (const [id, text] of Object.entries(figures)) byId(id).textContent = text;
    last = { at: performance.now(), steps, plans };
    setTimeout(refresh, REFRESH_MS);
  }
  setTimeout(refresh, REFRESH_MS);
}
