// One agent's mind: it plans, follows its corridor and says how it wants to move. Something else moves it.

import { type AgentFailure, type AgentState, FAILURES } from "../../../shared/nav/nav-terms.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import { Corridor } from "./corridor.ts";
import { Errand } from "./errand.ts";
import { Escape } from "./escape.ts";
import { newPlace, type Place, type SearchOutcome } from "./pathfinder.ts";
import { copyPoint, distance, flatDistance, newPoint } from "./points.ts";
import type { Saved } from "./saved.ts";
import { NOWHERE } from "./surface.ts";
import type { Team } from "./team.ts";

/** Near its end, an agent goes no faster than would take it there in this time. */
const BRAKING_SECONDS = 0.3;
/** An agent is stalled while it makes less than this share of the way that it means to. */
const STALLED_PACE = 0.3;
const PACE_SECONDS = 0.4;
const REST_AFTER_FAILURE = 1;
/** A chaser that has arrived stays between these shares of `arriveWithin` from its quarry. */
const STAND_OFF = { least: 0.7, most: 1.2 };

const aim = newPoint();
const end = newPlace();

export class Agent {
  order = 0;
  /** Where it is, which may be a little off the mesh, and the nearest place on it. Its team sets both. */
  readonly position = newPoint();
  readonly place = newPlace();
  readonly desiredVelocity = newPoint();
  readonly corridor: Corridor;
  speed: number;
  /** How wide it likes to take a corner. */
  berth = 0;
  stalledSeconds = 0;
  /** While it is on a link, the place where that ends. Its team ends the crossing with `land`. */
  isCrossing = false;
  readonly landing = newPlace();

  private phase: Exclude<AgentState, "crossing"> = "idle";
  private errand: Errand | undefined;
  private readonly goal = newPlace();
  private outcome: SearchOutcome = "complete";
  /** How far from the goal its last corridor ended, if the search was cut short. */
  private shortfall = Number.POSITIVE_INFINITY;
  private failure: AgentFailure | undefined;
  /** The revision that its corridor has been checked against. */
  private revision = 0;
  private restSeconds = 0;
  private pace = 1;
  private readonly lastPosition = newPoint();
  /** While it stands on closed ground. */
  private escape: Escape | undefined;

  constructor(
    protected readonly team: Team,
    readonly slot: number,
  ) {
    this.corridor = new Corridor(team.level.surface);
    this.speed = team.settings.speed;
  }

  get state(): AgentState {
    return this.isCrossing ? "crossing" : this.phase;
  }

  get isTravelling(): boolean {
    return this.phase === "planning" || this.phase === "walking";
  }

  /** Whether it has yet to plan, or to hear of the last change of routes. */
  get isStale(): boolean {
    const { planner, level } = this.team;
    const isBehind = planner.has(this) || this.revision !== level.routes.revision;
    return this.phase === "planning" || (this.phase === "walking" && isBehind);
  }

  get hasCompletePath(): boolean {
    return this.phase === "walking" && this.outcome === "complete" && !this.isStale;
  }

  /** Whether it has stopped at the end of its corridor. */
  get isSettled(): boolean {
    return this.phase === "arrived" || (this.phase === "failed" && this.failure === "unreachable");
  }

  /** Where the character that it chases is. */
  get quarry(): Vec3 | undefined {
    return this.errand?.quarryIn(this.team.teams);
  }

  /** Without an errand, it stops. */
  begin(errand: Errand | undefined): void {
    this.errand = errand;
    this.goal.polygon = NOWHERE;
    this.shortfall = Number.POSITIVE_INFINITY;
    if (errand) this.replan();
    else this.rest("idle");
  }

  /** Its corridor is no use: it waits for another. */
  replan(): void {
    this.phase = "planning";
    this.team.planner.add(this, true);
  }

