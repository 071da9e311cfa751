// An agent that the physics worker moves. It reads where the feet are, and writes a velocity.

import type { CharacterSettings } from "../../../shared/nav/nav-contract.ts";
import { DEFAULT_REACH } from "../../../shared/nav/nav-terms.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import { Agent } from "./agent.ts";
import type { Order } from "./errand.ts";
import { copyPoint, flatDistance, newPoint } from "./points.ts";
import type { Saved } from "./saved.ts";
import { Team, type TeamContext } from "./team.ts";

/** Long enough for a jump or a fall. */
const LONGEST_OFF_MESH = 2;
const LONGEST_CROSSING = 10;
/** How near to a link's end, upwards or downwards, counts as there. */
const LANDING_HEIGHT = 0.75;
/** It asks to jump for this long at a link's start, so that a physics worker that is late still sees it. */
const TAKE_OFF_SECONDS = 0.2;

const velocity = newPoint();

export class Character extends Team<CharacterSettings> {
  readonly patienceSeconds = 5;
  private readonly agent = new Agent(this, 0);
  private hasFeet = false;
  private offMeshSeconds = 0;

  constructor(context: TeamContext, settings: CharacterSettings) {
    super(context, settings);
    this.agents.set(0, this.agent);
  }

  /** The velocity takes a step or two to reach the feet, so a fast character needs more notice. */
  linkReach({ speed }: Agent): number {
    return Math.max(this.level.file.agent.radius, 2 * speed * this.stepSeconds);
  }

  override get feet(): Vec3 | undefined {
    return this.hasFeet || this.readFeet() ? this.agent.position : undefined;
  }

  override order(request: Order): void {
    super.order(request);
    if (!this.agent.isTravelling) this.agent.land();
    // It may have been moved since the last step, and must plan from where it is.
    if (!this.agent.isCrossing && this.readFeet()) this.locate();
  }

  /** Or the character would walk on for ever without its agent. */
  halt(): void {
    this.host.writeVelocity(this.settings.team, newPoint());
  }

  override save() {
    const { hasFeet, offMeshSeconds } = this;
    return { ...super.save(), agent: this.agent.save(), hasFeet, offMeshSeconds };
  }

  override restore(saved: Saved<Character>): void {
    super.restore(saved);
    this.agent.restore(saved.agent);
    this.hasFeet = saved.hasFeet;
    this.offMeshSeconds = saved.offMeshSeconds;
  }

  protected move(): void {
    const { agent } = this;
    if (!this.readFeet()) return;
    if (agent.isCrossing) this.cross();
    if (!agent.isCrossing) this.walk();
    copyPoint(agent.desiredVelocity, velocity);
    if (agent.isCrossing && this.offMeshSeconds < TAKE_OFF_SECONDS) velocity.y = this.settings.jumpSpeed;
    this.host.writeVelocity(this.settings.team, velocity);
  }

  private readFeet(): boolean {
    if (this.host.readFeet(this.settings.team, this.agent.position)) this.hasFeet = true;
    return this.hasFeet;
  }

  /** Open ground comes first: its body may well stand over the edge of what is closed. */
  private locate(): boolean {
    const { pathfinder, anywhere } = this.level;
    const { position, place } = this.agent;
    return (
      pathfinder.locate(position, this.filter, DEFAULT_REACH, place) ||
      pathfinder.locate(position, anywhere, DEFAULT_REACH, place)
    );
  }

  /** While it is off the mesh, it keeps its velocity. */
  private walk(): void {
    const { agent, stepSeconds } = this;
    if (agent.state === "idle") return;
    this.offMeshSeconds = this.locate() ? 0 : this.offMeshSeconds + stepSeconds;
    if (this.offMeshSeconds === 0) agent.think(stepSeconds);
    else if (this.offMeshSeconds > LONGEST_OFF_MESH && agent.isTravelling) agent.fail("off-mesh");
  }

  /** It heads for the far end. Any climbing is the game's. */
  private cross(): void {
    const { agent } = this;
    const { position, landing } = agent;
    const remaining = flatDistance(position, landing);
    const isThere = remaining <= this.linkReach(agent) && Math.abs(position.y - landing.y) <= LANDING_HEIGHT;
    this.offMeshSeconds += this.stepSeconds;
    if (isThere) agent.land();
    else if (this.offMeshSeconds > LONGEST_CROSSING + remaining / agent.speed) {
      agent.land();
      agent.fail("blocked");
    } else agent.steerTo(landing, Math.min(agent.speed, remaining / (3 * this.stepSeconds)));
  }
}
