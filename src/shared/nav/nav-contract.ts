// The calls that the page makes on the nav worker. They are rare: the rest goes through the rings.

import type { ChannelBuffer } from "../channel/header.ts";
import type { Steering } from "../steering.ts";
import type { AgentProfile, NavArea, NavLink, NavRouteGroup } from "./nav-contents.ts";
import type { AgentState } from "./nav-terms.ts";

export interface MeshSummary {
  agent: AgentProfile;
  areas: NavArea[];
  links: Pick<NavLink, "id" | "start" | "end" | "bidirectional">[];
  groups: Pick<NavRouteGroup, "name" | "enabledByDefault" | "bounds">[];
}

export interface TeamSettings {
  team: number;
  mesh: number;
  speed: number;
  arriveWithin: number;
  maxNodes: number;
  seed: number;
  /** Pairs of an area and its cost. */
  costs: Float32Array;
}

export interface CharacterSettings extends TeamSettings {
  jumpSpeed: number;
}

export interface CrowdSettings extends TeamSettings {
  maxAgents: number;
  radius: number;
  linkArc: number;
}

/** How many agents are in each state, and more. */
export interface CrowdStats extends Record<AgentState, number> {
  /** Agents whose path reaches their goal, with the routes as they are now. */
  complete: number;
  /** Agents that have yet to plan, or to check their path against the routes as they are now. */
  stale: number;
  /** Since the crowd was made. */
  steps: number;
  plans: number;
}

/** A mesh as it is now, for drawing. Each array has three floats for a vertex. */
export interface MeshPicture {
  /** For each area, its triangles that are in no route group. */
  areas: Float32Array[];
  /** Triangles in route groups. */
  open: Float32Array;
  closed: Float32Array;
  /** Line segments. */
  walls: Float32Array;
  seams: Float32Array;
  /** For each of the summary's links. */
  linksOpen: boolean[];
}

/** The page numbers meshes and teams, and never uses a number twice. */
export interface NavControl {
  load(mesh: number, bytes: Uint8Array, name: string): MeshSummary;
  unload(mesh: number): void;
  addCrowd(settings: CrowdSettings): void;
  addCharacter(settings: CharacterSettings): void;
  removeTeam(team: number): void;
  stats(team: number): CrowdStats;
  picture(mesh: number): MeshPicture;
  /** Fills `segments` with the paths of the mesh's agents, as far as it goes. Returns the floats written. */
  tracePaths(mesh: number, segments: Float32Array): number;
}

export interface NavSettings {
  requests: SharedArrayBuffer;
  replies: SharedArrayBuffer;
  stepSeconds: number;
}

export interface TeamBuffers {
  board: SharedArrayBuffer;
  steering?: Steering;
}

/** All that a new worker needs to have a mesh as an earlier one had it. */
export interface SavedMesh {
  mesh: number;
  bytes: Uint8Array;
  name: string;
  routes: { isEnabled: boolean[]; revision: number; lastOpening: number };
}

export interface NavApi {
  open(settings: NavSettings, meshes?: SavedMesh[]): void;
  /** Comes before `addCrowd` or `addCharacter`. */
  share(team: number, buffers: TeamBuffers): void;
  control(method: keyof NavControl, parameters: unknown[]): unknown;
}

export interface NavNotice {
  team: number;
  buffer: ChannelBuffer;
}