  /** The planner calls this when the agent's turn comes. */
  plan(): void {
    const { level, filter, settings } = this.team;
    const { pathfinder } = level;
    const { goal, corridor, quarry } = this;
    const start =
      this.isCrossing && filter.passes(this.landing.polygon) ? this.landing : this.findOpenGround();
    if (start === undefined) {
      // It asks again at its next step on the mesh.
      this.phase = "planning";
      return;
    }
    this.team.plans++;
    if (quarry) this.errand!.sight(level, quarry, goal);
    if (goal.polygon === NOWHERE && !this.errand!.takeGoal(level, filter, start, goal)) {
      goal.polygon = NOWHERE;
      this.fail("goal-off-mesh");
      return;
    }
    copyPoint(goal, end);
    end.polygon = goal.polygon;
    this.outcome = pathfinder.search(start, end, filter, settings.maxNodes);
    corridor.set(pathfinder.corridorLength, (index) => pathfinder.corridorAt(index), end);
    this.revision = level.routes.revision;
    this.phase = "walking";
  }

  /** Sets the desired velocity. Call it after each move on the mesh. */
  think(seconds: number): void {
    this.measurePace(seconds);
    this.desiredVelocity.x = this.desiredVelocity.z = 0;
    this.checkRoutes();
    if (this.errand?.kind === "chase") this.keepUp(this.errand, seconds);
    if (this.phase === "planning") this.replan();
    if (this.findOpenGround() === undefined) {
      if (this.isTravelling) this.fail("unreachable");
    } else if (this.escape) this.steerTo(this.escape.lookAhead(this.place, aim));
    else if (this.phase === "walking") this.walk();
    else if (!this.isTravelling && this.errand?.isEndless) this.waitForNextGoal(seconds);
  }

  /** After a teleport, which may lead from one closed place to another. */
  forgetEscape(): void {
    this.escape = undefined;
  }

  land(): void {
    this.isCrossing = false;
    this.stalledSeconds = 0;
    this.pace = 1;
  }

  /** It is at the end of its corridor, or as near as others let it be. */
  finish(): void {
    if (this.outcome === "complete") {
      this.rest("arrived");
      this.restSeconds = this.errand!.pauseSeconds;
      this.team.report(this, "arrive", 0);
      return;
    }
    if (this.outcome === "cut-short") {
      // A search from here sees further. It has failed only if that gains nothing.
      const shortfall = distance(this.corridor.end, this.goal);
      if (shortfall < this.shortfall - this.team.settings.arriveWithin) {
        this.shortfall = shortfall;
        this.replan();
        return;
      }
    }
    this.fail("unreachable");
  }

  fail(failure: AgentFailure): void {
    this.rest("failed");
    this.failure = failure;
    this.restSeconds = Math.max(REST_AFTER_FAILURE, this.errand?.pauseSeconds ?? 0);
    this.team.report(this, "fail", FAILURES.indexOf(failure));
  }

  /** Heads straight for a point, at no more than `speed`. */
  steerTo(point: Vec3, speed = this.speed): void {
    const { position, desiredVelocity } = this;
    const scale = speed / (flatDistance(position, point) || 1);
    desiredVelocity.x = (point.x - position.x) * scale;
    desiredVelocity.z = (point.z - position.z) * scale;
  }

  /** An escape is left out, and found again at the next step. */
  save() {
    const { order, speed, berth, phase, goal, outcome, shortfall, failure, revision, restSeconds } = this;
    const { position, place, desiredVelocity, lastPosition, pace, stalledSeconds, isCrossing, landing } =
      this;
    return {
      mind: { order, speed, berth, phase, goal, outcome, shortfall, failure, revision, restSeconds },
      motion: { position, place, desiredVelocity, lastPosition, pace, stalledSeconds, isCrossing, landing },
      corridor: this.corridor.save(),
      errand: this.errand?.save(),
      awaitsPlan: this.team.planner.has(this),
    };
  }

  restore({ mind, motion, corridor, errand, awaitsPlan }: Saved<Agent>): void {
    Object.assign(this, mind, motion);
    this.corridor.restore(corridor);
    this.errand = errand && Errand.restore(errand);
    if (awaitsPlan) this.team.planner.add(this, this.phase === "planning");
  }

  private rest(phase: "idle" | "arrived" | "failed"): void {
    this.phase = phase;
    this.desiredVelocity.x = this.desiredVelocity.z = 0;
    this.team.planner.remove(this);
  }

