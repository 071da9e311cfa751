import { SkeinError } from "../../shared/errors.ts";
import { type AreaCosts, CostPacker, NO_COSTS } from "../../shared/nav/area-costs.ts";
import { findGroup } from "../../shared/nav/find-group.ts";
import { toPath, tripleAt } from "../../shared/nav/nav-records.ts";
import {
  MAX_NAV_FILE_BYTES,
  MAX_NODES,
  MAX_REACH,
  type Path,
  type PathStatus,
  type QueryKind,
} from "../../shared/nav/nav-terms.ts";
import type { Triple } from "../../shared/vectors.ts";
import { AnswerSheet } from "../../workers/nav/core/answer-sheet.ts";
import { loadDetour } from "../../workers/nav/core/detour.ts";
import { Level } from "../../workers/nav/core/level.ts";
import { ANSWERERS, type Question } from "../../workers/nav/core/queries.ts";
import { readLimited } from "../read-input.ts";

export interface PathFlags {
  from: Triple;
  to: Triple;
  enable?: string[];
  disable?: string[];
  cost?: AreaCosts;
  reach: number;
  maxNodes: number;
}

export interface PathReport extends Pick<Path, "length" | "points" | "links"> {
  status: "complete" | "partial" | "none";
  /** The status as the page would get it. */
  detail: PathStatus;
  explanation?: string;
}

export async function findPath(file: string, flags: PathFlags): Promise<PathReport> {
  const bytes = await readLimited(file, file, MAX_NAV_FILE_BYTES, "Give the file that `skein bake` wrote.");
  const level = new Level(await loadDetour(), bytes, file);
  try {
    setRoutes(level, flags);
    const { from, to, reach, maxNodes } = flags;
    const costs = new CostPacker(level.file.areas).pack(flags.cost);
    const answers = ask(level, "path", [...from, ...to], { reach, maxNodes, costs });
    const path = toPath(answers.statuses[0]!, answers.lengths[0]!, answers.points, answers.links, 0);
    const { status: detail, length, points, links } = path;
    const status = detail === "complete" ? detail : points.length > 0 ? "partial" : "none";
    return { status, length, points, links, detail, explanation: explain(level, path, flags) };
  } finally {
    level.dispose();
  }
}

function setRoutes({ file, routes }: Level, { enable = [], disable = [] }: PathFlags): void {
  const both = enable.find((name) => disable.includes(name));
  if (both !== undefined)
    throw new SkeinError("bad-argument", `"${both}" is both enabled and disabled.`, "Choose one.");
  for (const name of [...enable, ...disable])
    routes.setEnabled(findGroup(file.groups, name), enable.includes(name));
}

function ask(level: Level, kind: QueryKind, points: number[], given: Partial<Question>) {
  const defaults = { reach: MAX_REACH, radius: 0, maxNodes: MAX_NODES, seed: 0, costs: NO_COSTS };
  const question = { ...defaults, ...given, points: Float32Array.from(points) };
  const sheet = new AnswerSheet();
  ANSWERERS[kind]({ level, question, index: 0, isFollowing: false, patience: MAX_NODES }, sheet);
  return sheet.take(0, 0);
}

function explain(level: Level, { status, points }: Path, { from, to, reach, maxNodes }: PathFlags) {
  const between = (a: Triple, b: Triple) =>
    Math.hypot(...a.map((value, axis) => value - b[axis]!)).toFixed(2);
  const offMesh = (name: string, point: Triple) => {
    const { points: found } = ask(level, "nearest", point, {});
    const problem = `The ${name} is more than ${reach} m from the mesh`;
    if (found.length === 0) return `${problem}, and nothing is within ${MAX_REACH} m.`;
    const nearest = tripleAt(found, 0);
    return `${problem}. The nearest point is ${nearest.map((value) => value.toFixed(2))}, ${between(point, nearest)} m away.`;
  };
  const shortfall = () => `It ends ${between(points.at(-1)!, to)} m from the goal`;
  const explanations: Record<PathStatus, () => string | undefined> = {
    complete: () => undefined,
    partial: () => `${shortfall()}, which no open way reaches.`,
    "cut-short": () => `${shortfall()}: the search stopped at its limit of ${maxNodes} nodes.`,
    "start-off-mesh": () => offMesh("start", from),
    "goal-off-mesh": () => offMesh("goal", to),
    none: () => "The start is on ground that is closed or forbidden.",
  };
  return explanations[status]();
}
