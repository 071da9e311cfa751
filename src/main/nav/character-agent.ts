import { Vector3 } from "three/webgpu";
import { checkRange, SkeinError } from "../../shared/errors.ts";
import { MAX_SPEED } from "../../shared/nav/agent-board.ts";
import type { AgentState } from "../../shared/nav/nav-terms.ts";
import { type Steering, SteeringCells } from "../../shared/steering.ts";
import type { VectorLike } from "../../shared/vectors.ts";
import { Emitter } from "../emitter.ts";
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

/** For `createCharacterAgent`. */
export interface CharacterAgentOptions extends AgentOptions {
  /** How fast it leaps upwards at the start of a link, in metres a second. Default 0: it does not. */
  jumpSpeed?: number;
}

/** Two agents on one character would fight over its velocity. */
const steered = new WeakSet<SharedArrayBuffer>();
/** A worker that is told to end finishes the turn that it is in. */
const LAST_TURN_MS = 100;

/** Plans for a physics character. Its velocity goes straight to the physics worker, which alone moves it. */
export class CharacterAgent extends Emitter<AgentEvents<CharacterAgent>> {
  private readonly team: Team;
  private readonly velocity = new Vector3();

  /** @internal */
  static teamOf(agent: unknown): Team | undefined {
    return agent instanceof CharacterAgent ? agent.team : undefined;
  }

  /** @internal */
  static async open(
    mesh: NavMesh,
    steering: Steering,
    options: CharacterAgentOptions,
  ): Promise<CharacterAgent> {
    if (!(steering?.buffer instanceof SharedArrayBuffer))
      throw new SkeinError(
        "bad-argument",
        "That is not a character's steering.",
        "Give `world.steering(character)`.",
      );
    if (steered.has(steering.buffer))
      throw new SkeinError(
        "bad-argument",
        "That character has an agent already.",
        "Dispose of that one first.",
      );
    const jumpSpeed = checkRange("jumpSpeed", options.jumpSpeed ?? 0, 0, MAX_SPEED);
    const agent = new CharacterAgent(mesh, { buffer: steering.buffer }, options);
    await mesh.navigation.line.call("addCharacter", { ...agent.team.settings, jumpSpeed });
    return agent;
  }

  private constructor(
    mesh: NavMesh,
    private readonly steering: Steering,
    options: AgentOptions,
  ) {
    super();
    const owner = {
      agentIn: () => this,
      listensTo: this.hasListeners.bind(this),
      emit: this.emit.bind(this),
      dispose: () => this.dispose(),
    };
    this.team = new Team(mesh, owner, 1, options);
    this.team.enlist(steering);
    steered.add(steering.buffer);
  }

  get state(): AgentState {
    return this.team.stateOf(0);
  }

  /** As of the worker's last step. The same vector each time. */
  get desiredVelocity(): Readonly<Vector3> {
    this.team.board.readVelocity(0, this.velocity);
    return this.velocity;
  }

  moveTo(goal: VectorLike): void {
    this.team.moveTo(0, goal);
  }

  /** Goes to each point in turn, and round again. */
  patrol(points: readonly VectorLike[], options: PatrolOptions = {}): void {
    this.team.patrol(0, points, options);
  }

  /** Goes from one random point to the next. */
  wander(options: WanderOptions = {}): void {
    this.team.wander(0, options);
  }

  /** Follows another character, wherever that goes, until it is told otherwise. */
  chase(quarry: CharacterAgent): void {
    this.team.chase(0, CharacterAgent.teamOf(quarry));
  }

  stop(): void {
    this.team.stop(0);
  }

  setSpeed(speed: number): void {
    const { team } = this;
    team.send({
      type: "change",
      team: team.number,
      slot: 0,
      speed: checkSpeed(speed),
      color: NaN,
      data: packPoints(),
    });
  }

  override on<Name extends keyof AgentEvents<CharacterAgent>>(
    name: Name,
    listener: (event: AgentEvents<CharacterAgent>[Name]) => void,
  ): () => void {
    return this.team.listening(super.on(name, listener));
  }

  /** The character stops. */
  dispose(): void {
    if (!this.team.dispose()) return;
    this.removeListeners();
    const { steering } = this;
    steered.delete(steering.buffer);
    // The worker stops it too, unless that is what has ended.
    const halt = () =>
      steered.has(steering.buffer) || new SteeringCells(steering).velocity.write(new Vector3());
    halt();
    setTimeout(halt, LAST_TURN_MS);
  }
}
