// How each kind of query is answered.

import type { RequestOf } from "../../../shared/nav/nav-records.ts";
import type { PathStatus, QueryKind } from "../../../shared/nav/nav-terms.ts";
import type { AnswerSheet } from "./answer-sheet.ts";
import type { Level } from "./level.ts";
import { newPlace } from "./pathfinder.ts";
import { copyPoint, distance, flatDistance, newPoint, pointFrom } from "./points.ts";
import { NOWHERE } from "./surface.ts";
import type { Teams } from "./team.ts";
import type { Walker } from "./walker.ts";

export type Question = Pick<
  RequestOf<"query">,
  "reach" | "radius" | "maxNodes" | "seed" | "costs" | "points"
>;

export interface Attempt {
  level: Level;
  question: Question;
  /** Which of the question's queries. */
  index: number;
  /** Whether the one before it was the last thing done on this level. */
  isFollowing: boolean;
  /** A search that needs more nodes than this, and is allowed more, is given up unanswered. */
  patience: number;
}

/** Writes one answer on the sheet, or none if it gives up. */
type Answerer = (attempt: Attempt, sheet: AnswerSheet) => void;

/** Looking at this many agents takes about as long as a search does over one polygon. */
const AGENTS_FOR_ONE_NODE = 16;

const [start, end] = [newPlace(), newPlace()];
const [point, other] = [newPoint(), newPoint()];

export const ANSWERERS: Record<QueryKind, Answerer> = {
  path({ level, question, index, patience }, sheet) {
    const { pathfinder, anywhere, file } = level;
    const { points, reach, maxNodes } = question;
    const filter = level.queryFilter.setCosts(question.costs);
    if (!pathfinder.locate(pointFrom(points, 6 * index, point), filter, reach, start))
      return sheet.finish(pathfinder.locate(point, anywhere, reach, start) ? "none" : "start-off-mesh");
    // A goal on closed ground stays there, so that the path says that it falls short.
    if (!pathfinder.locate(pointFrom(points, 6 * index + 3, point), anywhere, reach, end))
      return sheet.finish("goal-off-mesh");

    const outcome: PathStatus = pathfinder.search(start, end, filter, Math.min(maxNodes, patience));
    if (pathfinder.ranOutOfNodes && patience < maxNodes) return;
    pathfinder.straighten(start, end);
    let length = 0;
    for (let corner = 0; corner < pathfinder.pointCount; corner++) {
      pathfinder.pointAt(corner, point);
      if (corner > 0) length += distance(point, other);
      const link = pathfinder.linkAt(corner);
      sheet.addPoint(point, link === NOWHERE ? 0 : file.links[link]!.id);
      copyPoint(point, other);
    }
    sheet.finish(pathfinder.hasMorePoints ? "cut-short" : outcome, length);
  },

  nearest(attempt, sheet) {
    if (!locateStart(attempt, 3 * attempt.index)) return sheet.finish("none");
    sheet.addPoint(start);
    sheet.finish("complete");
  },

  random(attempt, sheet) {
    const { level, question, index, isFollowing } = attempt;
    const isNear = question.points.length > 0;
    if (isNear && !locateStart(attempt, 0)) return sheet.finish("none");
    const filter = level.queryFilter.setCosts(question.costs);
    if (!isFollowing) level.scatter.aim(filter, isNear ? start : undefined, question.radius);
    if (!level.scatter.pick(question.seed, index, end)) return sheet.finish("none");
    sheet.addPoint(end);
    sheet.finish("complete");
  },

  /** `partial` if it meets a wall. */
  raycast(attempt, sheet) {
    const { level, question, index } = attempt;
    if (!locateStart(attempt, 6 * index)) return sheet.finish("none");
    pointFrom(question.points, 6 * index + 3, point);
    const wall = level.ray.cast(start, point, level.queryFilter, end);
    level.pathfinder.settle(end);
    sheet.addPoint(end);
    if (wall !== NOWHERE) sheet.addPoint(level.surface.inwards(wall, other));
    sheet.finish(wall === NOWHERE ? "complete" : "partial", flatDistance(start, end));
  },

  /** `partial` if there is one within the radius. */
  wall(attempt, sheet) {
    const { level, question, index } = attempt;
    if (!locateStart(attempt, 3 * index)) return sheet.finish("none");
    const wall = level.explorer.findWall(start, question.radius, level.queryFilter, point);
    if (wall === NOWHERE) {
      sheet.addPoint(start);
      return sheet.finish("complete", question.radius);
    }
    sheet.addPoint(point);
    sheet.addPoint(level.surface.inwards(wall, other));
    sheet.finish("partial", flatDistance(start, point));
  },
};

/** Nearest first. A crowd that has gone since the question was asked has none. Returns the work done. */
export function listAgentsWithin(question: RequestOf<"within">, teams: Teams, sheet: AnswerSheet): number {
  const agents = (teams.get(question.team)?.agents ?? new Map()) as Map<number, Walker>;
  const found: { walker: Walker; away: number }[] = [];
  pointFrom(question.centre, 0, point);
  for (const walker of agents.values()) {
    const away = distance(walker.position, point);
    if (away <= question.radius) found.push({ walker, away });
  }
  found.sort((a, b) => a.away - b.away);
  for (const { walker } of found.slice(0, question.limit)) sheet.addPoint(walker.position, walker.id);
  sheet.finish("complete");
  return found.length + Math.ceil(agents.size / AGENTS_FOR_ONE_NODE);
}

function locateStart({ level, question }: Attempt, at: number): boolean {
  const filter = level.queryFilter.setCosts(question.costs);
  return level.pathfinder.locate(pointFrom(question.points, at, point), filter, question.reach, start);
}
