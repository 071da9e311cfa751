import { type Mesh, Vector3 } from "three/webgpu";
import { KIND_COUNT } from "../../shared/channel/record.ts";
import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { MAX_SPEED } from "../../shared/nav/agent-board.ts";
import type { CrowdSettings, CrowdStats, NavApi, NavNotice } from "../../shared/nav/nav-contract.ts";
import type { RequestOf } from "../../shared/nav/nav-records.ts";
import { type AgentState, MAX_CROWD } from "../../shared/nav/nav-terms.ts";
import { asVec3, type VectorLike } from "../../shared/vectors.ts";
import { EntityFeed } from "../entity-feed.ts";
import type { Appearance } from "../poses/appearance.ts";
import { interpolated } from "../poses/motion.ts";
import { AgentIds } from "./agent-ids.ts";
import { CharacterAgent } from "./character-agent.ts";
import type { NavMesh } from "./nav-mesh.ts";
import { packPoints } from "./points.ts";
import {
  type AgentEvents,
  type AgentOptions,
  checkSpeed,
  type PatrolOptions,
  Team,
  type WanderOptions,
} from "./team.ts";

/** For `createCrowd`. */
export interface CrowdOptions extends AgentOptions {
  /** Default 2,000; at most 16,000. */
  maxAgents?: number;
  /** How much room each takes, in metres. By default, the mesh's agent's. */
  radius?: number;
  /** How high agents leap on a link, as a share of its length. Default 0, a straight line. */
  linkArc?: number;
}

/** What may differ among a crowd's agents. */
export interface AgentLook {
  speed?: number;
  /** `0xRRGGBB`. */
  color?: number;
  /** What shaders see as `entity.data`. */
  data?: VectorLike;
}

/** Agents that the nav worker moves. An agent is a number, which is also its entity's id for `pose` and `pick`. */
export class Crowd extends EntityFeed<AgentEvents<number>, NavApi, NavNotice> {
  private readonly team: Team;
  private readonly ids: AgentIds;

  /** @internal */
  static async open(mesh: NavMesh, options: CrowdOptions): Promise<Crowd> {
    const { maxAgents = 2000, radius = Math.max(0.05, mesh.profile.radius), linkArc = 0 } = options;
    const own = {
      maxAgents: checkInteger("maxAgents", maxAgents, 1, MAX_CROWD),
      radius: checkRange("radius", radius, 0.05, 100),
      linkArc: checkRange("linkArc", linkArc, 0, 10),
    };
    const crowd = new Crowd(mesh, maxAgents, options);
    await mesh.navigation.line.call("addCrowd", { ...crowd.team.settings, ...own } satisfies CrowdSettings);
    return crowd;
  }

  private constructor(
    private readonly mesh: NavMesh,
    maxAgents: number,
    options: AgentOptions,
  ) {
    super(mesh.navigation.runtime, interpolated(mesh.navigation.stepSeconds));
    this.ids = new AgentIds(maxAgents);
    const owner = {
      agentIn: (slot: number) => this.ids.idIn(slot),
      listensTo: this.hasListeners.bind(this),
      emit: this.emit.bind(this),
      dispose: () => this.dispose(),
    };
    try {
      this.team = new Team(mesh, owner, maxAgents, options);
    } catch (error) {
      this.dispose();
      throw error;
    }
    this.team.onBuffer = (buffer) => this.layer.attach(buffer);
    this.team.enlist();
    this.cleanups!.push(() => this.team.dispose());
  }

  /** Sets how a class (0 to 255) is drawn: standing on its origin, and facing -Z. */
  draw(entityClass: number, appearance: Appearance): Mesh {
    return this.layer.draw(checkClass(entityClass), appearance);
  }

  /** Returns the new agent. Its entity appears with the worker's next step. */
  add(position: VectorLike, options: AgentLook & { class?: number } = {}): number {
    const { team, ids } = this;
    team.checkUsable();
    const { slot, id } = ids.peek();
    const fields = {
      team: team.number,
      slot,
      id,
      class: checkClass(options.class ?? 0),
      position: packPoints(position),
    };
    const change = this.changeOf(slot, options);
    team.replaceOrder(slot, "idle", (order) => ({ ...change, ...fields, type: "add", order }));
    ids.take();
    return id;
  }

