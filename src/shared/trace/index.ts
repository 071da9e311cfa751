// `skein3d/trace`: spans and counters of the game's own, on any thread. Unless a profiler runs, they do nothing.

import { Counter as AnyCounter, Span as AnySpan } from "./tracer.ts";

export type Span = Pick<AnySpan, "begin" | "end">;
export type Counter = Pick<AnyCounter, "set">;

/** Define it once, and put `begin()` and `end()` around the work. */
export const defineSpan = (name: string): Span => new AnySpan(name);
export const defineCounter = (name: string): Counter => new AnyCounter(name);
