import { type AnimatedModel, type Animator, createAnimator } from "skein3d/animation";
import type { CharacterAgent, CharacterAgentOptions } from "skein3d/nav";
import type { Body } from "skein3d/physics";
import { Group, MathUtils, type Object3D, Vector3, type Vector3Like } from "three/webgpu";
import type { World } from "./world.ts";

const TURN_RATE = 16;
const SCALE = 1.15;

/** Someone whose agent, in the nav worker, steers a character in the physics worker. The page only animates it. */
export class Actor {
  /** It follows the character's feet, and never turns. */
  readonly object = new Group();
  readonly animator: Animator;
  /** Over the ground, as drawn, in metres a second. */
  speed = 0;
  /** The way that it is turning to face, about Y. */
  heading = 0;
  /** Until then, on the game's clock, it keeps its heading and its clip. */
  private busyUntil = 0;
  private readonly figure: Object3D;
  private readonly last = new Vector3();

  static async create(world: World, model: AnimatedModel, at: Vector3Like, options: CharacterAgentOptions) {
    const bodies = world.physics.world;
    const body = bodies.addCharacter({ position: at, turnRate: 0, pushStrength: 600 });
    return new Actor(
      world,
      model,
      body,
      await world.mesh.createCharacterAgent(bodies.steering(body), options),
    );
  }

  private constructor(
    private readonly world: World,
    model: AnimatedModel,
    readonly body: Body,
    readonly agent: CharacterAgent,
  ) {
    const { runtime, physics } = world;
    this.animator = createAnimator(runtime, model);
    this.figure = model.scene;
    runtime.scene.add(this.object.add(this.figure));
    this.object.scale.setScalar(SCALE);
    physics.bind(body, this.object);
    runtime.on("frame", ({ delta }) => delta > 0 && this.animate(delta));
  }

  get position(): Vector3 {
    return this.object.position;
  }

  get isBusy(): boolean {
    return this.world.clock.now < this.busyUntil;
  }

  isNear({ x, z }: { x: number; z: number }, metres: number): boolean {
    return Math.hypot(x - this.position.x, z - this.position.z) < metres;
  }

  face({ x, z }: { x: number; z: number }): void {
    this.heading = Math.atan2(this.position.x - x, this.position.z - z);
  }

  /** Plays a clip instead of standing or running, for that long. */
  perform(clip: string, seconds: number, loop = false): void {
    this.animator.play(clip, { loop, fadeSeconds: 0.08 });
    this.busyUntil = this.world.clock.now + seconds;
  }

  place(at: Vector3Like): void {
    this.agent.stop();
    this.world.physics.world.teleport(this.body, at);
    this.last.copy(this.position.copy(at));
    this.busyUntil = 0;
  }

  private animate(delta: number): void {
    const { position, last, figure } = this;
    const pace = Math.min(10, Math.hypot(position.x - last.x, position.z - last.z) / delta);
    this.speed = MathUtils.damp(this.speed, pace, 14, delta);
    if (!this.isBusy) {
      if (pace > 0.5) this.heading = Math.atan2(last.x - position.x, last.z - position.z);
      this.animator.play(this.gait());
    }
    const turn = MathUtils.euclideanModulo(this.heading - figure.rotation.y + Math.PI, 2 * Math.PI) - Math.PI;
    figure.rotation.y += turn * Math.min(1, TURN_RATE * delta);
    last.copy(position);
  }

  private gait(): string {
    if (Math.abs(this.position.y) > 0.25) return "leap";
    return this.speed > 3.6 ? "run" : this.speed > 0.4 ? "walk" : "idle";
  }
}
