import type { Runtime } from "skein3d";
import type { Zone } from "skein3d/net";
import { createOperatorView, type OperatorView } from "skein3d/operator";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { PerspectiveCamera } from "three/webgpu";

/** A diver who drifts round the swarm, and a switch to the operator's view. */
export function addCameras(runtime: Runtime, zone: Zone): void {
  const diver = new PerspectiveCamera(52, 1, 0.2, 900);
  diver.position.set(24, 7, 27);
  runtime.camera = diver;

  const orbit = Object.assign(new OrbitControls(diver, runtime.canvas), {
    enableDamping: true,
    autoRotate: !matchMedia("(prefers-reduced-motion: reduce)").matches,
    autoRotateSpeed: 0.35,
    maxDistance: 260,
    maxPolarAngle: 1.62,
  });
  orbit.target.set(0, 7, 0);
  runtime.on("frame", ({ delta }) => orbit.enabled && orbit.update(delta));

  const button = document.querySelector<HTMLButtonElement>("#operator")!;
  let operator: Promise<OperatorView> | undefined;
  button.onclick = () => {
    void operator?.then((view) => view.dispose());
    operator = operator
      ? undefined
      : createOperatorView(runtime, { zones: [zone], maxZoom: 300, sound: false });
    orbit.enabled = operator === undefined;
    button.ariaPressed = `${!orbit.enabled}`;
    document.querySelector<HTMLElement>("#dive-help")!.hidden = !orbit.enabled;
    document.querySelector<HTMLElement>("#operator-help")!.hidden = orbit.enabled;
  };
  addEventListener("keydown", ({ code, repeat, ctrlKey, metaKey }) => {
    if (code === "KeyO" && !repeat && !ctrlKey && !metaKey) button.click();
  });
}