  private waitForNextGoal(seconds: number): void {
    this.restSeconds -= seconds;
    if (this.restSeconds <= 0) this.begin(this.errand);
  }

  /** It walks on while it waits for a newer path. At rest, it closes any gap that opens, and gives ground. */
  private keepUp(chase: Errand, seconds: number): void {
    const { position, quarry } = this;
    const { planner, settings } = this.team;
    if (quarry === undefined) this.begin(undefined);
    else if (chase.hasLostSight(position, quarry)) {
      this.shortfall = Number.POSITIVE_INFINITY;
      if (this.phase === "walking") planner.add(this, false);
      else this.replan();
    } else if (!this.isTravelling) {
      this.restSeconds -= seconds;
      const isLeftBehind = flatDistance(position, this.corridor.end) > STAND_OFF.most * settings.arriveWithin;
      if (distance(position, quarry) < STAND_OFF.least * settings.arriveWithin)
        this.steerTo(quarry, -this.speed);
      else if (isLeftBehind && this.restSeconds <= 0) this.replan();
    }
  }

  /** A closing matters only to a corridor that it cuts. An opening may give anyone a better way. */
  checkRoutes(): void {
    const { level, filter, planner } = this.team;
    const { revision, lastOpening } = level.routes;
    if (this.revision === revision) return;
    const hasOpened = lastOpening > this.revision;
    this.revision = revision;
    if (this.phase === "walking") {
      if (!this.corridor.isOpen(filter)) this.replan();
      else if (hasOpened) planner.add(this, false);
    } else if (hasOpened && this.phase === "failed" && this.failure === "unreachable") this.replan();
  }

  private walk(): void {
    const { corridor, place, position, team } = this;
    if (!corridor.advanceTo(place.polygon)) {
      this.replan();
      return;
    }
    const landmark = corridor.lookAhead(place, this.berth, aim);
    const remaining = flatDistance(position, aim);
    if (landmark === "end" && remaining <= team.settings.arriveWithin) {
      // A better path may be about to come.
      if (this.outcome === "complete" || !team.planner.has(this)) this.finish();
    } else if (landmark === "link" && remaining <= team.linkReach(this)) this.startCrossing();
    else if (this.stalledSeconds > team.patienceSeconds) this.fail("blocked");
    else
      this.steerTo(aim, landmark === "end" ? Math.min(this.speed, remaining / BRAKING_SECONDS) : this.speed);
  }

  private startCrossing(): void {
    const { surface, file } = this.team.level;
    const link = surface.links[this.corridor.takeLink(this.landing)]!;
    const [x, y, z] = file.links[link]!.start;
    const isBackwards = distance(this.landing, { x, y, z }) < distance(aim, { x, y, z });
    this.isCrossing = true;
    this.steerTo(this.landing);
    this.team.report(this, "link", 2 * link + Number(isBackwards));
  }

  /** Where it is, or where it will come off closed ground. Its corridor starts there. */
  private findOpenGround(): Place | undefined {
    const { level, filter } = this.team;
    const { place } = this;
    if (place.polygon === NOWHERE) return undefined;
    if (filter.passes(place.polygon)) {
      this.escape = undefined;
      return place;
    }
    this.escape ??= new Escape(level, filter);
    return this.escape.leadsFrom(place) ? this.escape.exit : undefined;
  }

  private measurePace(seconds: number): void {
    const { position, lastPosition, desiredVelocity: wanted } = this;
    const squared = wanted.x ** 2 + wanted.z ** 2;
    const made = (position.x - lastPosition.x) * wanted.x + (position.z - lastPosition.z) * wanted.z;
    const pace = squared === 0 ? 1 : Math.min(1, made / (squared * seconds));
    this.pace += (pace - this.pace) * Math.min(1, seconds / PACE_SECONDS);
    this.stalledSeconds = this.pace < STALLED_PACE && squared > 0 ? this.stalledSeconds + seconds : 0;
    copyPoint(position, lastPosition);
  }
}
