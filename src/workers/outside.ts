// All that reaches a worker's code comes through here, so that any worker can be metered, traced, captured
// and rerun without doing anything for it.

import { CALL, SETTLED } from "../shared/capture/capture-file.ts";
import { Rerun, type RerunReport } from "../shared/capture/rerun.ts";
import { emitted, tapping } from "../shared/capture/tap.ts";
import { CHUNK_MS, type TapeFrame, Taping } from "../shared/capture/taping.ts";
import type { Clock } from "../shared/clock.ts";
import type { PhysicsPort } from "../shared/physics/remote/messages.ts";
import { Span, traceTime } from "../shared/trace/tracer.ts";
import { type CallResult, packError } from "../shared/worker-contract.ts";
import { hostClock } from "./host-clock.ts";

export type Methods = Record<string, (...parameters: unknown[]) => unknown>;

/** How long a rerun waits for a call that had finished by this point of the capture. */
const CALL_PATIENCE_MS = 10_000;
const TIMER = new Span("timer");

export class Outside implements Clock {
  /** It wraps. */
  busyMicroseconds: Int32Array = new Int32Array(1);
  methods: Methods = {};
  hasBeenCalled = false;

  private readonly real = hostClock();
  private readonly spans = new Map<string, Span>();
  private taping: Taping | undefined;
  private rerun: Rerun | undefined;
  /** Only in a rerun, where the capture calls them. */
  private readonly handlers = new Map<number, (value: unknown) => void>();
  private secret: string | undefined;
  private nextSource = 0;
  private nextCall = 0;
  /** Raised by a snapshot. What was awaited before it is then never delivered. */
  private era = 0;

  constructor(private readonly onTrap: (trap: unknown) => void) {}

  /** There is no socket, page or other thread, and nothing should be opened. */
  get isRerun(): boolean {
    return this.rerun !== undefined;
  }

  /** Milliseconds on the page's `performance.now()` clock. */
  readonly now = (): number => this.rerun?.now() ?? this.taping?.now(traceTime()) ?? traceTime();

  readonly after = (milliseconds: number, action: () => void): (() => void) => {
    const source = this.nextSource;
    const fire = this.source(TIMER, this.rerun ? () => this.handlers.delete(source) && action() : action);
    return this.rerun ? () => void this.handlers.delete(source) : this.real.after(milliseconds, fire);
  };

  /** Wraps the handler of something that comes from outside. `name` is that of its spans. */
  arrival<Value = void>(name: string, handler: (value: Value) => void): (value: Value) => void {
    return this.source(this.spanOf(name), handler);
  }

  /** Captures get passed around, so the text of any field with this name is left out of them. */
  conceal(field: string): void {
    this.secret = field;
  }

  /** Use what this returns in place of a port that the page has sent. `name` is that of its messages' spans. */
  port(name: string, port: PhysicsPort | undefined): PhysicsPort {
    const listeners = new Set<(event: { data: unknown }) => void>();
    const arrive = this.arrival(name, (data: unknown) => {
      for (const listener of listeners) listener({ data });
    });
    const real = this.rerun ? undefined : (port as MessagePort);
    if (real) real.onmessage = ({ data }) => arrive(data);
    return {
      postMessage(message, transfer) {
        emitted(message);
        real?.postMessage(message, transfer);
      },
      addEventListener: (_, listener) => void listeners.add(listener),
      removeEventListener: (_, listener) => void listeners.delete(listener),
    };
  }

  async call(method: string, parameters: unknown[]): Promise<CallResult> {
    const number = this.nextCall++;
    const { taping } = this;
    this.hasBeenCalled = true;
    let result: CallResult;
    try {
      const value = this.handle(CALL, this.spanOf(method), () => this.methods[method]!(...parameters), [
        method,
        parameters,
      ]);
      const isLater = value instanceof Promise;
      result = {
        value: isLater ? await value.finally(() => taping?.event(SETTLED, traceTime(), number)) : value,
      };
    } catch (thrown) {
      // After a trap, the module's memory cannot be trusted for any later call.
      if (thrown instanceof WebAssembly.RuntimeError) this.onTrap(thrown);
      result = { error: packError(thrown) };
    }
    if (taping === this.taping) emitted(result);
    return result;
  }

  /** With `snapshot`, the thread starts afresh from it, by its own `resume`. */
  startTaping(send: (frame: TapeFrame) => void, snapshot?: unknown[]): Promise<CallResult> | undefined {
    let cancelFlush = () => {};
    const taping = new Taping((frame) => {
      if (frame.isLast) {
        tapping.tap = this.taping = undefined;
        cancelFlush();
      }
      send(frame);
    });
    // A thread that goes quiet has no next event to close its chunk, and may be ended without warning.
    const flushOften = () => {
      cancelFlush = this.real.after(CHUNK_MS, flushOften);
      taping.flush();
    };
    flushOften();
    taping.secret = this.secret;
    tapping.tap = this.taping = taping;
    if (snapshot === undefined) return undefined;
    this.era++;
    this.nextSource = this.nextCall = 0;
    return this.call("resume", snapshot);
  }

  get isTaping(): boolean {
    return this.taping !== undefined;
  }

  stopTaping(): void {
    this.taping?.close(true);
  }

  /** For a thread that is about to die, so that its capture holds the event that killed it. */
  flushTape(): void {
    this.taping?.flush();
  }

  startRerun(frames: Uint8Array[], isRealTime: boolean, pulse?: Int32Array): Promise<RerunReport> {
    const rerun = new Rerun();
    tapping.tap = this.rerun = rerun;
    const calls = new Map<number, Promise<unknown>>();
    const sleep = (milliseconds: number) =>
      new Promise<void>((resolve) => this.real.after(milliseconds, resolve));
    return rerun.play(frames, isRealTime, {
      now: traceTime,
      sleep,
      pulse,
      deliver: (source, value) => {
        if (source === CALL) calls.set(this.nextCall, this.call(...(value as [string, unknown[]])));
        else if (source === SETTLED) return this.patiently(calls, value as number);
        else this.handlers.get(source)?.(value);
      },
    });
  }

  private patiently(calls: Map<number, Promise<unknown>>, number: number): Promise<unknown> {
    const call = calls.get(number);
    calls.delete(number);
    return new Promise((resolve) => {
      const cancel = this.real.after(CALL_PATIENCE_MS, () => {
        // The thread has parted from the capture, and each further call could cost as long.
        calls.clear();
        resolve(undefined);
      });
      void Promise.resolve(call).then(resolve).then(cancel);
    });
  }

  private source<Value>(span: Span, handler: (value: Value) => void): (value?: Value) => void {
    const source = this.nextSource++;
    const { era } = this;
    const deliver = (value?: unknown) =>
      void this.handle(source, span, handler as (value: unknown) => void, value);
    if (this.rerun === undefined) return (value) => void (era === this.era && deliver(value));
    this.handlers.set(source, deliver);
    return () => {};
  }

  private handle<Result>(
    source: number,
    span: Span,
    handler: (value: unknown) => Result,
    value: unknown,
  ): Result {
    const start = traceTime();
    this.taping?.event(source, start, value);
    try {
      return handler(value);
    } finally {
      const duration = traceTime() - start;
      this.busyMicroseconds[0]! += Math.round(1000 * duration);
      span.add(start, duration);
    }
  }

  private spanOf(name: string): Span {
    if (!this.spans.has(name)) this.spans.set(name, new Span(name));
    return this.spans.get(name)!;
  }
}
