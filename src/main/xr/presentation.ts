import type { Camera, PerspectiveCamera } from "three/webgpu";
import { allowNullFramebuffer } from "../gpu/internals.ts";
import { QualityGovernor } from "../quality.ts";
import type { Runtime } from "../runtime.ts";
import type { Headset } from "../runtime-types.ts";

/** For a headset that does not state its own. */
const USUAL_FRAME_RATE = 72;

/** Lends a runtime to one session, and afterwards puts back all that it changed. */
export class Presentation implements Headset {
  eyePixels = 1;
  governor: QualityGovernor | undefined;
  /** Resolves when the session has ended, however it does. */
  readonly ended: Promise<void>;
  private hasEnded = false;
  private hasMoved = false;
  private former: { camera: Camera; xr: { enabled: boolean; cameraAutoUpdate: boolean } } | undefined;

  constructor(
    private readonly runtime: Runtime,
    readonly session: XRSession,
    private readonly camera: PerspectiveCamera,
    private readonly onFrame: (frame: XRFrame, space: XRReferenceSpace) => void,
  ) {
    this.ended = new Promise((resolve) =>
      session.addEventListener("end", () => {
        this.hasEnded = true;
        // After three.js's own listener, which a promise could run ahead of.
        setTimeout(resolve);
      }),
    );
  }

  async begin(): Promise<void> {
    const { runtime, session } = this;
    if (runtime.backend === "webgpu" && !session.enabledFeatures?.includes("webgpu")) {
      await runtime.parts.gpu.moveTo(document.createElement("canvas"), "webgl2");
      this.hasMoved = true;
    }
    if (this.hasEnded) return;
    const { renderer } = runtime;
    const { enabled, cameraAutoUpdate } = renderer.xr;
    this.former = { camera: runtime.camera, xr: { enabled, cameraAutoUpdate } };
    if (renderer.getAnimationLoop() === null) runtime.start();
    if (runtime.backend === "webgl2") allowNullFramebuffer(renderer);
    Object.assign(renderer.xr, { enabled: true, cameraAutoUpdate: false });
    renderer.xr.setReferenceSpaceType("local-floor");
    await renderer.xr.setSession(session);
    this.fitBudget();
    session.addEventListener("frameratechange", this.fitBudget);
    runtime.camera = this.camera;
    runtime.headset = this;
  }

  update(): void {
    const { xr } = this.runtime.renderer;
    const frame = xr.getFrame();
    if (frame === null) return;
    this.eyePixels = xr.getCamera().cameras[0]?.viewport?.w ?? this.eyePixels;
    this.onFrame(frame, xr.getReferenceSpace()!);
  }

  async end(): Promise<void> {
    // It rejects if the session is ending already.
    if (!this.hasEnded) await this.session.end().catch(() => {});
    await this.ended;
  }

  /** After the session's end. */
  async restore(): Promise<void> {
    const { runtime, former } = this;
    runtime.headset = undefined;
    if (former !== undefined) {
      Object.assign(runtime.renderer.xr, former.xr);
      if (runtime.camera === this.camera) runtime.camera = former.camera;
    }
    if (this.hasMoved) await runtime.parts.gpu.moveTo(runtime.canvas, "webgpu");
    else runtime.resize();
  }

  private readonly fitBudget = (): void => {
    const budgetMs = 1000 / (this.session.frameRate || USUAL_FRAME_RATE);
    this.governor = this.runtime.parts.governor && new QualityGovernor(budgetMs);
  };
}
