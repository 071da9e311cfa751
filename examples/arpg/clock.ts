import type { Runtime } from "skein3d";

/** The game's time, in seconds. It runs on frames, so nothing happens to the hero while the tab is hidden. */
export class Clock {
  now = 0;
  /** The soonest last. */
  private readonly alarms: { at: number; ring: () => void }[] = [];

  constructor(runtime: Runtime) {
    runtime.on("frame", ({ delta }) => {
      this.now += delta;
      while ((this.alarms.at(-1)?.at ?? Infinity) <= this.now) this.alarms.pop()!.ring();
    });
  }

  after(seconds: number, ring: () => void): void {
    const at = this.now + seconds;
    this.alarms.splice(this.alarms.findLastIndex((alarm) => alarm.at > at) + 1, 0, { at, ring });
  }

  wait(seconds: number): Promise<void> {
    return new Promise((resolve) => this.after(seconds, resolve));
  }

  /** Waits for each round to end before it counts to the next. */
  async every(seconds: number, round: () => Promise<void>): Promise<never> {
    for (;;) {
      await this.wait(seconds);
      await round();
    }
  }
}
