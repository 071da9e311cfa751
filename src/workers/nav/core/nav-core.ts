// The nav worker, less its host. It works in short turns, so that requests and steps never wait for long.

import type { NavControl, SavedMesh, TeamSettings } from "../../../shared/nav/nav-contract.ts";
import type { NavRequest } from "../../../shared/nav/nav-records.ts";
import { Span } from "../../../shared/trace/tracer.ts";
import { Character } from "./character.ts";
import { Crowd } from "./crowd.ts";
import type { Detour } from "./detour.ts";
import type { NavHost } from "./host.ts";
import { Level } from "./level.ts";
import { pictureOf, tracePaths } from "./picture.ts";
import { Planner } from "./planner.ts";
import { QueryQueue } from "./query-queue.ts";
import type { Saved } from "./saved.ts";
import type { TeamContext } from "./team.ts";
import type { WorkMeter } from "./work-meter.ts";

/** The work of one turn: a few milliseconds. Agents get the first half, and queries the rest. */
const TURN_WORK = 16_384;
/** Beyond this much lateness, the time is dropped instead of raced through. */
const LONGEST_CATCH_UP_MS = 100;
const BACKED_UP_WAIT_MS = 4;
const PLANNING = new Span("planning");
const QUERIES = new Span("queries");
const STEP = new Span("crowd step");

export class NavCore {
  private readonly meter: WorkMeter = { work: 0 };
  private readonly levels = new Map<number, Level>();
  private readonly teams = new Map<number, Crowd | Character>();
  private readonly planner = new Planner(this.meter);
  private readonly queries: QueryQueue;
  private nextStep = 0;

  constructor(
    private readonly detour: Detour,
    private readonly host: NavHost,
    private readonly stepSeconds: number,
  ) {
    this.queries = new QueryQueue(host, this.meter, this.teams);
    host.listen((method, parameters) => {
      // What the page wrote before this call comes before it.
      this.takeRequests();
      return (this.control[method] as (...parameters: unknown[]) => unknown)(...parameters);
    });
  }

  /** Returns how many milliseconds may pass before the next turn, unless a request or a call comes first. */
  turn(): number {
    const { host, meter, planner, queries } = this;
    this.takeRequests();
    const now = host.now();
    if (this.teams.size > 0 && now >= this.nextStep) this.step(now);

    meter.work = 0;
    if (!planner.isEmpty) {
      PLANNING.begin();
      planner.run(queries.isEmpty ? TURN_WORK : TURN_WORK / 2);
      PLANNING.end();
    }
    if (!queries.isEmpty) {
      QUERIES.begin();
      queries.run(Math.max(TURN_WORK, meter.work + TURN_WORK / 2));
      QUERIES.end();
    }

    if (!planner.isEmpty) return 0;
    if (!queries.isEmpty) return host.hasRoom() ? 0 : BACKED_UP_WAIT_MS;
    return this.teams.size > 0 ? Math.max(0, this.nextStep - host.now()) : Number.POSITIVE_INFINITY;
  }

  /** Between turns. Requests that it has yet to take stay with the host. */
  save() {
    return {
      levels: Array.from(this.levels, ([mesh, level]) => ({ mesh, ...level.save() })),
      teams: Array.from(this.teams.values(), (team) => team.save()),
      queries: this.queries.save(),
      nextStep: this.nextStep,
    };
  }

  restoreMeshes(levels: SavedMesh[]): void {
    for (const { mesh, bytes, name, routes } of levels) {
      this.control.load(mesh, bytes, name);
      this.levels.get(mesh)!.routes.restore(routes);
    }
  }

  restore({ levels, teams, queries, nextStep }: Saved<NavCore>): void {
    this.restoreMeshes(levels);
    for (const saved of teams) {
      const context = this.contextFor(saved.settings);
      if ("walkers" in saved) this.enlist(new Crowd(context, saved.settings)).restore(saved);
      else this.enlist(new Character(context, saved.settings)).restore(saved);
    }
    this.queries.restore(queries, this.levels);
    this.nextStep = nextStep;
  }

  /** Frees what it has on Detour's heap, and tells the host nothing. */
  dispose(): void {
    for (const part of [...this.teams.values(), ...this.levels.values()]) part.dispose();
  }

  private enlist<Kind extends Crowd | Character>(team: Kind): Kind {
    this.teams.set(team.settings.team, team);
    return team;
  }

  private step(now: number): void {
    const period = 1000 * this.stepSeconds;
    if (now - this.nextStep > Math.max(period, LONGEST_CATCH_UP_MS)) this.nextStep = now;
    STEP.begin();
    for (const team of this.teams.values()) team.step(this.nextStep);
    STEP.end();
    this.nextStep += period;
  }

  private takeRequests(): void {
    for (let request = this.host.takeRequest(); request; request = this.host.takeRequest())
      this.obey(request);
  }

  /** The page has checked each request against what exists. */
  private obey(request: NavRequest): void {
    if (request.type === "query" || request.type === "within")
      this.queries.add(this.levels.get(request.mesh)!, request);
    else if (request.type === "cancel") this.queries.cancel(request.ticket);
    else if (request.type === "setRoute")
      this.levels.get(request.mesh)!.routes.setEnabled(request.group, request.enabled === 1);
    else if (request.type === "listen") this.teams.get(request.team)!.listenedEvents = request.events;
    else if (request.type === "chase") this.teams.get(request.team)!.order(request);
    // The rest are named for their methods.
    else (this.teams.get(request.team) as Crowd)[request.type](request as never);
  }

  private contextFor({ mesh }: TeamSettings): TeamContext {
    const { host, planner, stepSeconds, teams } = this;
    return { host, planner, stepSeconds, teams, level: this.levels.get(mesh)! };
  }

  private readonly control: NavControl = {
    load: (mesh, bytes, name) => {
      const level = new Level(this.detour, bytes, name, this.meter);
      this.levels.set(mesh, level);
      const { agent, areas, links, groups } = level.file;
      return {
        agent,
        areas,
        links: links.map(({ id, start, end, bidirectional }) => ({ id, start, end, bidirectional })),
        groups: groups.map(({ name, enabledByDefault, bounds }) => ({ name, enabledByDefault, bounds })),
      };
    },
    unload: (mesh) => {
      const level = this.levels.get(mesh)!;
      this.queries.cancelAll(level);
      this.levels.delete(mesh);
      level.dispose();
    },
    addCrowd: (settings) => void this.enlist(new Crowd(this.contextFor(settings), settings)),
    addCharacter: (settings) => void this.enlist(new Character(this.contextFor(settings), settings)),
    removeTeam: (number) => {
      const team = this.teams.get(number);
      if (team instanceof Character) team.halt();
      team?.dispose();
      this.teams.delete(number);
    },
    stats: (team) => this.teams.get(team)!.stats(),
    picture: (mesh) => pictureOf(this.levels.get(mesh)!),
    tracePaths: (mesh, segments) => {
      const level = this.levels.get(mesh)!;
      const teams = [...this.teams.values()].filter((team) => team.level === level);
      const agents = teams.flatMap((team) => [...team.agents.values()]);
      return tracePaths(level, agents, segments);
    },
  };
}
