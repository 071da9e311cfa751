// The words and limits of navigation. In shared memory, each word travels as its place in its list.

import type { Triple } from "../vectors.ts";

export const MAX_NAV_FILE_BYTES = 512 * 2 ** 20;

export const PATH_STATUSES = [
  "complete",
  "partial",
  "cut-short",
  "start-off-mesh",
  "goal-off-mesh",
  "none",
] as const;

/**
 * - `complete`: it reaches the goal.
 * - `partial`: nothing does, and it ends as near as it can.
 * - `cut-short`: the search met `maxNodes`, and it ends as near as that got.
 * - `start-off-mesh`, `goal-off-mesh`: that point is not within reach of the mesh. There are no points.
 * - `none`: the start is on ground that is closed or forbidden. There are no points.
 */
export type PathStatus = (typeof PATH_STATUSES)[number];

/** Plain data, which JSON keeps exactly. */
export interface Path {
  status: PathStatus;
  /** In metres, along the points. */
  length: number;
  /** The start, each corner, and the end. */
  points: Triple[];
  /** For each point, the id of the off-mesh link that starts there and ends at the next point, or 0. */
  links: number[];
  /** The mesh's revision when it was found. */
  revision: number;
}

export const QUERY_KINDS = ["path", "nearest", "random", "raycast", "wall"] as const;
export type QueryKind = (typeof QUERY_KINDS)[number];

export const ERRANDS = ["stop", "moveTo", "patrol", "wander"] as const;
export type ErrandKind = (typeof ERRANDS)[number];

export const AGENT_STATES = ["idle", "planning", "walking", "crossing", "arrived", "failed"] as const;
/** What an agent is doing. It is `crossing` on an off-mesh link. */
export type AgentState = (typeof AGENT_STATES)[number];

export const FAILURES = ["unreachable", "off-mesh", "goal-off-mesh", "blocked", "crashed"] as const;
/** Why an agent gave up its goal. */
export type AgentFailure = (typeof FAILURES)[number];

export const AGENT_EVENTS = ["arrive", "fail", "link"] as const;
export type AgentEventName = (typeof AGENT_EVENTS)[number];

/** How far from the mesh a point may be, in metres, unless a query says otherwise. */
export const DEFAULT_REACH = 2;
export const MAX_REACH = 1000;
/** Detour numbers its nodes in 16 bits. */
export const MAX_NODES = 65_535;
export const MAX_PATH_POINTS = 4096;
export const MAX_WAITING_QUERIES = 100_000;
/** Each takes one of a polygon's 16 flags, of which two are spoken for. */
export const MAX_FORBIDDEN_AREAS = 14;
/** Detour's crowd numbers four grid entries for each agent in 16 bits. */
export const MAX_CROWD = 16_000;
export const MAX_PATROL_POINTS = 256;
