// What a crowd and a character have in common: agents with one set of rules, and one line to the page.

import type { CrowdStats, TeamSettings } from "../../../shared/nav/nav-contract.ts";
import type { RequestOf } from "../../../shared/nav/nav-records.ts";
import { AGENT_EVENTS, type AgentEventName } from "../../../shared/nav/nav-terms.ts";
import { randomAt } from "../../../shared/random.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { Agent } from "./agent.ts";
import { Arena } from "./detour.ts";
import { Errand, type Order } from "./errand.ts";
import type { Filter } from "./filter.ts";
import type { NavHost } from "./host.ts";
import type { Level } from "./level.ts";
import type { Planner } from "./planner.ts";
import type { Saved } from "./saved.ts";

/** All that the worker has, by number. */
export type Teams = ReadonlyMap<number, Team>;

export interface TeamContext {
  host: NavHost;
  level: Level;
  planner: Planner;
  stepSeconds: number;
  teams: Teams;
}

export abstract class Team<Settings extends TeamSettings = TeamSettings> {
  readonly level: Level;
  readonly planner: Planner;
  readonly filter: Filter;
  readonly teams: Teams;
  /** By slot. */
  readonly agents = new Map<number, Agent>();
  /** A bit for each event that the page listens to. */
  listenedEvents = 0;
  plans = 0;
  /** How long an agent may be stalled before it fails. */
  abstract readonly patienceSeconds: number;

  protected readonly host: NavHost;
  protected readonly stepSeconds: number;
  protected readonly arena: Arena;
  private readonly board: ReturnType<NavHost["boardOf"]>;
  private readonly events = {
    slots: [] as number[],
    orders: [] as number[],
    names: [] as number[],
    details: [] as number[],
  };
  private steps = 0;

  constructor(
    { host, level, planner, stepSeconds, teams }: TeamContext,
    readonly settings: Settings,
  ) {
    this.host = host;
    this.level = level;
    this.planner = planner;
    this.teams = teams;
    this.stepSeconds = stepSeconds;
    this.arena = new Arena(level.detour);
    this.filter = level.newFilter(this.arena).setCosts(settings.costs);
    this.board = host.boardOf(settings.team);
  }

  /** How near to a link's start an agent must come to take it. */
  abstract linkReach(agent: Agent): number;

  /** Where a character is, for those who chase it. */
  get feet(): Vec3 | undefined {
    return undefined;
  }

  /** Has the agents think, and passes on what they want. `time` is when the step ends. */
  protected abstract move(time: number): void;

  step(time: number): void {
    this.move(time);
    this.steps++;
    for (const agent of this.agents.values())
      this.board.write(agent.slot, agent.order, agent.state, agent.desiredVelocity);
    this.sendEvents();
  }

  order(request: Order): void {
    const agent = this.agents.get(request.slot)!;
    const errand = new Errand(request, 2 ** 32 * randomAt(this.settings.seed, request.slot, request.order));
    agent.order = request.order;
    agent.begin(errand.kind === "stop" ? undefined : errand);
  }

  change({ slot, speed }: RequestOf<"add" | "change">): void {
    if (!Number.isNaN(speed)) this.agents.get(slot)!.speed = speed;
  }

  report({ slot, order }: Agent, event: AgentEventName, detail: number): void {
    const name = AGENT_EVENTS.indexOf(event);
    if ((this.listenedEvents & (1 << name)) === 0) return;
    const { slots, orders, names, details } = this.events;
    slots.push(slot);
    orders.push(order);
    names.push(name);
    details.push(detail);
  }

  stats(): CrowdStats {
    const { steps, plans } = this;
    const counts = {
      idle: 0,
      planning: 0,
      walking: 0,
      crossing: 0,
      arrived: 0,
      failed: 0,
      complete: 0,
      stale: 0,
    };
    for (const agent of this.agents.values()) {
      counts[agent.state]++;
      if (agent.hasCompletePath) counts.complete++;
      if (agent.isStale) counts.stale++;
    }
    return { ...counts, steps, plans };
  }

  /** With the events that have come up since the last step. */
  save() {
    const { settings, listenedEvents, plans, steps, events } = this;
    return { settings, tally: { listenedEvents, plans, steps, events } };
  }

  restore({ tally }: Saved<Team>): void {
    Object.assign(this, tally);
  }

  dispose(): void {
    for (const agent of this.agents.values()) this.planner.remove(agent);
    this.arena.dispose();
  }

  private sendEvents(): void {
    const { slots, orders, names, details } = this.events;
    if (slots.length === 0) return;
    const take = (list: number[]) => Uint32Array.from(list.splice(0));
    this.host.send({
      type: "events",
      team: this.settings.team,
      slots: take(slots),
      orders: take(orders),
      names: take(names),
      details: take(details),
    });
  }
}
