// A kind of thread that Skein does not have, whose output follows chance and the clock.

import { captured, emitted } from "../../src/shared/capture/tap.ts";

export function dice(context, isLoaded = false) {
  return {
    async roll(count, gapMs) {
      let total = 0;
      for (let roll = 0; roll < count; roll++) {
        await new Promise((resolve) => context.after(gapMs, resolve));
        total += captured(Math.random()) + Number(isLoaded);
        emitted([context.now(), total]);
      }
      return total;
    },
    spin() {
      for (;;);
    },
    refuseLater() {
      context.after(0, () => this.refuse());
    },
    refuse() {
      throw new RangeError("no");
    },
  };
}
