import type { Rapier, World } from "./api.ts";

/** Beyond any query's reach. */
const NOWHERE = -1e9;

/**
 * Where a collider's slot is reused before the next step, Rapier's broad phase keeps the old one's pairs for ever, in
 * memory and in every snapshot. So a disabled collider holds each freed slot until that step.
 */
export class Vacancies {
  private holders: ReturnType<World["createCollider"]>[];

  constructor(
    private readonly R: Rapier,
    private readonly world: World,
  ) {
    // Every other collider has a body. So a snapshot holds all that is needed, and a restored world steps alike.
    this.holders = world.colliders.getAll().filter((collider) => collider.parent() === null);
  }

  /** Call just after removing `count` colliders: Rapier hands out the slot that it freed last. */
  hold(count: number): void {
    const holder = this.R.ColliderDesc.ball(1).setTranslation(0, NOWHERE, 0).setEnabled(false);
    for (let held = 0; held < count; held++) this.holders.push(this.world.createCollider(holder));
  }

  beforeStep(): void {
    if (this.holders.length === 0) return;
    for (const holder of this.holders.sort((a, b) => a.handle - b.handle))
      this.world.removeCollider(holder, false);
    this.holders = [];
  }
}
