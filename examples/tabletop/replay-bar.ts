import { type Runtime, SkeinError } from "skein3d";
import { type ModulePlace, openReplay, type Replay } from "skein3d/lockstep";
import { STEPS_PER_SECOND } from "skein3d/simulation";
import { byId, show } from "../shared/text.ts";
import { drawThings } from "./looks.ts";
import type { Table } from "./table.ts";

const PLAY_LABELS = { playing: "Pause", paused: "Play", ended: "Again" };

/** Shows a replay in the live table's place. The live game goes on meanwhile, unseen. */
export class ReplayBar {
  private replay: Replay | undefined;
  private readonly slider = byId<HTMLInputElement>("seek");
  private readonly speed = byId<HTMLSelectElement>("speed");
  private isSliding = false;
  private state: keyof typeof PLAY_LABELS = "playing";

  constructor(
    private readonly runtime: Runtime,
    private readonly table: Table,
    private readonly place: ModulePlace,
  ) {
    byId("play").onclick = () => this.playOrPause().catch(unlessReported);
    byId("live").onclick = () => this.showInstead(undefined);
    this.speed.onchange = () => this.replay?.setSpeed(Number(this.speed.value)).catch(unlessReported);
    this.slider.oninput = () => {
      this.isSliding = true;
      this.replay?.seek(this.slider.valueAsNumber).catch(unlessReported);
    };
    this.slider.onchange = this.slider.onpointerup = () => {
      this.isSliding = false;
    };
    runtime.on("frame", () => this.refresh());
  }

  async play(file: Blob): Promise<void> {
    const replay = await openReplay(this.runtime, file, this.place).catch(unlessReported);
    if (replay === undefined) return;
    drawThings(replay);
    replay.on("status", () => this.refresh());
    this.speed.value = "1";
    this.slider.max = `${replay.status.steps}`;
    this.showInstead(replay);
  }

  private showInstead(replay: Replay | undefined): void {
    this.replay?.dispose();
    this.replay = replay;
    this.table.visible = replay === undefined;
    const hadFocus = document.activeElement?.closest("nav");
    byId("toolbar").hidden = replay !== undefined;
    byId("replay-bar").hidden = replay === undefined;
    if (hadFocus) byId(replay === undefined ? "toss" : "play").focus();
    this.refresh();
  }

  private async playOrPause(): Promise<void> {
    const { replay } = this;
    if (replay === undefined) return;
    // While it seeks, the button still offers what it did before.
    if (this.state === "playing") return replay.pause();
    if (this.state === "ended") await replay.seek(0);
    await replay.resume();
  }

  private refresh(): void {
    if (this.replay === undefined) return;
    const { state, steps, checks, matched, firstMismatch } = this.replay.status;
    if (state !== "seeking") {
      this.state = state;
      show("play", PLAY_LABELS[state]);
      if (!this.isSliding) this.slider.valueAsNumber = this.replay.steps;
    }
    show("time", `${clockTime(this.replay.steps)} / ${clockTime(steps)}`);
    show("matched", `${matched} of ${checks} checks matched`);
    byId("matched").classList.toggle("bad", firstMismatch !== null);
  }
}

function clockTime(steps: number): string {
  const seconds = Math.floor(steps / STEPS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}

/** The runtime itself says why a file will not open, and a replay that was closed needs no answer. */
function unlessReported(error: unknown): undefined {
  if (!(error instanceof SkeinError)) throw error;
}
