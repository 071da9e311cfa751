import type { PackedChanges } from "../../../shared/net-contract.ts";

/**
 * Spawns and removals that the game has not taken yet. An entity that comes and goes in between is
 * left out, so the log is bounded by the entity limit however long the page is away.
 */
export class ChangeLog {
  private readonly classOfSpawned = new Map<number, number>();
  private removed: number[] = [];

  get isEmpty(): boolean {
    return this.classOfSpawned.size === 0 && this.removed.length === 0;
  }

  spawn(id: number, entityClass: number): void {
    this.classOfSpawned.set(id, entityClass);
  }

  remove(id: number): void {
    if (!this.classOfSpawned.delete(id)) this.removed.push(id);
  }

  take(): PackedChanges {
    const changes = {
      removed: Float64Array.from(this.removed),
      spawned: Float64Array.from(this.classOfSpawned.keys()),
      spawnedClasses: Uint8Array.from(this.classOfSpawned.values()),
    };
    this.classOfSpawned.clear();
    this.removed = [];
    return changes;
  }
}
