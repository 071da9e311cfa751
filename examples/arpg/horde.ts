// The nav worker moves the horde and the GPU animates it. The page touches a ghoul only when something happens to it.

import { Pose } from "skein3d";
import { type AnimatedAppearance, bakeAnimations } from "skein3d/animation";
import type { Crowd } from "skein3d/nav";
import { MathUtils, Vector3, type Vector3Like } from "three/webgpu";
import { CLAW_SECONDS, DEATH_SECONDS, ghoul, RISE_SECONDS } from "./art/ghoul.ts";
import { STRUCK } from "./art/materials.ts";
import type { Hero } from "./hero.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

/** By entity class. `pace` is the speed at which its feet keep up with the ground. */
const BREEDS = [
  { health: [1, 2], speed: [2.2, 3.8], pace: 2.8, damage: 3, weight: 1, blood: 0x3dffa0 },
  { health: [9, 9], speed: [2.6, 3], pace: 4.2, damage: 10, weight: 3, blood: 0xff7a1f },
] as const;
const TINTS = [0xf0f0f0, 0xd0e0f0, 0xe8dcc0, 0xb8c8b8, 0xd8c8e0];
const REACH = 1.9;
/** They rise in this ring round the hero. */
const GRAVES = { least: 5.5, most: 17 };
const SPAWN_SECONDS = 0.25;

interface Ghoul {
  breed: 0 | 1;
  health: number;
  speed: number;
  color: number;
  /** When it has finished rising or clawing. */
  readyAt: number;
  /** Until its blow lands, or a wound spoils it. */
  isWindingUp?: boolean;
}

export class Horde {
  /** The living, by agent. */
  readonly ghouls = new Map<number, Ghoul>();
  onSlain = (_at: Vector3) => {};
  private wave = { buried: 0, most: 0, bruteShare: 0 };
  /** The dead keep their agents until they have sunk. */
  private agents = 0;
  private readonly pose = new Pose();

  static async create(world: World, hero: Hero, size: number): Promise<Horde> {
    const crowd = await world.mesh.createCrowd({
      maxAgents: 2 * size,
      radius: 0.46,
      arriveWithin: 1.5,
      linkArc: 0.35,
    });
    const once = ["rise", "claw", "die"];
    const looks = await Promise.all(
      [false, true].map((isBrute) => bakeAnimations(ghoul(isBrute), { once, fadeSeconds: 0.12 })),
    );
    for (const [breed, look] of looks.entries()) crowd.draw(breed, look);
    return new Horde(world, hero, crowd, looks, size);
  }

  private constructor(
    private readonly world: World,
    private readonly hero: Hero,
    readonly crowd: Crowd,
    private readonly looks: AnimatedAppearance[],
    readonly size: number,
  ) {
    void world.clock.every(SPAWN_SECONDS, () => this.raiseSome());
    void world.clock.every(0.1, () => this.attack());
  }

  /** The living, and those of the wave that have yet to rise. */
  get remaining(): number {
    return this.ghouls.size + this.wave.buried;
  }

  /** `count` will rise, with no more than `most` on their feet at once. */
  summon(count: number, most: number, bruteShare: number): void {
    this.wave = { buried: count, most, bruteShare };
  }

  banish(): void {
    this.summon(0, 0, 0);
    for (const agent of this.ghouls.keys()) this.bury(agent);
  }

  /** The living within reach of a point, nearest first. */
  async near(centre: Vector3Like, radius: number): Promise<number[]> {
    return (await this.crowd.within(centre, radius)).filter((agent) => this.ghouls.has(agent));
  }

  /** Good until the next call. */
  placeOf(agent: number): Vector3 {
    this.crowd.pose(agent, this.pose);
    return this.pose.position;
  }

