import type { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { type Ray, Vector3 } from "three/webgpu";
import type { Point } from "./rules/moves.ts";
import { Layer } from "./rules/table.ts";
import type { Table } from "./table.ts";

const REACH_EVERY_MS = 50;
const HOVER_HEIGHT = 1.2;
const LIFT = 0.6;

const rounded = (value: number) => Math.round(1000 * value) / 1000;
const toPoint = (vector: Vector3) => vector.toArray().map(rounded) as Point;

/** Turns what this player does with a pointer or keys into the moves of a hand. */
export class Grip {
  readonly goal = new Vector3(0, HOVER_HEIGHT, 3);
  /** It carries a thing higher than it found it. */
  height = HOVER_HEIGHT;
  private isGoalSent = true;

  constructor(
    private readonly table: Table,
    private readonly orbit: OrbitControls,
  ) {
    setInterval(() => this.sendGoal(), REACH_EVERY_MS);
  }

  get canPlay(): boolean {
    return this.table.visible && this.table.status.player !== null;
  }

  reach(place: Vector3): void {
    this.goal.copy(place).setY(this.height);
    this.isGoalSent = false;
  }

  /** Takes the first thing within `radius` of the ray, and says whether there was one. */
  async grab({ origin, direction }: Ray, radius: number): Promise<boolean> {
    const shape = { type: "sphere", radius } as const;
    const { hit } = await this.table.cast({ shape, origin, direction, layers: 1 << Layer.things });
    if (hit === null) return false;
    this.height = Math.max(HOVER_HEIGHT, hit.point.y + LIFT);
    this.reach(origin.clone().addScaledVector(direction, (this.height - origin.y) / direction.y));
    this.sendGoal();
    return this.table.send({ type: "grab", body: hit.body });
  }

  throw(velocity: Vector3): void {
    this.sendGoal();
    this.table.send({ type: "throw", velocity: toPoint(velocity) });
    this.height = HOVER_HEIGHT;
  }

  private sendGoal(): void {
    if (this.isGoalSent || !this.table.visible) return;
    const bearing = rounded(this.orbit.getAzimuthalAngle());
    this.isGoalSent = this.table.send({ type: "reach", to: toPoint(this.goal), bearing });
  }
}
