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
  private readonly ticker: Ticker;

  constructor(stage: Stage, seed: number, record: boolean) {
    super(stage, record);
    this.ticker = new Ticker(stage.clock, (due, began) => {
      this.step();
      stage.show(showingTime(due, began, stage.clock.now()));
    });
    this.setUp(seed);
    this.setPaused(false);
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
    await inSlices(clock, () => (left-- > 0 && !this.isClosed ? this.step() : 0));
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
