const TICK_MS = 16;

/** Timers for very many agents: all that fall due in one tick share one of the browser's. */
export class Alarms {
  private readonly ticks = new Map<number, { actions: Set<() => void>; timer: number }>();

  /** Returns a function that cancels it. */
  after(seconds: number, action: () => void): () => void {
    const now = performance.now();
    const tick = Math.ceil((now + 1000 * seconds) / TICK_MS);
    let due = this.ticks.get(tick);
    if (due === undefined) {
      const ring = () => {
        this.ticks.delete(tick);
        for (const each of actions) each();
      };
      due = { actions: new Set(), timer: setTimeout(ring, Math.ceil(tick * TICK_MS - now)) };
      this.ticks.set(tick, due);
    }
    const { actions, timer } = due;
    actions.add(action);
    return () => {
      if (!actions.delete(action) || actions.size > 0) return;
      clearTimeout(timer);
      if (this.ticks.get(tick) === due) this.ticks.delete(tick);
    };
  }
}
