// How `skein load` sees into a page. It injects a probe before any script runs; otherwise there is none.

import type { SkeinError } from "../shared/errors.ts";
import type { PoseStore } from "./poses/store.ts";
import type { Runtime } from "./runtime.ts";

/** @internal */
export interface Probe {
  /** With drawing off, channels are drained into this, and not onto the GPU. */
  readonly store: PoseStore | undefined;
  watchRuntime(runtime: Runtime): void;
  /** A zone, a simulation or another feed, just before it opens. */
  watchFeed(feed: object): void;
  hear(error: SkeinError): void;
}

/** @internal */
export const probe = (globalThis as { __skeinProbe?: Probe }).__skeinProbe;
