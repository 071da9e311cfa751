import { PointLight, type Vector3Like } from "three/webgpu";
import { Actor } from "./actor.ts";
import { knight } from "./art/knight.ts";
import { sword } from "./art/props.ts";
import type { Camera } from "./camera.ts";
import * as hud from "./hud.ts";
import { at, entrance } from "./layout.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

export const RUN_SPEED = 5.6;
const JUMP_SPEED = 7;
const FULL_HEALTH = 100;
/** After a blow, no lighter or equal one counts for this long, however many ghouls strike. */
const GRACE_SECONDS = 0.4;

export class Hero {
  health = FULL_HEALTH;
  private lastBlow = { at: 0, damage: 0 };

  static async create(world: World, camera: Camera): Promise<Hero> {
    const options = { speed: RUN_SPEED, jumpSpeed: JUMP_SPEED };
    return new Hero(
      world,
      camera,
      await Actor.create(world, knight(0xc4222c, 0xaab6c8), at(entrance), options),
    );
  }

  private constructor(
    private readonly world: World,
    private readonly camera: Camera,
    readonly actor: Actor,
  ) {
    actor.animator.socket("handRight").add(sword());
    const lantern = new PointLight(0xffd9a8, 22, 12, 1.7);
    lantern.position.set(0.6, 3.9, 0.9);
    lantern.userData.priority = 1;
    actor.object.add(lantern);
    actor.agent.on("link", () => play("jump"));
  }

  get isAlive(): boolean {
    return this.health > 0;
  }

  walkTo(goal: Vector3Like): void {
    if (this.isAlive) this.actor.agent.moveTo(goal);
  }

  /** By hand, with no path: walls stop it, and chasms do not. */
  run(velocity: Vector3Like): void {
    if (!this.isAlive) return;
    this.actor.agent.stop();
    this.world.physics.world.move(this.actor.body, velocity);
  }

  jump(): void {
    const { world } = this.world.physics;
    if (!this.isAlive || !world.isGrounded(this.actor.body)) return;
    world.jump(this.actor.body, JUMP_SPEED);
    play("jump");
  }

  hurt(damage: number): void {
    const { now } = this.world.clock;
    if (!this.isAlive || (now < this.lastBlow.at + GRACE_SECONDS && damage <= this.lastBlow.damage)) return;
    this.lastBlow = { at: now, damage };
    const { x, z } = this.actor.position;
    if (damage >= this.health) {
      this.run({ x: 0, y: 0, z: 0 });
      this.actor.perform("die", Infinity);
    }
    this.heal(-damage);
    this.world.sparks.burst({ x, y: 1.4, z }, 0xff1a1a, 4);
    this.camera.shake(0.05 + damage / 60);
    hud.flashHurt();
    play("hurt");
  }

  heal(amount: number): void {
    this.health = Math.max(0, Math.min(FULL_HEALTH, this.health + amount));
    hud.showHealth(this.health / FULL_HEALTH);
  }

  revive(place: Vector3Like): void {
    this.heal(FULL_HEALTH);
    this.actor.place(place);
    this.camera.follow(this.actor.position);
  }
}