  remove(agent: number): void {
    const slot = this.slotOf(agent);
    this.team.replaceOrder(slot, "idle", () => ({ type: "remove", team: this.team.number, slot }));
    this.ids.release(slot);
  }

  moveTo(agent: number, goal: VectorLike): void {
    this.team.moveTo(this.slotOf(agent), goal);
  }

  /** Goes to each point in turn, and round again. */
  patrol(agent: number, points: readonly VectorLike[], options: PatrolOptions = {}): void {
    this.team.patrol(this.slotOf(agent), points, options);
  }

  /** Goes from one random point to the next. */
  wander(agent: number, options: WanderOptions = {}): void {
    this.team.wander(this.slotOf(agent), options);
  }

  /** Follows a character, wherever that goes, until it is told otherwise. The page does nothing meanwhile. */
  chase(agent: number, quarry: CharacterAgent): void {
    this.team.chase(this.slotOf(agent), CharacterAgent.teamOf(quarry));
  }

  /** Knocks it along the ground, for about a fifth of `velocity` in metres. Then it goes on with its order. */
  shove(agent: number, velocity: VectorLike): void {
    const slot = this.slotOf(agent);
    const packed = packPoints(velocity);
    checkRange("The speed of a shove", Math.hypot(...packed), 0, MAX_SPEED);
    this.team.send({ type: "shove", team: this.team.number, slot, velocity: packed });
  }

  /** The agents within `radius` of a point, nearest first, and no more than `limit`. */
  async within(centre: VectorLike, radius: number, { limit = MAX_CROWD } = {}): Promise<number[]> {
    this.team.checkUsable();
    const query = {
      type: "within" as const,
      ticket: 0,
      mesh: this.mesh.number,
      team: this.team.number,
      radius: checkRange("radius", radius, 0, Infinity),
      limit: checkInteger("limit", limit, 1, MAX_CROWD),
      centre: packPoints(centre),
    };
    let found: number[] = [];
    await this.mesh.navigation.line.queries.ask(query, undefined, ({ links }) => {
      found = Array.from(links);
    });
    this.team.checkUsable();
    // Some may have been removed while the answer was on its way.
    return found.filter((agent) => this.ids.has(agent));
  }

  stop(agent: number): void {
    this.team.stop(this.slotOf(agent));
  }

  /** It stops there. */
  teleport(agent: number, position: VectorLike): void {
    const fields = { team: this.team.number, slot: this.slotOf(agent), position: packPoints(position) };
    this.team.replaceOrder(fields.slot, "idle", (order) => ({ type: "teleport", order, ...fields }));
  }

  /** Changes the fields that are given. */
  set(agent: number, look: AgentLook): void {
    this.team.send(this.changeOf(this.slotOf(agent), look));
  }

  state(agent: number): AgentState {
    return this.team.stateOf(this.slotOf(agent));
  }

  /** Before avoidance. Its pose has the velocity that it got. */
  desiredVelocity(agent: number, out = new Vector3()): Vector3 {
    this.team.board.readVelocity(this.slotOf(agent), out);
    return out;
  }

  async stats(): Promise<CrowdStats> {
    this.team.checkUsable();
    return this.mesh.navigation.line.call("stats", this.team.number);
  }

  override on<Name extends keyof AgentEvents<number>>(
    name: Name,
    listener: (event: AgentEvents<number>[Name]) => void,
  ): () => void {
    return this.team.listening(super.on(name, listener));
  }

  private slotOf(agent: number): number {
    this.team.checkUsable();
    return this.ids.slotOf(agent);
  }

  private changeOf(slot: number, { speed, color, data }: AgentLook): RequestOf<"change"> {
    return {
      type: "change",
      team: this.team.number,
      slot,
      speed: speed === undefined ? NaN : checkSpeed(speed),
      color: color === undefined ? NaN : checkInteger("color", color, 0, 0xffffff),
      data: packData(data),
    };
  }
}

function packData(given: VectorLike | undefined): Float32Array {
  const data = given && asVec3(given);
  const floats = Float32Array.from(data ? [data.x, data.y, data.z] : []);
  if (floats.every(Number.isFinite)) return floats;
  throw new SkeinError(
    "bad-argument",
    `data is (${floats.join(", ")}).`,
    "Give { x, y, z } or [x, y, z], each finite.",
  );
}

function checkClass(entityClass: number): number {
  return checkInteger("The entity class", entityClass, 0, KIND_COUNT - 1);
}
