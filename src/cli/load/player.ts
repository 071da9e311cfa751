import { messageOf } from "../../shared/errors.ts";
import type { Reading, Seat, TabReading } from "../../shared/load/contract.ts";
import { POSE_SAMPLE_MS } from "../../shared/load/logbook.ts";
import type { Body, BodyListener, Fleet } from "./fleet.ts";
import type { Recorder } from "./recorder.ts";
import type { PlayerIdentity, PlayerKind, Scenario } from "./scenario.ts";
import { virtualPlayer } from "./script.ts";
import { Tally } from "./tally.ts";
import { withoutSecrets } from "./wording.ts";

const JOIN_LIMIT_MS = 60_000;
/** Readings come each second, so this long without one is a stall. */
const QUIET_MS = 2500;
const HUNG_MS = 15_000;
/** What is kept for each tab, to find the worst. */
const OWN_TRENDS = ["join_ms", "frame_ms", "main_ms", "pose_age_ms"] as const;

/** One player, as the command follows it from its start until it leaves. */
export class Player implements BodyListener, PlayerIdentity {
  hasJoined = false;
  failure: string | undefined;
  transport: Reading["transport"];
  machine = "";
  title = "";
  /** Tabs only, and only while the run measures. */
  readonly own = new Tally(2);
  private body: Body | null = null;
  private readonly leaving = new AbortController();
  private startedAt = Infinity;
  private heardAt = 0;
  private lastPoseAge: number | undefined;
  private lastError: string | undefined;

  constructor(
    readonly index: number,
    readonly kind: PlayerKind,
    private readonly recorder: Recorder,
    private readonly script: Scenario["script"],
  ) {}

  get hasLeft(): boolean {
    return this.leaving.signal.aborted;
  }

  get isJoining(): boolean {
    return !this.hasJoined && !this.hasLeft;
  }

  get isPlaying(): boolean {
    return this.hasJoined && !this.hasLeft && this.failure === undefined;
  }

  async start(fleet: Fleet, seat: Promise<Seat>): Promise<void> {
    this.recorder.count("failed", 0, this.kind);
    try {
      this.body = await fleet.start(await seat, this);
      this.machine = this.body?.machine ?? "";
      this.startedAt = this.heardAt = performance.now();
      if (this.hasLeft) this.body?.stop();
    } catch (error) {
      this.die(messageOf(error));
    }
  }

  hear(reading: Reading | TabReading): void {
    if (this.hasLeft || this.body === null) return;
    this.heardAt = performance.now();
    this.transport = reading.transport ?? this.transport;
    this.lastPoseAge = reading.samples.pose_age_ms?.at(-1);
    this.lastError = reading.errors.at(-1) ?? this.lastError;
    if ("title" in reading) this.title = reading.title;
    this.record(reading);
    if (reading.hasJoined && !this.hasJoined) {
      this.hasJoined = true;
      void this.runScript(this.body);
    }
    // A new page has a new probe, which would report nothing amiss of a game that is no longer there.
    if (this.hasJoined && !reading.hasJoined) this.fail("Its page was reloaded or left.");
    // One that has been in stays, so that the age of its poses goes on telling of the trouble.
    if (reading.failure === undefined) return;
    if (this.hasJoined) this.fail(reading.failure);
    else this.die(reading.failure);
  }

  /** Once a second. */
  watch(): void {
    const now = performance.now();
    if (this.isJoining && now - this.startedAt > JOIN_LIMIT_MS) {
      const suspect = this.kind === "tab" ? ", or no Skein runtime drew a frame" : "";
      const cause = this.lastError ?? `The server sent no state${suspect}.`;
      this.die(`It had not joined after ${JOIN_LIMIT_MS / 1000} seconds. ${cause}`);
    }
    if (!this.hasJoined || this.hasLeft) return;
    if (this.recorder.isMeasuring) this.own.seconds++;
    if (this.kind === "tab" && now - this.heardAt > QUIET_MS) this.record({ counts: { stalls: 1 } });
    if (now - this.heardAt > HUNG_MS) {
      this.accountForSilence();
      this.die(`It hung, and gave no answer for ${HUNG_MS / 1000} seconds.`);
    }
  }

  /** A player that hangs sends no samples, so they are written for it: its poses have only grown older. */
  accountForSilence(): void {
    const silence = performance.now() - this.heardAt;
    const { lastPoseAge } = this;
    if (this.hasLeft || lastPoseAge === undefined || silence <= QUIET_MS) return;
    const ages = Array.from(
      { length: silence / POSE_SAMPLE_MS },
      (_, at) => lastPoseAge + at * POSE_SAMPLE_MS,
    );
    this.record({ samples: { pose_age_ms: ages } });
  }

  die(reason: string): void {
    if (this.hasLeft) return;
    this.fail(reason);
    this.leave();
  }

  leave(): void {
    if (this.hasLeft) return;
    this.leaving.abort();
    this.body?.stop();
  }

  /** Ends its script, and leaves its body to go with the fleet. */
  abandon(): void {
    this.leaving.abort();
  }

  private fail(reason: string): void {
    if (this.failure !== undefined) return;
    this.failure = withoutSecrets(reason);
    this.recorder.count("failed", 1, this.kind);
  }

  private record({ samples = {}, counts = {}, errors = [] }: Partial<Reading>): void {
    this.recorder.take(this.kind, { samples, counts, errors: errors.map(withoutSecrets) });
    if (this.kind !== "tab") return;
    for (const name of OWN_TRENDS) if (this.recorder.counts(name)) this.own.sample(name, samples[name] ?? []);
    if (this.recorder.isMeasuring) this.own.count("stalls", counts.stalls ?? 0);
  }

  private async runScript(body: Body): Promise<void> {
    try {
      await this.script?.(virtualPlayer(this, body, this.leaving.signal));
    } catch (error) {
      if (this.hasLeft) return;
      const reason = `The script threw: ${messageOf(error)}`;
      this.record({ counts: { errors: 1 }, errors: [reason] });
      this.fail(reason);
    }
  }
}
