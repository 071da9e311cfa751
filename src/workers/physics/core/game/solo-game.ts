import { JOIN, MAX_INPUTS_PER_SECOND, type RawInput } from "../../../../shared/simulation/terms.ts";
import { showingTime } from "../publisher.ts";
import { inSlices, Ticker } from "../ticker.ts";
import { LiveGame } from "./live-game.ts";
import type { Stage } from "./stage.ts";

const PLAYER = 1;
/** While it is paused. */
const MAX_WAITING_INPUTS = 60 * MAX_INPUTS_PER_SECOND;

/** A game with no relay. Its one player's inputs go into the very next step. */
export class SoloGame extends LiveGame {
  private inputs: RawInput[] = [[PLAYER, JOIN]];
  private isClosed = false;
  private runsByHand = 0;
  private readonly ticker: Ticker;

  constructor(stage: Stage, record: boolean) {
    super(stage, record);
    this.ticker = new Ticker(stage.clock, (due, began) => {
      this.step();
      stage.show(showingTime(due, began, stage.clock.now()));
    });
  }

  start(seed: number): void {
    this.setUp(seed);
    this.setPaused(false);
  }

  /** For a capture that starts in mid-run. Undefined while it is being stepped by hand. */
  save() {
    this.refuseWhileRecording();
    return this.runsByHand > 0 ? undefined : { inputs: this.inputs, isPaused: !this.ticker.isRunning };
  }

  load({ inputs, isPaused }: NonNullable<ReturnType<SoloGame["save"]>>): void {
    this.inputs = inputs;
    this.hasGame = true;
    this.setPaused(isPaused);
  }

  protected get standing() {
    return { state: this.ticker.isRunning ? ("playing" as const) : ("paused" as const), player: PLAYER };
  }

  send(text: string): void {
    if (this.inputs.length < MAX_WAITING_INPUTS) this.inputs.push([PLAYER, text]);
  }

  setPaused(paused: boolean): void {
    if (paused) this.ticker.stop();
    else this.ticker.start();
    this.tellStatus();
  }

  async stepByHand(count: number): Promise<void> {
    const { clock } = this.stage;
    let left = count;
    this.runsByHand++;
    await inSlices(clock, () => (left-- > 0 && !this.isClosed ? this.step() : 0)).finally(
      () => this.runsByHand--,
    );
    if (!this.isClosed) this.stage.show(clock.now());
  }

  close(): void {
    this.isClosed = true;
    this.ticker.stop();
  }

  /** Returns its work. */
  private step(): number {
    const { inputs } = this;
    if (inputs.length > 0) this.inputs = [];
    this.advance(inputs);
    return this.game.core.work;
  }
}
