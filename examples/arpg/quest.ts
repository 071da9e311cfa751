// What the hero must do, in order; and dying, winning and starting again.

import type { Vector3Like } from "three/webgpu";
import type { Flasks } from "./flasks.ts";
import type { Guard } from "./guard.ts";
import type { Hero } from "./hero.ts";
import type { Horde } from "./horde.ts";
import * as hud from "./hud.ts";
import { at, braziers, entrance, plate } from "./layout.ts";
import type { Mechanisms } from "./mechanisms.ts";
import type { Scenery } from "./scenery.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

/** How many rise, and how many stand at once, as shares of the horde's size. */
const WAVES = [
  { title: "The dead stir", count: 0.4, most: 0.2, brutes: 0 },
  { title: "They come across the gap", count: 0.9, most: 0.4, brutes: 0.02 },
  { title: "The crypt empties", count: 3, most: 1, brutes: 0.025 },
];
const HEALTH_FROM_EACH = 0.1;
/** The beacon finds the last few of a wave. */
const STRAGGLERS = 4;
const FALL = { depth: -5, damage: 20 };

interface Step {
  begin?(): void;
  /** Shows how it stands, and says whether it is done. */
  check(): boolean;
}

interface Cast {
  scenery: Scenery;
  hero: Hero;
  guard: Guard;
  horde: Horde;
  flasks: Flasks;
  mechanisms: Mechanisms;
}

export class Quest {
  private steps: Step[] = [];
  private slain = 0;
  private lit = 0;
  /** What was left of the wave in which the hero fell. He need not slay the rest again. */
  private unslain = 0;
  private startedAt = 0;
  private isOver = false;
  /** Where the hero returns after a fall. */
  private haven: Vector3Like = at(entrance);

  constructor(
    private readonly world: World,
    private readonly cast: Cast,
  ) {
    cast.horde.onSlain = (place) => {
      this.slain++;
      if (cast.hero.isAlive) cast.hero.heal(HEALTH_FROM_EACH);
      cast.flasks.mayDrop(place);
    };
    void world.clock.every(0.1, async () => this.advance());
  }

  /** From the gatehouse, or from the brazier of a wave, from 1 to 3. */
  start(wave = 0): void {
    const { scenery, hero, guard, horde, flasks, mechanisms } = this.cast;
    const stages = [
      [
        this.errand(
          () => guard.hint,
          guard.actor.position,
          () => mechanisms.gate.isOpen,
        ),
      ],
      this.battle(0, "Light the brazier in the nave"),
      [
        ...this.battle(1, "Leap the gap to the west, and light the second brazier"),
        this.errand(
          () => "Push the crate onto the plate",
          mechanisms.weight.object.position,
          () => mechanisms.bridge.isOpening,
        ),
      ],
      this.battle(2, "Cross the bridge, and light the last brazier"),
    ];
    this.steps = stages.slice(wave).flat();
    this.haven = wave === 0 ? at(entrance) : at(braziers[wave - 1]!, 0, 4);
    this.isOver = scenery.isDawn = false;
    if (wave === 0) {
      [this.slain, this.startedAt] = [0, this.world.clock.now];
      mechanisms.reset();
      guard.reset();
    } else mechanisms.gate.setOpen(true);
    if (wave === 3) mechanisms.put(mechanisms.weight, plate);
    this.kindle(Math.max(0, wave - 1));
    horde.banish();
    flasks.clear();
    hero.revive(this.haven);
  }

  private advance(): void {
    const { hero } = this.cast;
    if (this.isOver) return;
    if (hero.actor.position.y < FALL.depth) {
      hero.actor.place(this.haven);
      hero.hurt(FALL.damage);
    }
    hud.showScore(this.slain, this.lit);
    if (!hero.isAlive) void this.lose();
    else if (this.steps[0]?.check()) {
      this.steps.shift();
      this.steps[0]?.begin?.();
      if (this.steps.length === 0) void this.win();
    }
  }

  private errand(text: () => string, place: Vector3Like, isDone: () => boolean): Step {
    return {
      check: () => {
        hud.showGoal(text());
        this.cast.scenery.pointTo(place);
        return isDone();
      },
    };
  }

  /** Lighting a brazier wakes a wave. */
  private battle(index: number, text: string): Step[] {
    const { hero, horde } = this.cast;
    const { title, count, most, brutes } = WAVES[index]!;
    const [brazier, total] = [braziers[index]!, Math.ceil(count * horde.size)];
    const fight: Step = {
      begin: () => {
        this.haven = at(brazier, 0, 4);
        this.kindle(index + 1);
        this.world.sparks.burst({ ...at(brazier), y: 1.6 }, 0xffa040, 10);
        horde.summon(this.unslain || total, Math.ceil(most * horde.size), brutes);
        this.unslain = 0;
        hud.announce(title);
        play("bell");
      },
      check: () => {
        hud.showGoal(
          `Wave ${index + 1} of ${WAVES.length}: ${horde.remaining} left`,
          horde.remaining / total,
        );
        const [straggler] = horde.remaining <= STRAGGLERS ? horde.ghouls.keys() : [];
        this.cast.scenery.pointTo(straggler === undefined ? undefined : horde.placeOf(straggler));
        if (horde.remaining > 0) return false;
        hero.heal(Infinity);
        play("chime");
        return true;
      },
    };
    return [
      this.errand(
        () => text,
        at(brazier),
        () => hero.actor.isNear(brazier, 2.6),
      ),
      fight,
    ];
  }

  private kindle(count: number): void {
    this.lit = count;
    this.cast.scenery.lightBraziers(count);
  }

  private async lose(): Promise<void> {
    await this.end(1.5);
    await hud.showEnding("You have fallen", this.tally(), "Rise again");
    this.unslain = this.cast.horde.remaining;
    this.start(this.lit);
  }

  private async win(): Promise<void> {
    this.cast.scenery.isDawn = true;
    hud.showGoal("The sun is rising");
    await this.end(3);
    await hud.showEnding("The dead sleep", this.tally(), "Play again");
    this.start();
  }

  private end(pauseSeconds: number): Promise<void> {
    this.isOver = true;
    play("bell");
    return this.world.clock.wait(pauseSeconds);
  }

  private tally(): string {
    const seconds = Math.round(this.world.clock.now - this.startedAt);
    return `${this.slain.toLocaleString("en")} slain in ${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  }
}
