import type { Runtime } from "skein3d";
import { MathUtils, PerspectiveCamera, Vector3 } from "three/webgpu";
import { zoomAxis } from "../shared/keys.ts";

/** How far east of south the camera stands. */
export const YAW = 0.55;
const BACK = new Vector3().setFromSphericalCoords(1, 0.76, YAW);
const DISTANCE = { least: 9, usual: 23, most: 32 };

/** Looks down on the hero from the south-east. The wheel, or the plus key, brings it closer. */
export class Camera {
  private target = new Vector3();
  private readonly focus = new Vector3();
  private distance = DISTANCE.usual;
  private tremor = 0;

  constructor(runtime: Runtime) {
    const camera = new PerspectiveCamera(36, 1, 2, 100);
    camera.position.copy(BACK);
    camera.lookAt(0, 0, 0);
    runtime.camera = camera;
    // A phone would otherwise begin with the guard out of sight.
    if (runtime.size.width < runtime.size.height) this.distance = DISTANCE.most;
    runtime.canvas.addEventListener("wheel", ({ deltaY }) => this.zoom(1.001 ** deltaY), { passive: true });
    runtime.on("frame", ({ time, delta }) => {
      this.zoom(0.5 ** (zoomAxis() * delta));
      this.focus.lerp(this.target, Math.min(1, 6 * delta)).setY(1);
      this.tremor = MathUtils.damp(this.tremor, 0, 9, delta);
      camera.position.copy(this.focus).addScaledVector(BACK, this.distance);
      camera.translateX(this.tremor * Math.sin(0.09 * time)).translateY(this.tremor * Math.sin(0.113 * time));
      // A tall screen sees as far to the sides as a square one.
      const fov = 36 / Math.min(1, camera.aspect ** 0.8);
      if (fov !== camera.fov) Object.assign(camera, { fov }).updateProjectionMatrix();
    });
  }

  follow(position: Vector3): void {
    this.focus.copy(position);
    this.target = position;
  }

  zoom(factor: number): void {
    this.distance = MathUtils.clamp(this.distance * factor, DISTANCE.least, DISTANCE.most);
  }

  shake(metres: number): void {
    if (!matchMedia("(prefers-reduced-motion)").matches) this.tremor = Math.max(this.tremor, metres);
  }
}