  /** Wounds it, and throws it back from the hero at `force` metres a second. */
  strike(agent: number, damage: number, force: number): void {
    const { crowd, world } = this;
    const struck = this.ghouls.get(agent);
    // Two blows may have found it at once.
    if (struck === undefined) return;
    const { weight, blood } = BREEDS[struck.breed];
    const place = this.placeOf(agent).clone();
    crowd.shove(
      agent,
      place
        .clone()
        .sub(this.hero.actor.position)
        .setY(0)
        .setLength(force / weight),
    );
    if (damage === 0) return;

    world.sparks.burst({ ...place, y: 1.1 }, blood);
    crowd.set(agent, { color: STRUCK });
    world.clock.after(0.09, () => crowd.set(agent, { color: struck.color }));
    struck.health -= damage;
    if (struck.breed === 0) struck.isWindingUp = false;
    if (struck.health > 0) return;
    this.bury(agent);
    this.onSlain(place);
  }

  private bury(agent: number): void {
    this.animate(agent, "die");
    this.ghouls.delete(agent);
    this.crowd.stop(agent);
    this.world.clock.after(DEATH_SECONDS, () => {
      this.crowd.remove(agent);
      this.agents--;
    });
  }

  private async raiseSome(): Promise<void> {
    const { wave, world, hero, size } = this;
    const room = Math.min(wave.most - this.ghouls.size, 2 * size - this.agents);
    let wanted = Math.min(wave.buried, room, Math.ceil(wave.most / 16));
    if (wanted <= 0) return;
    const points = await world.mesh.randomPoints(3 * wanted, {
      near: hero.actor.position,
      radius: GRAVES.most,
    });
    for (let at = 0; at < points.length && wanted > 0 && wave === this.wave; at += 3) {
      const grave = new Vector3().fromArray(points, at);
      // NaN, while the hero is off the mesh, fails this too.
      if (!(grave.distanceTo(hero.actor.position) > GRAVES.least)) continue;
      this.raise(grave, Math.random() < wave.bruteShare ? 1 : 0);
      wave.buried--;
      wanted--;
    }
  }

  private raise(grave: Vector3, breed: 0 | 1): void {
    const { crowd, world } = this;
    const { health, speed: speeds } = BREEDS[breed];
    const speed = MathUtils.randFloat(speeds[0], speeds[1]);
    const color = TINTS[MathUtils.randInt(0, TINTS.length - 1)]!;
    const agent = crowd.add(grave, { class: breed, speed, color, data: this.looks[breed]!.play("rise") });
    const readyAt = world.clock.now + RISE_SECONDS;
    this.ghouls.set(agent, { breed, health: MathUtils.randInt(health[0], health[1]), speed, color, readyAt });
    this.agents++;
    this.whileAlive(agent, RISE_SECONDS, () => {
      crowd.chase(agent, this.hero.actor.agent);
      this.animate(agent, "run");
    });
  }

  /** Those in reach wind up, and their blow lands if the hero is still there. */
  private async attack(): Promise<void> {
    const { hero, world } = this;
    if (this.ghouls.size === 0 || !hero.isAlive) return;
    for (const agent of await this.near(hero.actor.position, REACH)) {
      const attacker = this.ghouls.get(agent);
      if (attacker === undefined || attacker.readyAt > world.clock.now) continue;
      attacker.readyAt = world.clock.now + 1.2 * CLAW_SECONDS;
      attacker.isWindingUp = true;
      this.animate(agent, "claw");
      this.whileAlive(agent, 0.55 * CLAW_SECONDS, () => {
        if (attacker.isWindingUp && this.placeOf(agent).distanceTo(hero.actor.position) < 1.1 * REACH)
          hero.hurt(BREEDS[attacker.breed].damage);
      });
      this.whileAlive(agent, CLAW_SECONDS, () => this.animate(agent, "run"));
      play("growl");
    }
  }

  private whileAlive(agent: number, seconds: number, act: () => void): void {
    this.world.clock.after(seconds, () => this.ghouls.has(agent) && act());
  }

  private animate(agent: number, clip: string): void {
    const { breed, speed } = this.ghouls.get(agent)!;
    const from = this.crowd.pose(agent, this.pose)?.data;
    const start =
      clip === "run" ? { from, speed: speed / BREEDS[breed].pace, phase: Math.random() } : { from };
    this.crowd.set(agent, { data: this.looks[breed]!.play(clip, start) });
  }
}
