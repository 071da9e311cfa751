// The hero's sword, which swings by itself at whatever is in reach, and two skills.

import { PointLight } from "three/webgpu";
import { Ring } from "./art/glows.ts";
import { SLAM_SECONDS, STRIKE_SECONDS } from "./art/knight.ts";
import type { Camera } from "./camera.ts";
import type { Hero } from "./hero.ts";
import type { Horde } from "./horde.ts";
import * as hud from "./hud.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

const SWORD = { reach: 2.9, targets: 7, force: 7 };
const SUNBURST = { cooldown: 9, burns: 5, throws: 8, damage: 3, force: 16 };
const WHIRLWIND = { cooldown: 13, seconds: 2.9, reach: 2.9, force: 5, tick: 0.36 };
const BLAST_SECONDS = 0.5;

export type Skill = "sunburst" | "whirlwind";

export class Combat {
  private readonly readyAt = { sunburst: 0, whirlwind: 0 };
  private readonly trail = new Ring(0xffb45a, 4, true);
  private readonly blast = new Ring(0xff8a24, 4);
  private readonly flash = new PointLight(0xffc070, 0, 20, 1.6);
  /** The trail turns from `from` by `turn`, over that many seconds. */
  private swing = { at: -Infinity, seconds: 1, from: 0, turn: 1 };
  private blastAt = -Infinity;
  private way = 1;

  constructor(
    private readonly world: World,
    private readonly hero: Hero,
    private readonly horde: Horde,
    private readonly camera: Camera,
  ) {
    this.flash.userData.priority = 1;
    world.runtime.scene.add(this.trail, this.blast, this.flash);
    world.runtime.on("frame", () => this.animate());
    void world.clock.every(0.05, () => this.cut());
  }

  use(skill: Skill): void {
    const { now } = this.world.clock;
    if (now < this.readyAt[skill] || !this.hero.isAlive) return;
    const { cooldown } = skill === "sunburst" ? SUNBURST : WHIRLWIND;
    this.readyAt[skill] = now + cooldown;
    hud.showCooldown(skill, cooldown);
    void this[skill]();
  }

  private async cut(): Promise<void> {
    const { hero, horde, world } = this;
    const { actor } = hero;
    if (actor.isBusy || horde.ghouls.size === 0) return;
    const [nearest] = await horde.near(actor.position, SWORD.reach - 0.2);
    if (nearest === undefined || actor.isBusy) return;
    this.way *= -1;
    const { way } = this;
    actor.face(horde.placeOf(nearest));
    const clip = `${actor.speed > 1 ? "running cut" : "cut"} ${way}`;
    actor.perform(clip, STRIKE_SECONDS);
    const { heading } = actor;
    await world.clock.wait(0.25 * STRIKE_SECONDS);
    // A skill may have taken its place.
    if (actor.animator.clip !== clip) return;
    this.swing = { at: world.clock.now, seconds: 0.26, from: heading - 1.2 * way, turn: 3.4 * way };
    play("swing");

    const isAhead = (agent: number) => {
      const { x, z } = horde.placeOf(agent).sub(actor.position).normalize();
      return x * Math.sin(heading) + z * Math.cos(heading) < 0.3;
    };
    const reached = await horde.near(actor.position, SWORD.reach);
    this.strike(reached.filter(isAhead).slice(0, SWORD.targets), 1, SWORD.force);
  }

  private async sunburst(): Promise<void> {
    const { horde, world } = this;
    const { actor } = this.hero;
    actor.perform("slam", SLAM_SECONDS);
    await world.clock.wait(SLAM_SECONDS / 2);
    this.blastAt = world.clock.now;
    this.blast.position.copy(actor.position).setY(0.4);
    this.flash.position.copy(actor.position).setY(3);
    this.camera.shake(0.45);
    play("blast");
    for (const agent of await horde.near(actor.position, SUNBURST.throws)) {
      const isBurnt = horde.placeOf(agent).distanceTo(actor.position) < SUNBURST.burns;
      horde.strike(agent, isBurnt ? SUNBURST.damage : 0, SUNBURST.force);
    }
  }

  private async whirlwind(): Promise<void> {
    const { hero, horde, world } = this;
    const { seconds, tick, reach, force } = WHIRLWIND;
    const start = world.clock.now;
    this.swing = { at: start, seconds, from: hero.actor.heading, turn: (2 * Math.PI * seconds) / tick };
    while (world.clock.now < start + seconds && hero.isAlive) {
      hero.actor.perform("whirl", tick + 0.1, true);
      play("swing");
      this.strike(await horde.near(hero.actor.position, reach), 1, force);
      await world.clock.wait(tick);
    }
  }

  private strike(agents: number[], damage: number, force: number): void {
    if (agents.length === 0 || !this.hero.isAlive) return;
    for (const agent of agents) this.horde.strike(agent, damage, force);
    this.camera.shake(0.06);
    play("hit");
  }

  private animate(): void {
    const { trail, swing } = this;
    const { now } = this.world.clock;
    const swung = Math.min(1, (now - swing.at) / swing.seconds);
    trail.show(SWORD.reach, Math.min(1, ((1 - swung) * swing.seconds) / 0.15));
    trail.position.copy(this.hero.actor.position).y += 1.2;
    trail.rotation.set(0, swing.from + swing.turn * swung, swing.turn < 0 ? Math.PI : 0);

    const left = Math.max(0, 1 - (now - this.blastAt) / BLAST_SECONDS);
    this.blast.show(0.5 + SUNBURST.throws * (1 - left ** 2), left);
    this.flash.intensity = 110 * left ** 2;
  }
}
