// What a crowd and a character agent have in common: orders go out by slot, and states and events come back.

import type { ChannelBuffer } from "../../shared/channel/header.ts";
import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import { AgentBoard, MAX_SPEED, ORDER_MASK } from "../../shared/nav/agent-board.ts";
import type { AreaCosts } from "../../shared/nav/area-costs.ts";
import type { TeamSettings } from "../../shared/nav/nav-contract.ts";
import type { EventBatch, NavRequest } from "../../shared/nav/nav-records.ts";
import {
  AGENT_EVENTS,
  type AgentEventName,
  type AgentFailure,
  type AgentState,
  ERRANDS,
  type ErrandKind,
  FAILURES,
  MAX_NODES,
  MAX_PATROL_POINTS,
} from "../../shared/nav/nav-terms.ts";
import type { Steering } from "../../shared/steering.ts";
import type { Triple, VectorLike } from "../../shared/vectors.ts";
import type { NavLine } from "./nav-line.ts";
import type { NavMesh } from "./nav-mesh.ts";
import { packPoints } from "./points.ts";

/** How an agent plans and walks. */
export interface AgentOptions {
  /** In metres a second. Default 3. */
  speed?: number;
  /** How near to its goal an agent has arrived, in metres. Default 0.25. */
  arriveWithin?: number;
  costs?: AreaCosts;
  /** Bounds each search. An agent whose search is cut short goes as far as it got, and plans on. Default 16,384. */
  maxNodes?: number;
  /** For wandering. Default 1. */
  seed?: number;
}

/** For `patrol`. */
export interface PatrolOptions {
  /** How long it stays at each goal. Default 0. */
  pauseSeconds?: number;
}

/** For `wander`. */
export interface WanderOptions extends PatrolOptions {
  /** Goals are within `radius` of here. By default, of wherever it is each time. */
  around?: VectorLike;
  /** Default: as far as it can walk. */
  radius?: number;
}

/** What nav agents tell of. */
export interface AgentEvents<Agent> {
  arrive: { agent: Agent };
  fail: { agent: Agent; reason: AgentFailure };
  /** It is at the start of an off-mesh link, and sets off for the end. */
  link: { agent: Agent; id: number; from: Readonly<Triple>; to: Readonly<Triple> };
}

interface TeamOwner {
  agentIn(slot: number): unknown;
  listensTo(name: AgentEventName): boolean;
  emit(name: AgentEventName, event: never): void;
  dispose(): void;
}

export function checkSpeed(speed: number): number {
  return checkRange("speed", speed, 0.01, MAX_SPEED);
}

export class Team {
  readonly settings: TeamSettings;
  readonly board: AgentBoard;
  onBuffer: ((buffer: ChannelBuffer) => void) | undefined;
  /** The crash that has ended it, if that is what has. */
  loss: SkeinError | undefined;
  private readonly line: NavLine;
  /** For each slot, the number of its last order, and its state until the worker has taken that up. */
  private readonly orders: Uint32Array;
  private readonly expected: AgentState[];
  private listenedEvents = 0;
  private isDisposed = false;

  constructor(
    private readonly mesh: NavMesh,
    private readonly owner: TeamOwner,
    slots: number,
    { speed = 3, arriveWithin = 0.25, costs, maxNodes = 16_384, seed = 1 }: AgentOptions,
  ) {
    this.line = mesh.navigation.line;
    this.settings = {
      team: this.line.nextNumber(),
      mesh: mesh.number,
      speed: checkSpeed(speed),
      arriveWithin: checkRange("arriveWithin", arriveWithin, 0.01, 1000),
      maxNodes: checkInteger("maxNodes", maxNodes, 1, MAX_NODES),
      seed: checkInteger("The seed", seed, 0, 2 ** 32 - 1),
      costs: mesh.costPacker.pack(costs),
    };
    this.board = new AgentBoard(AgentBoard.allocate(slots));
    this.orders = new Uint32Array(slots);
    this.expected = new Array(slots).fill("idle");
  }

  get number(): number {
    return this.settings.team;
  }

  /** The owner then tells the worker what kind of team it is. */
  enlist(steering?: Steering): void {
    this.line.teams.set(this.number, this);
    this.mesh.parts.add(this.owner);
    this.line.worker.tell("share", [this.number, { board: this.board.buffer, steering }]);
  }

  stateOf(slot: number): AgentState {
    return this.board.readState(slot, this.orders[slot]!) ?? this.expected[slot]!;
  }

