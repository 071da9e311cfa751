// What travels in the two rings between the page and the nav worker. One ring carries all that the page asks,
// so a query or an order always sees the routes that were set before it.

import type { Triple } from "../vectors.ts";
import { PATH_STATUSES, type Path } from "./nav-terms.ts";
import { RecordCodec, type RecordOf } from "./record-codec.ts";

export const RING_WORDS = 2 ** 20;

/** NaN, or no data, leaves a field as it is. A float holds a colour's 24 bits exactly. */
const CHANGE = { team: "int", slot: "int", speed: "float", color: "float", data: "floats" } as const;

const REQUESTS = {
  /** `count` queries of one kind. `points` has the same number for each, or one point that all share. */
  query: {
    ticket: "int",
    mesh: "int",
    kind: "int",
    count: "int",
    reach: "float",
    radius: "float",
    maxNodes: "int",
    seed: "int",
    /** Pairs of an area and its cost. */
    costs: "floats",
    points: "floats",
  },
  cancel: { ticket: "int" },
  setRoute: { mesh: "int", group: "int", enabled: "int" },
  /** A team is a crowd, or one character. `events` has a bit for each that the page listens to. */
  listen: { team: "int", events: "int" },
  /** `order` numbers what a slot is told, so that the page can tell news of an older order. */
  order: {
    team: "int",
    slot: "int",
    order: "int",
    errand: "int",
    radius: "float",
    pauseSeconds: "float",
    points: "floats",
  },
  add: { ...CHANGE, order: "int", id: "int", class: "int", position: "floats" },
  teleport: { team: "int", slot: "int", order: "int", position: "floats" },
  change: CHANGE,
  remove: { team: "int", slot: "int" },
  /** An order. `quarry` is a character's team. */
  chase: { team: "int", slot: "int", order: "int", quarry: "int" },
  shove: { team: "int", slot: "int", velocity: "floats" },
  /** A query about a crowd. Its answer has a point for each agent found, whose link is the agent's id. */
  within: { ticket: "int", mesh: "int", team: "int", radius: "float", limit: "int", centre: "floats" },
} as const;

const REPLIES = {
  /**
   * The next answers to a query record. Each has a status, a length and some points, which for a ray or a
   * wall are the place and then its normal.
   */
  answers: {
    ticket: "int",
    revision: "int",
    statuses: "ints",
    lengths: "floats",
    pointCounts: "ints",
    points: "floats",
    links: "ints",
  },
  /** What happened to a team in one step. `details` has a failure's number, or twice a link's, plus 1 if backwards. */
  events: { team: "int", slots: "ints", orders: "ints", names: "ints", details: "ints" },
} as const;

export type NavRequest = RecordOf<typeof REQUESTS>;
export type NavReply = RecordOf<typeof REPLIES>;
export type RequestOf<Type extends NavRequest["type"]> = Extract<NavRequest, { type: Type }>;
export type Query = RequestOf<"query" | "within">;
export type Answers = Extract<NavReply, { type: "answers" }>;
export type EventBatch = Extract<NavReply, { type: "events" }>;

export const requestCodec = new RecordCodec(REQUESTS);
export const replyCodec = new RecordCodec(REPLIES);

export function answersTo(query: Query): number {
  return query.type === "query" ? query.count : 1;
}

/** A `Path` from its parts in flat arrays. */
export function toPath(
  status: number,
  length: number,
  points: Float32Array,
  links: Uint32Array,
  revision: number,
): Path {
  const path: Path = { status: PATH_STATUSES[status]!, length, points: [], links: [], revision };
  for (let point = 0; point < links.length; point++) {
    path.points.push(tripleAt(points, point));
    path.links.push(links[point]!);
  }
  return path;
}

export function tripleAt(points: Float32Array, point: number): Triple {
  return [points[3 * point]!, points[3 * point + 1]!, points[3 * point + 2]!];
}
