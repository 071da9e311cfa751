import type { Mesh } from "three/webgpu";
import { checkInteger } from "../../shared/errors.ts";
import { HIDDEN_CLASS, type PhysicsLines, STEP_SECONDS } from "../../shared/physics/contract.ts";
import { EntityFeed } from "../entity-feed.ts";
import type { Appearance } from "../poses/appearance.ts";
import { interpolated } from "../poses/motion.ts";
import type { Runtime } from "../runtime.ts";
import type { Methods } from "../workers/start-worker.ts";
import { DebugView } from "./debug-view.ts";
import { Followers } from "./followers.ts";

/** The picture of a physics world, whether the page or a simulation module commands it. An entity's id is its body. */
export abstract class BodyFeed<Events, Api extends Methods<Api>, Notice> extends EntityFeed<
  Events,
  Api,
  Notice
> {
  /** @internal */
  protected readonly followers: Followers;
  private debugView: DebugView | undefined;
  private isDebugging = false;

  /** @internal */
  constructor(runtime: Runtime) {
    super(runtime, interpolated(STEP_SECONDS));
    this.layer.hiddenKind = HIDDEN_CLASS;
    this.followers = new Followers({
      layer: this.layer,
      origin: runtime.origin,
      mayExist: (body) => this.mayExist(body),
      report: (error) => runtime.report(error),
    });
    this.cleanups?.push(
      runtime.on("frame", () => this.onFrame()),
      () => this.debugView?.dispose(),
    );
  }

  /** Whether its instances are drawn. */
  get visible(): boolean {
    return this.layer.group.visible;
  }

  set visible(visible: boolean) {
    this.layer.group.visible = visible;
  }

  /** Whether the engine's own lines for colliders and joints are drawn. They are slow for large worlds. */
  get debug(): boolean {
    return this.isDebugging;
  }

  set debug(enabled: boolean) {
    this.setDebug(enabled);
    this.isDebugging = enabled;
  }

  /** Sets how the bodies of a class (0 to 254) are drawn. Returns the mesh, for `visible`, `layers` and `renderOrder`. */
  draw(bodyClass: number, appearance: Appearance): Mesh {
    return this.layer.draw(checkInteger("The class", bodyClass, 0, HIDDEN_CLASS - 1), appearance);
  }

  /** @internal */
  protected abstract setDebug(enabled: boolean): void;
  /** @internal */
  protected abstract debugLines(): PhysicsLines | null;

  /** @internal */
  protected mayExist(_body: number): boolean {
    return true;
  }

  /** @internal */
  protected onFrame(): void {
    this.followers.update();
    const lines = this.debugLines();
    if (lines !== null && this.debugView === undefined) {
      this.debugView = new DebugView();
      this.runtime.scene.add(this.debugView.object);
    }
    this.debugView?.show(this.visible ? lines : null);
    this.debugView?.object.position.copy(this.runtime.origin).negate();
  }
}
