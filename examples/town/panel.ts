import type { Runtime } from "skein3d";
import { type Crowd, drawNavMesh, type NavDrawing, type NavMesh } from "skein3d/nav";
import { onKeys } from "../shared/keys.ts";
import { repeat } from "../shared/repeat.ts";
import { byId, frameFigures, showFigures, whole } from "../shared/text.ts";

const REFRESH_MS = 500;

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

  onKeys({ KeyG: () => byId("all-gates").click(), KeyP: () => byId("debug").click() });

  let last = { at: performance.now(), steps: 0, plans: 0 };
  repeat(REFRESH_MS, async () => {
    const { steps, plans, failed, complete, stale, walking } = await crowd.stats();
    const seconds = (performance.now() - last.at) / 1000;
    showFigures({
      ...frameFigures(runtime),
      walkers: whole(crowd.count),
      gates: `${countOpen()} of ${mesh.routeGroups.length}`,
      "shut-out": whole(failed + Math.max(0, walking - complete - stale)),
      steps: whole((steps - last.steps) / seconds),
      plans: whole((plans - last.plans) / seconds),
      worker: `${whole(runtime.stats().threads[1]!.busyPercent)}% busy`,
      "all-gates-verb": countOpen() < mesh.routeGroups.length ? "Open" : "Shut",
    });
    last = { at: performance.now(), steps, plans };
  });
}
