import type { Runtime } from "skein3d";
import type { Zone } from "skein3d/net";
import { createOperatorView } from "skein3d/operator";
import type { Xr } from "skein3d/xr";
import { PerspectiveCamera } from "three/webgpu";
import { onKeys } from "../shared/keys.ts";
import { addOrbit } from "../shared/orbit.ts";
import { byId } from "../shared/text.ts";
import { Controls } from "./controls.ts";
import { swim } from "./swimmer.ts";

/** Three ways to be in the sea: a diver who drifts round the swarm, a swimmer, and the operator. */
export function addCameras(runtime: Runtime, zone: Zone, xr: Xr): void {
  const diver = new PerspectiveCamera(52, 1, 0.2, 900);
  diver.position.set(24, 7, 27);
  const orbit = addOrbit(runtime, diver, {
    narrowestAspect: 0.65,
    autoRotateSpeed: 0.35,
    maxDistance: 260,
    maxPolarAngle: 1.62,
  });
  orbit.target.set(0, 7, 0);
  const controls = new Controls();

  /** Each starts its mode, and returns a function that ends it. */
  const modes = {
    dive() {
      orbit.autoRotate = !matchMedia("(prefers-reduced-motion: reduce)").matches;
      return () => {
        orbit.autoRotate = false;
      };
    },
    swim: () => swim(runtime, zone, orbit, controls),
    operator() {
      const view = createOperatorView(runtime, { zones: [zone], maxZoom: 300, sound: false });
      return () => void view.then((opened) => opened.dispose());
    },
  };

  let mode: keyof typeof modes = "dive";
  let endMode = modes.dive();
  function toggle(chosen: typeof mode): void {
    if (chosen !== "dive" && (xr.state === "switching" || xr.state === "presenting")) return;
    endMode();
    mode = mode === chosen ? "dive" : chosen;
    endMode = modes[mode]();
    orbit.enabled = mode !== "operator";
    orbit.enablePan = mode === "dive";
    for (const help of document.querySelectorAll<HTMLElement>("[data-mode]"))
      help.hidden = help.dataset.mode !== mode;
    for (const name of ["swim", "operator"]) byId(name).ariaPressed = `${name === mode}`;
    byId("touch").hidden = mode !== "swim";
  }

  byId("swim").onclick = () => toggle("swim");
  byId("operator").onclick = () => toggle("operator");
  // VR brings its own camera and its own player.
  xr.on("state", (state) => state === "switching" && mode !== "dive" && toggle("dive"));
  addEventListener("gamepadconnected", () => mode === "dive" && toggle("swim"));
  onKeys({ KeyO: () => toggle("operator"), KeyP: () => toggle("swim") });
}
