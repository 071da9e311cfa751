import { SkeinError } from "../../../../shared/errors.ts";
import type { SimulationStatus } from "../../../../shared/simulation/contract.ts";
import type { RawInput } from "../../../../shared/simulation/terms.ts";
import type { GameRunner } from "./game-runner.ts";
import { Recorder } from "./recorder.ts";
import type { Stage } from "./stage.ts";

/** What a game that is played alone and one that is played in lockstep share: recording, and the status. */
export abstract class LiveGame {
  protected readonly game: GameRunner;
  protected recorder: Recorder | undefined;
  protected hasGame = false;
  protected readonly checks = { checksAgreed: 0, checksFailed: 0 };

  constructor(
    protected readonly stage: Stage,
    record: boolean,
  ) {
    this.game = stage.game;
    if (record) this.recorder = this.newRecorder();
  }

  abstract send(text: string): void;
  abstract close(): void;
  protected abstract get standing(): Pick<SimulationStatus, "state" | "player">;

  startRecording(): void {
    if (this.recorder !== undefined) return;
    const recorder = this.newRecorder();
    if (this.hasGame) recorder.begin();
    this.recorder = recorder;
    this.tellStatus();
  }

  stopRecording(): Uint8Array {
    const { recorder } = this;
    if (recorder === undefined)
      throw new SkeinError(
        "bad-argument",
        "stopRecording: nothing is being recorded.",
        "Call startRecording first.",
      );
    this.recorder = undefined;
    this.tellStatus();
    return recorder.finish();
  }

  /** A rerun could not give the recording that this will. */
  protected refuseWhileRecording(): void {
    if (this.recorder === undefined) return;
    throw new SkeinError(
      "bad-argument",
      "A game that is being recorded cannot be captured in mid-run.",
      "Stop the recording first.",
    );
  }

  protected setUp(seed: number): void {
    this.game.setUp(seed);
    this.hasGame = true;
    this.recorder?.begin(seed);
    this.stage.show(this.stage.clock.now(), { jumps: true });
  }

  protected advance(inputs: readonly RawInput[]): number | undefined {
    const { players } = this.game;
    const checksum = this.game.advance(inputs);
    this.recorder?.note(inputs, checksum);
    if (players !== this.game.players) this.tellStatus();
    return checksum;
  }

  protected tellStatus(): void {
    const isRecording = this.recorder !== undefined;
    this.stage.tellStatus({ ...this.standing, players: this.game.players, ...this.checks, isRecording });
  }

  private newRecorder(): Recorder {
    return new Recorder(this.game, (error) => this.stage.report(error));
  }
}
