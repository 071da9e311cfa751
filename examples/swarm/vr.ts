import type { Runtime } from "skein3d";
import type { Zone } from "skein3d/net";
import { createXr, drawHeadsAndHands, type Xr } from "skein3d/xr";
import { byId } from "../shared/text.ts";

/** In VR a player rides its manta, and the others see its head and hands above it. */
export function addVr(runtime: Runtime, zone: Zone): Xr {
  drawHeadsAndHands(zone);
  // The manta lands clear of the sand.
  const xr = createXr(runtime, { zone, ground: 0.4 });
  const help = byId("vr-help");
  document.querySelector("nav")!.append(xr.button);
  xr.on("state", (state) => {
    help.hidden = state !== "presenting";
  });
  xr.on("select", ({ entity }) => {
    if (entity?.source === zone && xr.state === "presenting") void zone.play().nudge(entity.id);
  });
  return xr;
}
