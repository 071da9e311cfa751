// Agents that the nav worker moves, with local avoidance, and publishes through a pose channel.

import type { PoseWriter } from "../../../shared/channel/writer.ts";
import type { CrowdSettings } from "../../../shared/nav/nav-contract.ts";
import type { RequestOf } from "../../../shared/nav/nav-records.ts";
import { DEFAULT_REACH } from "../../../shared/nav/nav-terms.ts";
import { randomAt } from "../../../shared/random.ts";
import { Avoidance, type Body, type Manner } from "./avoidance.ts";
import type { Order } from "./errand.ts";
import { copyPoint, distance, flatDistance, newPoint, pointFrom } from "./points.ts";
import type { Saved } from "./saved.ts";
import { Team, type TeamContext } from "./team.ts";
import { Walker } from "./walker.ts";

/** One that has been stalled this long squeezes through, for a while, so that no jam lasts. */
const SQUEEZE_AFTER = 2;
const SQUEEZE_SECONDS = 1;
/** In radii. */
const WIDEST_BERTH = 5;
const LINK_REACH = 2.5;
const TOUCHING = 3;
/** How far a gathering reaches, for each square root of its number. Half a ring, against a wall, needs 1.5. */
const PACKING = 1.6;

const point = newPoint();

export class Crowd extends Team<CrowdSettings> {
  declare readonly agents: Map<number, Walker>;
  readonly patienceSeconds = 20;
  private readonly writer: PoseWriter;
  private readonly avoidance: Avoidance;
  /** By the index of its body. */
  private readonly owners: Walker[] = [];
  /** How many have stopped at the end of a corridor, by the polygon in which that ends. */
  private readonly settled = new Map<number, number>();
  private revision = 0;
  /** When the last step ended. */
  private time = 0;

  constructor(context: TeamContext, settings: CrowdSettings) {
    super(context, settings);
    this.writer = this.host.openChannel(settings.team, settings.maxAgents);
    this.avoidance = new Avoidance(this.arena, this.level, this.filter, settings.maxAgents, settings.radius);
  }

  linkReach(): number {
    return LINK_REACH * this.settings.radius;
  }

  add(request: RequestOf<"add">): void {
    const { slot, id } = request;
    const { seed, radius } = this.settings;
    // The slots of those who have left are not free until a commit.
    if (!this.writer.hasRoomFor(request.class)) this.writer.commit();
    const walker = new Walker(this, slot);
    walker.id = id;
    walker.entity = this.writer.spawn(id, request.class);
    walker.berth = WIDEST_BERTH * radius * randomAt(seed, id, -1);
    this.agents.set(slot, walker);
    this.teleport(request);
    this.change(request);
  }

  teleport({ slot, order, position }: RequestOf<"add" | "teleport">): void {
    const walker = this.agents.get(slot)!;
    const { pathfinder, anywhere } = this.level;
    walker.order = order;
    walker.land();
    walker.forgetEscape();
    walker.shoved.x = walker.shoved.z = 0;
    walker.begin(undefined);
    walker.body?.remove();
    walker.body = undefined;
    if (pathfinder.locate(pointFrom(position, 0, walker.position), anywhere, DEFAULT_REACH, walker.place)) {
      copyPoint(walker.place, walker.position);
      this.embody(walker);
    } else walker.fail("off-mesh");
    walker.appear(this.writer);
  }

  override order(request: Order): void {
    super.order(request);
    const walker = this.agents.get(request.slot)!;
    if (!walker.body && walker.isTravelling) walker.fail("off-mesh");
  }

  override change(request: RequestOf<"add" | "change">): void {
    super.change(request);
    const row = this.writer.edit(this.agents.get(request.slot)!.entity);
    if (!Number.isNaN(request.color)) row.setColor(request.color);
    if (request.data.length > 0) row.setData(pointFrom(request.data, 0, point));
  }

  /** One that is on a link stays on it. */
  shove({ slot, velocity }: RequestOf<"shove">): void {
    const walker = this.agents.get(slot)!;
    if (!walker.isCrossing) pointFrom(velocity, 0, walker.shoved);
  }

