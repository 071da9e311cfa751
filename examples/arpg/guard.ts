// The script worker plans for the guard, from guard.jsonld. Here are his actions, and the card that shows his plan.

import type { Runtime } from "skein3d";
import {
  type Executor,
  openPlanner,
  type PlanAgent,
  type PlanDomain,
  type PlanStep,
  walk,
} from "skein3d/planner";
import { createLabels, type Label } from "skein3d/scene";
import { MathUtils, Vector2, Vector3 } from "three/webgpu";
import { Actor } from "./actor.ts";
import { knight } from "./art/knight.ts";
import { halberd } from "./art/props.ts";
import { Key } from "./key.ts";
import { at, gate, guardPost, pedestal } from "./layout.ts";
import type { Passage } from "./mechanisms.ts";
import type { World } from "./world.ts";

const PLACES = { post: at(guardPost), pedestal: at(pedestal, 0.9, 0), gate: at(gate, 0, 0.8) };
const EARSHOT = 2.6;
const FACING_THE_ROOM = 2.6;

export class Guard {
  /** Once he has been asked. */
  mind: PlanAgent<Actor> | undefined;
  readonly key: Key;
  private readonly executor: Executor<Actor>;
  private readonly card: Label;
  private readonly words = document.createElement("p");
  private readonly steps = document.createElement("ol");

  static async create(world: World, hero: Actor, lock: Passage): Promise<Guard> {
    const [actor, domain] = await Promise.all([
      Actor.create(world, knight(0x2f5fc4, 0x8d94a3), PLACES.post, { speed: 3.3, arriveWithin: 1 }),
      openPlanner(world.runtime).then((planner) => planner.load("./guard.jsonld")),
    ]);
    return new Guard(world, hero, lock, actor, domain);
  }

  private constructor(
    world: World,
    private readonly hero: Actor,
    lock: Passage,
    readonly actor: Actor,
    domain: PlanDomain,
  ) {
    actor.animator.socket("handRight").add(halberd());
    this.key = new Key(world, hero, lock);
    this.card = createLabels(world.runtime).add(actor.object, "", {
      offset: new Vector3(0, 3.7, 0),
      className: "plan",
    });
    this.card.element.append(this.words, this.steps);
    keepInView(world.runtime, this.card, actor.position);

    this.executor = domain.createExecutor<Actor>({
      actions: {
        walk_to: (step, place: keyof typeof PLACES) => walk(step, actor.agent, PLACES[place]),
        take_key: (step) => this.takeKey(step),
        ask_for_key: (step) => this.askForKey(step),
        unlock_gate: (step) => this.reachFor(step, gate).then(() => this.key.turn()),
      },
    });
    this.executor.on("plan", ({ agent }) => this.list(agent));
    this.executor.on("fail", ({ action }) =>
      this.say(action[0] === "take_key" ? "Gone! So you have it." : "Let me by!"),
    );
    this.executor.on("stuck", ({ agent }) =>
      world.clock.after(1, () => agent === this.mind && agent.replan()),
    );

    let wasOpening = false;
    void world.clock.every(0.1, async () => {
      if (lock.isOpening && !wasOpening) this.seeGateOpen();
      wasOpening = lock.isOpening;
      if (!this.mind && !lock.isOpening && hero.isNear(actor.position, EARSHOT)) {
        this.say("I will fetch the key.");
        this.mind = this.executor.add(actor);
      }
      this.card.visible = !lock.isOpening || this.mind?.status === "acting";
      for (const [index, item] of [...this.steps.children].entries())
        item.ariaCurrent = index === this.mind?.step ? "step" : null;
    });
  }

  /** What the hero should do about the gate. */
  get hint(): string {
    if (this.key.holder === this.hero) return "Take the key to the gate, or to the guard";
    return this.mind ? "Follow the guard, or beat him to the key" : "Ask the guard to open the gate";
  }

  reset(): void {
    this.mind?.dispose();
    this.mind = this.key.holder = undefined;
    this.actor.place(PLACES.post);
    this.actor.heading = FACING_THE_ROOM;
    this.say("Come here, if you would go in.");
    this.steps.replaceChildren();
  }

  /** He learns that it has gone only when he gets there. */
  private async takeKey(step: PlanStep<Actor>): Promise<boolean> {
    await this.reachFor(step, pedestal);
    if (this.key.holder === this.hero) {
      step.agent.set({ place: { key: "hero" } });
      return false;
    }
    this.key.giveTo(this.actor);
    return true;
  }

  private async askForKey(step: PlanStep<Actor>): Promise<void> {
    const { actor, hero } = this;
    actor.agent.chase(hero.agent);
    try {
      while (!actor.isNear(hero.position, 1.6)) await step.wait(0.1);
    } finally {
      actor.agent.stop();
    }
    this.key.giveTo(actor);
    await this.reachFor(step, hero.position);
  }

  private reachFor(step: PlanStep<Actor>, thing: { x: number; z: number }): Promise<void> {
    this.actor.face(thing);
    this.actor.perform("reach", step.seconds);
    return step.wait();
  }

  /** If the hero has opened it, the rest of his plan is needless. */
  private seeGateOpen(): void {
    this.say("Light the three braziers. Good luck.");
    if (this.key.holder !== this.actor) this.mind?.replan({ state: { open: { gate: true } } });
  }

  private say(words: string): void {
    this.words.textContent = words;
  }

  private list({ plan }: PlanAgent<Actor>): void {
    const itemOf = (call: readonly unknown[]) =>
      Object.assign(document.createElement("li"), { textContent: call.join(" ").replaceAll("_", " ") });
    this.steps.replaceChildren(...plan!.map(itemOf));
  }
}

/** The nearer he is to a side of the screen, the more of the card hangs the other way. */
function keepInView(runtime: Runtime, { element }: Label, place: Vector3): void {
  const point = new Vector2();
  runtime.on("frame", () => {
    if (runtime.projectWorldToScreen(place, point) === null) return;
    const share = MathUtils.clamp((point.x / runtime.size.width - 0.1) / 0.8, 0, 1);
    element.style.translate = `${-100 * share}% -100%`;
  });
}
