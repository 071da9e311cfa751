// `skein3d/trace`: spans and counters of the game's own, on any thread. Unless a profiler runs, they do nothing.

import { Counter as AnyCounter, Span as AnySpan } from "./tracer.ts";

/** A named stretch of one thread's time. Neither call allocates. */
export type Span = Pick<AnySpan, "begin" | "end">;
/** A named number that changes over time. */
export type Counter = Pick<AnyCounter, "set">;

/** Define it once, and put `begin()` and `end()` around the work. */
export const defineSpan = (name: string): Span => new AnySpan(name);
/** Define it once, and `set` it whenever it changes. */
export const defineCounter = (name: string): Counter => new AnyCounter(name);
