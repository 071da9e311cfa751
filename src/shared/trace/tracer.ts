import { SkeinError } from "../errors.ts";
import { Kind, type TraceWriter } from "./trace-ring.ts";

// Every host has it. Tracing reads it for itself, so that it never shows in what a capture records.
declare const performance: { now(): number };

const MAX_NAME_LENGTH = 100;

interface Tracer {
  /** Undefined while no one profiles this thread. */
  writer: TraceWriter | undefined;
  /** Turns this thread's `performance.now()` into the page's. */
  clockOffset: number;
}

const shared = globalThis as Record<symbol, Tracer | undefined>;
const KEY = Symbol.for("skein.tracer");
shared[KEY] ??= { writer: undefined, clockOffset: 0 };

/** This thread's. It is global, so that a profiler that is bundled apart from the game finds the same one. */
export const tracer: Tracer = shared[KEY];

export const traceTime = (): number => performance.now() + tracer.clockOffset;

abstract class Named {
  /** Not the writer itself, whose ring would then outlive the profiler. */
  private writerToken: symbol | undefined;
  private code = 0;

  constructor(
    readonly name: string,
    private readonly kind: Kind,
  ) {
    if (typeof name === "string" && name.length >= 1 && name.length <= MAX_NAME_LENGTH) return;
    throw new SkeinError(
      "bad-argument",
      "A span or a counter has no usable name.",
      `Give 1 to ${MAX_NAME_LENGTH} characters.`,
    );
  }

  protected codeIn(writer: TraceWriter): number {
    if (writer.token !== this.writerToken) this.code = writer.codeOf(this.name, this.kind);
    this.writerToken = writer.token;
    return this.code;
  }
}

/** A named stretch of one thread's time. Make it once; `begin` and `end` then allocate nothing. */
export class Span extends Named {
  private start = Number.NaN;

  constructor(name: string) {
    super(name, Kind.span);
  }

  begin(): void {
    if (tracer.writer !== undefined) this.start = traceTime();
  }

  end(): void {
    const { writer } = tracer;
    if (writer !== undefined && !Number.isNaN(this.start))
      writer.write(this.codeIn(writer), this.start, traceTime() - this.start, 0);
    this.start = Number.NaN;
  }

  /** For a stretch that its owner has timed already, on the page's clock. */
  add(start: number, duration: number): void {
    const { writer } = tracer;
    writer?.write(this.codeIn(writer), start, duration, 0);
  }
}

/** A named number that changes over time. */
export class Counter extends Named {
  constructor(name: string) {
    super(name, Kind.counter);
  }

  set(value: number): void {
    const { writer } = tracer;
    writer?.write(this.codeIn(writer), traceTime(), value, 0);
  }
}

/** A moment with two numbers, from which a profiler joins what happens on different threads. */
export class Mark extends Named {
  constructor(name: string) {
    super(name, Kind.mark);
  }

  set(a: number, b: number): void {
    const { writer } = tracer;
    writer?.write(this.codeIn(writer), traceTime(), a, b);
  }
}
