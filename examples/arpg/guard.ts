import { Vector3 } from "three/webgpu";
import { Actor } from "./actor.ts";
import { knight } from "./art/knight.ts";
import { halberd, key } from "./art/props.ts";
import type { Hero } from "./hero.ts";
import { at, gate, guardPost, pedestal } from "./layout.ts";
import type { Passage } from "./mechanisms.ts";
import type { World } from "./world.ts";

export class Guard {
  hint = "Take the key to the gate";
  readonly goal = new Vector3().copy(at(pedestal));
  private readonly key = key();

  static async create(world: World, hero: Hero, door: Passage): Promise<Guard> {
    const actor = await Actor.create(world, knight(0x2f5fc4, 0x8d94a3), at(guardPost), { speed: 2.8 });
    return new Guard(world, hero, door, actor);
  }

  private constructor(
    world: World,
    hero: Hero,
    door: Passage,
    readonly actor: Actor,
  ) {
    actor.animator.socket("handRight").add(halberd());
    actor.heading = 2.6;
    world.runtime.scene.add(this.key);
    this.key.position.set(pedestal.x, 1.7, pedestal.z);
    world.runtime.on("frame", () => {
      if (hero.actor.isNear(pedestal, 1.6)) this.key.visible = false;
      if (!this.key.visible && hero.actor.isNear(gate, 2)) door.setOpen(true);
    });
  }

  reset(): void {
    this.key.visible = true;
  }
}
