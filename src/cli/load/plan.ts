import type { ZoneServerOptions } from "../../server/zone/options.ts";
import { SkeinError } from "../../shared/errors.ts";
import type { Drawing, Seat } from "../../shared/load/contract.ts";
import type { RapierBuild } from "../../shared/physics/engine.ts";
import { checkGame, type Game } from "./game.ts";
import { DEFAULT_SECONDS, MAX_SECONDS } from "./limits.ts";
import { readScenario } from "./read-scenario.ts";
import type { Scenario, Stage } from "./scenario.ts";
import { wander } from "./script.ts";
import { parseThreshold, type Threshold } from "./thresholds.ts";

/** What the command line asks for. */
export interface LoadRequest {
  target?: string;
  /** For a target that the command starts. */
  server: ZoneServerOptions;
  tabs?: number;
  bots?: number;
  seconds?: number;
  stage?: Stage[];
  search?: boolean;
  threshold?: string[];
  scenario?: string;
  play?: boolean;
  draw: Drawing;
  connect?: string[];
  transport: Seat["transport"];
  certHash?: string;
  module?: string;
  physics: RapierBuild;
  roomSize: number;
  metrics?: string;
}

export interface Counts {
  tabs: number;
  bots: number;
}

export interface Plan {
  mode: "hold" | "stages" | "search";
  /** What is held, what stages start from, or the most that a search tries. */
  counts: Counts;
  /** The most of each kind at any time. */
  peak: Counts;
  stages: Stage[];
  seconds: number;
  thresholds: Threshold[];
  scenario: Scenario;
  game: Game | undefined;
}

const SEARCH_THRESHOLD = "pose_age_ms.p99<250";
const SEARCH_BOTS = 2000;

/** Refuses all that it can before anything starts. */
export async function makePlan(request: LoadRequest): Promise<Plan> {
  const thresholds = (request.threshold ?? []).map(parseThreshold);
  const scenario = request.scenario === undefined ? {} : await readScenario(request.scenario);
  thresholds.push(...(scenario.thresholds ?? []).map(parseThreshold));
  const game = request.module === undefined ? undefined : { path: request.module, build: request.physics };
  if (game) await checkGame(game);
  if (request.play && scenario.script) throw conflict("--play", "a scenario with a script");
  if (request.play && game) throw conflict("--play", "--module");

  // As in k6, the command line overrides the scenario.
  const isOverridden =
    request.search || [request.tabs, request.bots, request.seconds].some((n) => n !== undefined);
  const stages = request.stage ?? (isOverridden ? [] : (scenario.stages ?? []));
  const mode = request.search ? "search" : stages.length > 0 ? "stages" : "hold";
  if (mode === "search" && thresholds.length === 0) thresholds.push(parseThreshold(SEARCH_THRESHOLD));

  const isCounted = request.tabs !== undefined || request.bots !== undefined;
  const counts = {
    tabs: request.tabs ?? (!isCounted && mode === "hold" ? 1 : 0),
    bots: request.bots ?? (!isCounted && mode === "search" ? SEARCH_BOTS : 0),
  };
  const most = (kind: keyof Counts) => Math.max(counts[kind], ...stages.map((stage) => stage[kind] ?? 0));
  const peak = { tabs: most("tabs"), bots: most("bots") };
  if (peak.tabs + peak.bots === 0) {
    throw new SkeinError("bad-argument", "The run has no players.", "Ask for at least one tab or bot.");
  }
  if (request.connect && peak.tabs === 0) throw conflict("--connect", "a run with no tabs");

  const staged = stages.reduce((sum, stage) => sum + stage.seconds, 0);
  if (mode === "stages" && (staged === 0 || staged > MAX_SECONDS)) {
    throw new SkeinError(
      "bad-argument",
      `The stages take ${staged} seconds.`,
      `Give from 1 to ${MAX_SECONDS} in all.`,
    );
  }
  const seconds = mode === "stages" ? staged : Math.ceil(request.seconds ?? DEFAULT_SECONDS);
  if (request.play) scenario.script = wander;
  return { mode, counts, peak, stages, seconds, thresholds, scenario, game };
}

function conflict(flag: string, other: string): SkeinError {
  return new SkeinError("bad-argument", `${flag} has no meaning with ${other}.`, "Leave one of them out.");
}
