import type { Object3D } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { MAX_WAITING_COLLISIONS } from "../../shared/physics/collision-log.ts";
import type {
  Collision,
  PhysicsHost,
  PhysicsLines,
  PhysicsWorld,
  Place,
  PoseSource,
} from "../../shared/physics/contract.ts";
import type { Body, BodyDescription, Shape, WorldOptions } from "../../shared/physics/descriptions.ts";
import { openFeed } from "../entity-feed.ts";
import type { Runtime } from "../runtime.ts";
import { BodyFeed } from "./body-feed.ts";
import { checkObject, WorldFrame } from "./frames.ts";
import { Leaders } from "./leaders.ts";
import { PhysicsPool, type PhysicsWorkerOptions, startPool } from "./pool.ts";
import { type Fit, shapeOf } from "./shape-of.ts";

/** For `openPhysics`. */
export interface PhysicsOptions<Where extends Place = "remote"> extends WorldOptions, PhysicsWorkerOptions {
  /** Where it is stepped: a pool, `remotePhysics(port)` or `localPhysics(engine)`. Default: a worker of its own. */
  host?: PhysicsHost<Where>;
  /** Default false. */
  paused?: boolean;
}

/** What a drawn world tells of. */
export interface PhysicsEvents {
  /** Between bodies of which one has `events`. */
  collision: Collision;
  /** `b` entered or left a sensor of `a`. */
  trigger: Collision;
}

/** A body takes its place from its object, and by default its shape too. */
export interface AttachDescription extends Omit<BodyDescription, "shape" | "position" | "rotation"> {
  /** Default: `mesh` for a static body, else `hull`. */
  shape?: Shape | Fit;
}

/** Starts a physics world, and draws it. */
export function openPhysics<Where extends Place = "remote">(
  runtime: Runtime,
  options: PhysicsOptions<Where> = {},
): Promise<Physics<Where>> {
  return openFeed(
    runtime,
    () => new Physics<Where>(runtime),
    (physics) => physics.open(options),
  );
}

/** A world on screen. It takes the world's `received()` on every frame, and hands it out as events. */
export class Physics<Where extends Place = "remote"> extends BodyFeed<PhysicsEvents, object, never> {
  private source: (PhysicsWorld<Where> & PoseSource) | undefined;
  private leaders!: Leaders;

  get world(): PhysicsWorld<Where> {
    return this.source!;
  }

  /** Adds a body where `object` is, and binds the two. */
  attach(object: Object3D, description: AttachDescription = {}): Body {
    checkObject("attach", object);
    const { position, rotation } = new WorldFrame().readObject("attach", object);
    const { shape = description.type === "static" ? "mesh" : "hull" } = description;
    const body = this.world.add({
      ...description,
      shape: typeof shape === "string" ? shapeOf(object, shape) : shape,
      position: position.add(this.runtime.origin),
      rotation,
    });
    try {
      this.bind(body, object);
      return body;
    } catch (error) {
      this.world.remove(body);
      throw error;
    }
  }

  /**
   * A dynamic body or a character moves its object; any other body is moved by its object. It lasts until the
   * body is removed, or the function that this returns is called.
   */
  bind(body: Body, object: Object3D): () => void {
    const type = this.source!.typeOf(body);
    if (type === "dynamic" || type === "character")
      return this.followers.add(body, object, this.world.pose(body));
    return this.leaders.add(body, object, type === "static");
  }

  /** @internal */
  async open({ host, paused = false, build, worker, ...options }: PhysicsOptions<Where>): Promise<void> {
    const { runtime } = this;
    const chosen = host ?? (await startPool({ workers: 1, build, worker }, false));
    if (host === undefined) this.whenDisposed(() => (chosen as PhysicsPool).dispose());
    const world = chosen.createWorld(options) as PhysicsWorld<Where> & PoseSource;
    this.whenDisposed(() => world.dispose());
    const thread = chosen instanceof PhysicsPool ? chosen.threadOf(world) : undefined;
    if (thread !== undefined) this.whenDisposed(runtime.meter.watch(thread));

    world.watchChannel((buffer) => this.layer.attach(buffer), performance.timeOrigin);
    if (!paused) world.resume();
    await world.settled();
    this.leaders = new Leaders(world, runtime.origin, (error) => runtime.report(error));
    this.source = world;
  }

  /** @internal */
  protected setDebug(enabled: boolean): void {
    this.world.setDebug(enabled);
  }

  /** @internal */
  protected debugLines(): PhysicsLines | null {
    return this.world.debugLines();
  }

  /** @internal */
  protected override mayExist(body: number): boolean {
    return this.world.has(body as Body);
  }

  /** @internal */
  protected override onFrame(): void {
    if (this.source === undefined) return;
    this.dispatch();
    this.leaders.update();
    super.onFrame();
  }

  private dispatch(): void {
    const { world } = this;
    try {
      const { collisions, dropped } = world.received();
      for (let i = 0; i < collisions.length; i++) {
        const collision = collisions[i]!;
        // An earlier listener may just have removed one of them.
        collision.removed ||= !world.has(collision.a) || !world.has(collision.b);
        this.emit(collision.sensor ? "trigger" : "collision", collision);
      }
      if (dropped > 0) this.runtime.report(tooManyCollisions());
    } catch (error) {
      this.runtime.report(error as SkeinError);
    }
  }
}

function tooManyCollisions(): SkeinError {
  return new SkeinError(
    "queue-full",
    `Over ${MAX_WAITING_COLLISIONS} collisions came between two frames, and the rest were dropped.`,
    "Give `events` to fewer bodies, or pause the world while the page is hidden.",
  );
}
