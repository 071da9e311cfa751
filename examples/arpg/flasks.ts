import type { Vector3 } from "three/webgpu";
import { flask } from "./art/props.ts";
import type { Hero } from "./hero.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

const MOST = 5;
const HEALING = 25;
/** The least time between two. */
const DROP_SECONDS = 7;

/** What the slain leave now and then. They are separate objects of one model, which Skein draws together. */
export class Flasks {
  private readonly flasks = Array<ReturnType<typeof flask>>(MOST)
    .fill(flask())
    .map((model) => model.clone());
  private dropped = 0;
  private nextDropAt = 0;

  constructor(
    private readonly world: World,
    hero: Hero,
  ) {
    const { runtime, clock, sparks } = world;
    runtime.scene.add(...this.flasks);
    this.clear();
    runtime.on("frame", () => {
      for (const each of this.flasks) {
        each.position.y = 0.7 + 0.15 * Math.sin(4 * clock.now);
        if (!each.visible || !hero.isAlive || !hero.actor.isNear(each.position, 1.8)) continue;
        each.visible = false;
        hero.heal(HEALING);
        sparks.burst(each.position, 0xff6a8a);
        play("chime");
      }
    });
  }

  mayDrop(at: Vector3): void {
    const { now } = this.world.clock;
    if (now < this.nextDropAt || at.y > 0.5 || Math.random() > 0.1) return;
    this.nextDropAt = now + DROP_SECONDS;
    const next = this.flasks[this.dropped++ % MOST]!;
    next.position.copy(at);
    next.visible = true;
  }

  clear(): void {
    for (const each of this.flasks) each.visible = false;
  }
}
