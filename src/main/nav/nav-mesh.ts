import { checkChoice, checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { type AreaCosts, CostPacker } from "../../shared/nav/area-costs.ts";
import { findGroup } from "../../shared/nav/find-group.ts";
import type { AgentProfile } from "../../shared/nav/nav-contents.ts";
import type { MeshSummary, SavedMesh } from "../../shared/nav/nav-contract.ts";
import { type Answers, toPath, tripleAt } from "../../shared/nav/nav-records.ts";
import {
  DEFAULT_REACH,
  MAX_NODES,
  MAX_REACH,
  MAX_WAITING_QUERIES,
  type Path,
  QUERY_KINDS,
  type QueryKind,
} from "../../shared/nav/nav-terms.ts";
import type { Steering } from "../../shared/steering.ts";
import type { Triple, VectorLike } from "../../shared/vectors.ts";
import { CharacterAgent, type CharacterAgentOptions } from "./character-agent.ts";
import { Crowd, type CrowdOptions } from "./crowd.ts";
import type { Navigation } from "./navigation.ts";
import { PathBatch } from "./path-batch.ts";
import { countQueries, packPoints } from "./points.ts";

/** What every query on a nav mesh takes. */
export interface QueryOptions {
  /** How far from the mesh a point may be, in metres. Default 2. */
  reach?: number;
  costs?: AreaCosts;
  /** Aborting it rejects the query with `cancelled`, and spares the worker what is left. */
  signal?: AbortSignal;
}

/** For `findPath` and `findPaths`. */
export interface PathOptions extends QueryOptions {
  /** A search that needs more is `cut-short`. A polygon takes about one. Default, and at most, 65,535. */
  maxNodes?: number;
}

/** For `randomPoint` and `randomPoints`. */
export interface RandomOptions extends QueryOptions {
  /** The same seed gives the same points. By default, each call on a mesh takes the next seed. */
  seed?: number;
  /** Keeps to the ground that can be walked to from here, without leaving `radius`. */
  near?: VectorLike;
  radius?: number;
}

/** Where a ray or a search for a wall ended. */
export interface WallHit {
  point: Triple;
  /** In metres, on the ground plan. */
  distance: number;
  /** Points away from the wall. Null if none was met. */
  normal: Triple | null;
}

type AnyOptions = PathOptions & RandomOptions;

/** A loaded nav file. Its queries resolve to null when the point that they start from is off the mesh. */
export class NavMesh {
  /** The agent that it was baked for. */
  readonly profile: Readonly<AgentProfile>;
  /** Names. */
  readonly routeGroups: readonly string[];
  readonly areas: readonly string[];
  /** @internal */
  readonly costPacker: CostPacker;
  /** @internal What is disposed with it. */
  readonly parts = new Set<{ dispose(): void }>();
  private readonly enabled: boolean[];
  private changes = 0;
  private lastSeed = 0;
  private ending: SkeinError | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly navigation: Navigation,
    /** @internal */
    readonly number: number,
    private readonly file: { bytes: Uint8Array; name: string },
    /** @internal */
    readonly summary: MeshSummary,
  ) {
    this.profile = summary.agent;
    this.routeGroups = summary.groups.map(({ name }) => name);
    this.areas = summary.areas.map(({ name }) => name);
    this.enabled = summary.groups.map(({ enabledByDefault }) => enabledByDefault);
    this.costPacker = new CostPacker(summary.areas);
    navigation.meshes.add(this);
  }

  /** Rises by one whenever a route group changes. */
  get revision(): number {
    return this.changes;
  }

  isRouteEnabled(name: string): boolean {
    return this.enabled[findGroup(this.summary.groups, name)]!;
  }

  /** Every later query and order sees the change, and agents on their way replan. */
  setRouteEnabled(name: string, enabled: boolean): void {
    this.checkUsable();
    const group = findGroup(this.summary.groups, name);
    if (this.enabled[group] === checkChoice("setting of a route", enabled, [true, false])) return;
    this.navigation.line.send({ type: "setRoute", mesh: this.number, group, enabled: Number(enabled) });
    this.enabled[group] = enabled;
    this.changes++;
  }

  async findPath(from: VectorLike, to: VectorLike, options: PathOptions = {}): Promise<Path> {
    const { statuses, lengths, points, links, revision } = await this.askOne("path", [from, to], options);
    return toPath(statuses[0]!, lengths[0]!, points, links, revision);
  }

  /** `ends` has six floats for each path: its start, then its goal. */
  async findPaths(ends: Float32Array, options: PathOptions = {}, out = new PathBatch()): Promise<PathBatch> {
    const count = countQueries(ends, 2);
    return out.fill(options.signal, (onAnswers) => this.ask("path", count, ends, options, onAnswers));
  }

  async nearestPoint(point: VectorLike, options: QueryOptions = {}): Promise<Triple | null> {
    return toPoint(await this.nearestPoints(packPoints(point), options));
  }

  /** Three floats for each point, both ways. One that is off the mesh comes back as NaN. */
  async nearestPoints(points: Float32Array, options: QueryOptions = {}): Promise<Float32Array> {
    return this.askForPoints("nearest", countQueries(points, 1), points, options);
  }

  async randomPoint(options: RandomOptions = {}): Promise<Triple | null> {
    return toPoint(await this.randomPoints(1, options));
  }

  /** Three floats for each, spread evenly over open ground. NaN if there is none. */
  async randomPoints(count: number, options: RandomOptions = {}): Promise<Float32Array> {
    const { near, radius, seed = ++this.lastSeed } = options;
    if (near === undefined && radius !== undefined)
      throw new SkeinError(
        "bad-argument",
        "There is a radius, and no centre for it.",
        "Give `near` as well.",
      );
    checkInteger("The count", count, 0, MAX_WAITING_QUERIES);
    return this.askForPoints("random", count, near ? packPoints(near) : packPoints(), { ...options, seed });
  }

  /** Walks straight along the surface towards `to`, whose height is ignored, until it meets a wall. */
  async raycast(from: VectorLike, to: VectorLike, options: QueryOptions = {}): Promise<WallHit | null> {
    return toWallHit(await this.askOne("raycast", [from, to], options));
  }

  /** The nearest edge of open ground within `radius` (10 m). Without one, `distance` is that radius. */
  async distanceToWall(
    point: VectorLike,
    options: QueryOptions & { radius?: number } = {},
  ): Promise<WallHit | null> {
    return toWallHit(await this.askOne("wall", [point], { ...options, radius: options.radius ?? 10 }));
  }

  /** Agents that the nav worker moves, and that keep out of each other's way. */
  async createCrowd(options: CrowdOptions = {}): Promise<Crowd> {
    this.checkUsable();
    return Crowd.open(this, options);
  }

  /** An agent that steers a physics character, from its world's `steering(character)`. */
  async createCharacterAgent(
    steering: Steering,
    options: CharacterAgentOptions = {},
  ): Promise<CharacterAgent> {
    this.checkUsable();
    return CharacterAgent.open(this, steering, options);
  }

  /** Frees it in the worker, with its agents. Queries that wait reject with `disposed`. */
  dispose(): void {
    this.end(new SkeinError("disposed", "This nav mesh was disposed.", "Load it again to go on."));
  }

  /** @internal */
  end(reason: SkeinError): void {
    if (this.ending) return;
    this.ending = reason;
    const { line, meshes } = this.navigation;
    for (const part of this.parts) part.dispose();
    line.queries.rejectAll(this.number, reason);
    line.tell("unload", this.number);
    meshes.delete(this);
  }

  /** @internal */
  save(): SavedMesh {
    const routes = { isEnabled: [...this.enabled], revision: this.changes, lastOpening: 0 };
    return { mesh: this.number, ...this.file, routes };
  }

  /** @internal */
  checkUsable(): void {
    if (this.ending) throw this.ending;
  }

  private ask(
    kind: QueryKind,
    count: number,
    points: Float32Array,
    { reach = DEFAULT_REACH, radius = Infinity, maxNodes = MAX_NODES, seed = 0, costs, signal }: AnyOptions,
    onAnswers: (answers: Answers) => void,
  ): Promise<void> {
    this.checkUsable();
    const request = {
      type: "query" as const,
      ticket: 0,
      mesh: this.number,
      kind: QUERY_KINDS.indexOf(kind),
      count,
      reach: checkRange("reach", reach, 0.01, MAX_REACH),
      radius: checkRange("radius", radius, 0, Infinity),
      maxNodes: checkInteger("maxNodes", maxNodes, 1, MAX_NODES),
      seed: checkInteger("The seed", seed, 0, 2 ** 32 - 1),
      costs: this.costPacker.pack(costs),
      points,
    };
    return this.navigation.line.queries.ask(request, signal, onAnswers);
  }

  private async askOne(kind: QueryKind, points: VectorLike[], options: AnyOptions): Promise<Answers> {
    let only: Answers;
    await this.ask(kind, 1, packPoints(...points), options, (answers) => {
      only = answers;
    });
    return only!;
  }

  private async askForPoints(kind: QueryKind, count: number, given: Float32Array, options: AnyOptions) {
    const found = new Float32Array(3 * count).fill(Number.NaN);
    let at = 0;
    await this.ask(kind, count, given, options, ({ pointCounts, points }) => {
      for (let answer = 0, from = 0; answer < pointCounts.length; answer++, at += 3) {
        for (let axis = 0; axis < 3 * pointCounts[answer]!; axis++) found[at + axis] = points[from++]!;
      }
    });
    return found;
  }
}

function toPoint(floats: Float32Array): Triple | null {
  return Number.isNaN(floats[0]) ? null : tripleAt(floats, 0);
}

function toWallHit({ points, lengths }: Answers): WallHit | null {
  if (points.length === 0) return null;
  return {
    point: tripleAt(points, 0),
    distance: lengths[0]!,
    normal: points.length > 3 ? tripleAt(points, 1) : null,
  };
}