  remove({ slot }: RequestOf<"remove">): void {
    const walker = this.agents.get(slot)!;
    walker.body?.remove();
    this.writer.remove(walker.entity);
    this.planner.remove(walker);
    this.agents.delete(slot);
  }

  override save() {
    const { writer, settled, revision, time } = this;
    // A new writer could not repeat the removals of an open batch.
    writer.commit();
    const walkers = Array.from(this.agents.values(), (walker) => ({
      slot: walker.slot,
      agent: walker.save(),
      look: walker.saveLook(writer),
      body: walker.body?.save(),
    }));
    return { ...super.save(), walkers, crowd: { settled, revision, time } };
  }

  override restore(saved: Saved<Crowd>): void {
    super.restore(saved);
    Object.assign(this, saved.crowd);
    this.writer.setTime(this.time);
    for (const { slot, agent, look, body } of saved.walkers) {
      const walker = new Walker(this, slot);
      this.agents.set(slot, walker);
      walker.restore(agent);
      walker.restoreLook(this.writer, look);
      if (body) this.embody(walker).restore(body);
    }
  }

  protected move(time: number): void {
    const { agents, writer, settled, stepSeconds } = this;
    const haveRoutesChanged = this.revision !== this.level.routes.revision;
    this.revision = this.level.routes.revision;
    for (const walker of agents.values()) {
      if (haveRoutesChanged) walker.body?.forgetWalls();
      if (!walker.body) continue;
      if (walker.isReeling) walker.reel(stepSeconds);
      else this.steer(walker);
    }
    this.avoidance.step(stepSeconds);

    this.time = time;
    writer.setTime(time);
    settled.clear();
    for (const walker of agents.values()) {
      if (!walker.body) continue;
      walker.body.read(walker.place);
      copyPoint(walker.place, walker.position);
      walker.publish(writer, stepSeconds);
      const { lastPolygon } = walker.corridor;
      if (walker.isSettled) settled.set(lastPolygon, (settled.get(lastPolygon) ?? 0) + 1);
    }
    writer.commit();
  }

  private embody(walker: Walker): Body {
    walker.body = this.avoidance.add(walker.place, walker.isCrossing);
    this.owners[walker.body.index] = walker;
    return walker.body;
  }

  private steer(walker: Walker): void {
    const { stepSeconds } = this;
    if (walker.isCrossing) walker.checkRoutes();
    else walker.think(stepSeconds);
    if (walker.isCrossing) walker.cross(stepSeconds, this.settings.linkArc);
    else if (walker.stalledSeconds > 0 && walker.state === "walking" && this.isAmongArrivals(walker))
      walker.finish();

    walker.squeezeSeconds =
      walker.stalledSeconds > SQUEEZE_AFTER ? SQUEEZE_SECONDS : walker.squeezeSeconds - stepSeconds;
    const { desiredVelocity: wanted, place, speed } = walker;
    const isStill = wanted.x === 0 && wanted.z === 0;
    const manner: Manner = isStill ? "passive" : walker.squeezeSeconds > 0 ? "squeezing" : "careful";
    const isOnOpenGround = this.filter.passes(place.polygon);
    // A chaser that gave ground with care would be pressed into its quarry by those behind.
    if (!isStill && isOnOpenGround && walker.isSettled) walker.body!.slide(wanted, true);
    else walker.body!.steer(wanted, speed, manner, isOnOpenGround);
  }

  /**
   * Not all can stand on one point. Whoever is held up by one who has arrived there has arrived too, but only
   * within the ring that so many need, or a queue would stop where it stands.
   */
  private isAmongArrivals({ body, position, corridor, stalledSeconds }: Walker): boolean {
    const { radius, arriveWithin } = this.settings;
    const ring = PACKING * radius * Math.sqrt(this.settled.get(corridor.lastPolygon) ?? 0);
    if (ring === 0 || distance(position, corridor.end) > arriveWithin + ring + radius * stalledSeconds)
      return false;
    const touching = TOUCHING * radius;
    return body!.neighbours.some((index) => {
      const other = this.owners[index]!;
      return (
        other.isSettled &&
        flatDistance(other.position, position) < touching &&
        distance(other.corridor.end, corridor.end) < touching
      );
    });
  }
}
