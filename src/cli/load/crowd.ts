import type { Seat } from "../../shared/load/contract.ts";
import type { Fleet } from "./fleet.ts";
import type { Counts } from "./plan.ts";
import { Player } from "./player.ts";
import type { Recorder } from "./recorder.ts";
import type { PlayerIdentity, PlayerKind, Scenario } from "./scenario.ts";

export interface CrowdParts {
  fleets: Partial<Record<PlayerKind, Fleet>>;
  recorder: Recorder;
  script: Scenario["script"];
  /** `place` is its position among those present, which fills rooms in order. */
  seatOf(player: PlayerIdentity, place: number): Promise<Seat>;
}

/** The players of a run. One that fails keeps its place, so that a failing target is not sent ever more. */
export class Crowd {
  /** All that were ever started. */
  readonly everyone: Player[] = [];
  /** By place. One that has been sent away leaves a hole. */
  private readonly places: (Player | undefined)[] = [];

  constructor(private readonly parts: CrowdParts) {}

  get present(): Player[] {
    return this.places.filter((player) => player !== undefined);
  }

  get playing(): Counts {
    const count = (kind: PlayerKind) =>
      this.present.filter((one) => one.kind === kind && one.isPlaying).length;
    return { tabs: count("tab"), bots: count("bot") };
  }

  /** The newest leave first. */
  resize({ tabs, bots }: Counts): void {
    for (const [kind, wanted] of [["tab", tabs] as const, ["bot", bots] as const]) {
      const ofKind = this.present.filter((player) => player.kind === kind).sort((a, b) => a.index - b.index);
      this.dismiss(ofKind.slice(wanted));
      for (let count = ofKind.length; count < wanted; count++) this.add(kind);
    }
  }

  dismissFailed(): void {
    this.dismiss(this.present.filter(({ failure }) => failure !== undefined));
  }

  private dismiss(players: Player[]): void {
    for (const player of players) {
      player.leave();
      this.places[this.places.indexOf(player)] = undefined;
    }
  }

  private add(kind: PlayerKind): void {
    const { fleets, recorder, script, seatOf } = this.parts;
    const index = this.everyone.length;
    const player = new Player(index, kind, recorder, script);
    const hole = this.places.indexOf(undefined);
    const place = hole < 0 ? this.places.length : hole;
    this.places[place] = player;
    this.everyone.push(player);
    void player.start(fleets[kind]!, seatOf({ index, kind }, place));
  }
}