  stop(slot: number): void {
    this.sendErrand(slot, "stop", [], {});
  }

  moveTo(slot: number, goal: VectorLike): void {
    this.sendErrand(slot, "moveTo", [goal], {});
  }

  patrol(slot: number, points: readonly VectorLike[], options: PatrolOptions): void {
    checkInteger("The number of points in a patrol", points?.length, 2, MAX_PATROL_POINTS);
    this.sendErrand(slot, "patrol", points, options);
  }

  wander(slot: number, options: WanderOptions): void {
    this.sendErrand(slot, "wander", options.around ? [options.around] : [], options);
  }

  /** `quarry` is a character agent's team. */
  chase(slot: number, quarry: Team | undefined): void {
    if (quarry === undefined || quarry.line !== this.line || quarry === this)
      throw new SkeinError(
        "bad-argument",
        "That is not something that this agent can chase.",
        "Give another character's agent, from the same navigation.",
      );
    quarry.checkUsable();
    const fields = { team: this.number, slot, quarry: quarry.number };
    this.replaceOrder(slot, "planning", (order) => ({ type: "chase", order, ...fields }));
  }

  /** Sends a request that replaces the slot's last order. News of that one is dropped from now on. */
  replaceOrder(slot: number, state: AgentState, requestFor: (order: number) => NavRequest): void {
    const order = (this.orders[slot]! + 1) & ORDER_MASK;
    this.send(requestFor(order));
    this.orders[slot] = order;
    this.expected[slot] = state;
  }

  send(request: NavRequest): void {
    this.checkUsable();
    this.line.send(request);
  }

  /** The worker reports only the events that someone listens to. Returns `stop`, made to say so too. */
  listening(stop: () => void): () => void {
    this.sendListened();
    return () => {
      stop();
      this.sendListened();
    };
  }

  receive({ slots, orders, names, details }: EventBatch): void {
    for (const [index, slot] of slots.entries()) {
      if (this.isDisposed || this.orders[slot] !== orders[index]) continue;
      const name = AGENT_EVENTS[names[index]!]!;
      const event = { agent: this.owner.agentIn(slot), ...this.describe(name, details[index]!) };
      this.owner.emit(name, event as never);
    }
  }

  /** So that nothing waits for an arrival that will never come. */
  failWalkers(): void {
    for (const slot of this.orders.keys()) {
      if (!["planning", "walking", "crossing"].includes(this.stateOf(slot))) continue;
      this.owner.emit("fail", { agent: this.owner.agentIn(slot), reason: "crashed" } as never);
    }
  }

  checkUsable(): void {
    this.mesh.checkUsable();
    if (this.loss) throw this.loss;
    if (this.isDisposed)
      throw new SkeinError("disposed", "This crowd or agent was disposed.", "Create a new one.");
  }

  /** False if it was disposed already. */
  dispose(): boolean {
    if (this.isDisposed) return false;
    this.isDisposed = true;
    this.line.teams.delete(this.number);
    this.mesh.parts.delete(this.owner);
    this.line.tell("removeTeam", this.number);
    return true;
  }

  private sendErrand(
    slot: number,
    kind: ErrandKind,
    points: readonly VectorLike[],
    options: WanderOptions,
  ): void {
    this.replaceOrder(slot, kind === "stop" ? "idle" : "planning", (order) => ({
      type: "order",
      team: this.number,
      slot,
      order,
      errand: ERRANDS.indexOf(kind),
      radius: checkRange("radius", options.radius ?? Infinity, 0.01, Infinity),
      pauseSeconds: checkRange("pauseSeconds", options.pauseSeconds ?? 0, 0, 86_400),
      points: packPoints(...points),
    }));
  }

  private sendListened(): void {
    const events = AGENT_EVENTS.reduce(
      (bits, name, bit) => bits | (Number(this.owner.listensTo(name)) << bit),
      0,
    );
    if (this.isDisposed || this.loss || events === this.listenedEvents) return;
    this.send({ type: "listen", team: this.number, events });
    this.listenedEvents = events;
  }

  private describe(name: AgentEventName, detail: number): object {
    if (name === "arrive") return {};
    if (name === "fail") return { reason: FAILURES[detail] };
    const { id, start, end } = this.mesh.summary.links[detail >> 1]!;
    return detail & 1 ? { id, from: end, to: start } : { id, from: start, to: end };
  }
}
