import type { Actor } from "./actor.ts";
import { key } from "./art/props.ts";
import { gate, pedestal } from "./layout.ts";
import type { Passage } from "./mechanisms.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

/** The gate's key, which hovers over its pedestal or whoever has it. The hero may take it, and use it. */
export class Key {
  holder: Actor | undefined;

  constructor(
    { runtime, clock }: World,
    hero: Actor,
    private readonly lock: Passage,
  ) {
    const object = key();
    runtime.scene.add(object);
    runtime.on("frame", () => {
      object.visible = !lock.isOpening;
      if (lock.isOpening) return;
      if (this.holder === undefined && hero.isNear(pedestal, 1.5)) this.giveTo(hero);
      if (this.holder === hero && hero.isNear(gate, 1.6)) this.turn();
      const { x, z } = this.holder?.position ?? pedestal;
      object.position.set(x, (this.holder ? 3 : 1.7) + 0.08 * Math.sin(3 * clock.now), z);
      object.rotation.y = 2 * clock.now;
    });
  }

  giveTo(holder: Actor): void {
    this.holder = holder;
    play("chime");
  }

  turn(): void {
    this.lock.setOpen(true);
  }
}
