import type { Agent } from "./agent.ts";
import type { WorkMeter } from "./work-meter.ts";

/** The agents that wait for a path. Those that stand still go before those that only want a better one. */
export class Planner {
  private readonly standing = new Set<Agent>();
  private readonly walking = new Set<Agent>();

  constructor(private readonly meter: WorkMeter) {}

  get isEmpty(): boolean {
    return this.standing.size + this.walking.size === 0;
  }

  has(agent: Agent): boolean {
    return this.standing.has(agent) || this.walking.has(agent);
  }

  add(agent: Agent, isStanding: boolean): void {
    if (isStanding) this.walking.delete(agent);
    (isStanding ? this.standing : this.walking).add(agent);
  }

  remove(agent: Agent): void {
    this.standing.delete(agent);
    this.walking.delete(agent);
  }

  /** Plans until the meter reaches `limit`. */
  run(limit: number): void {
    for (const queue of [this.standing, this.walking]) {
      for (const agent of queue) {
        if (this.meter.work >= limit) return;
        queue.delete(agent);
        this.meter.work++;
        agent.plan();
      }
    }
  }
}
