// Gives main, the GPU and every worker a trace ring, for as long as anyone profiles the page.

import { allocateTraceRing, TraceWriter } from "../../shared/trace/trace-ring.ts";
import { tracer } from "../../shared/trace/tracer.ts";
import { GPU_TRACK, MAIN_TRACK } from "../../shared/trace/track.ts";
import type { Runtime } from "../runtime.ts";
import { runningThreads, type Thread, watchThreads } from "../workers/threads.ts";
import { GpuPasses } from "./gpu-passes.ts";

export interface TracedRing {
  readonly id: number;
  /** No other has the same: a second physics worker is `physics-2`. */
  readonly name: string;
  readonly buffer: SharedArrayBuffer;
}

const GPU_ENTRIES = 2 ** 14;
/** A page that keeps starting workers must not keep all their rings. */
const ENDED_RINGS_KEPT = 16;

// Global, so that `skein profile` and a page's own HUD, which are bundled apart, share one.
const shared = globalThis as Record<symbol, Tracing | undefined>;
const KEY = Symbol.for("skein.tracing");

export class Tracing {
  readonly rings = new Set<TracedRing>();
  /** The workers that ran already have been given their rings. */
  readonly started: Promise<unknown>;

  private readonly ofThreads = new Map<Thread, TracedRing>();
  private readonly ended: TracedRing[] = [];
  /** Each stops the timing of its runtime. */
  private readonly gpus = new Map<Runtime, () => void>();
  private readonly stopWatching: () => void;
  private gpuWriter: TraceWriter | undefined;
  private lastId = 0;
  private users = 0;

  /** The first user says how many entries a ring holds. Each calls `leave` once. */
  static join(capacity: number): Tracing {
    shared[KEY] ??= new Tracing(capacity);
    shared[KEY].users++;
    return shared[KEY];
  }

  private constructor(private readonly capacity: number) {
    tracer.writer = new TraceWriter(this.addRing(MAIN_TRACK, capacity).buffer);
    this.stopWatching = watchThreads({
      onStart: (thread) => this.trace(thread),
      onEnd: (thread) => this.retire(thread),
    });
    this.started = Promise.allSettled([...runningThreads].map((thread) => this.trace(thread)));
  }

  timeGpu(runtime: Runtime): void {
    if (this.gpus.has(runtime)) return;
    // Made at the first result, so that an adapter without timestamps has no lane.
    const writerOf = () => (this.gpuWriter ??= new TraceWriter(this.addRing(GPU_TRACK, GPU_ENTRIES).buffer));
    const gpu = new GpuPasses(runtime, writerOf);
    const release = runtime.adopt({ dispose: () => this.gpus.get(runtime)?.() });
    this.gpus.set(runtime, () => {
      gpu.dispose();
      release();
      this.gpus.delete(runtime);
    });
  }

  leave(): void {
    if (--this.users > 0) return;
    shared[KEY] = tracer.writer = undefined;
    this.stopWatching();
    for (const stop of this.gpus.values()) stop();
    // It fails only for a worker that has ended.
    for (const thread of this.ofThreads.keys()) thread.useShell((shell) => shell.trace(null)).catch(() => {});
  }

  private trace(thread: Thread): Promise<void> {
    const ring = this.addRing(thread.name, this.capacity);
    this.ofThreads.set(thread, ring);
    return thread.useShell((shell) => shell.trace(ring.buffer));
  }

  private retire(thread: Thread): void {
    this.ended.push(this.ofThreads.get(thread)!);
    this.ofThreads.delete(thread);
    if (this.ended.length > ENDED_RINGS_KEPT) this.rings.delete(this.ended.shift()!);
  }

  private addRing(wanted: string, capacity: number): TracedRing {
    const taken = new Set([...this.rings].map(({ name }) => name));
    let name = wanted;
    for (let copy = 2; taken.has(name); copy++) name = `${wanted}-${copy}`;
    const id = ++this.lastId;
    const ring = { id, name, buffer: allocateTraceRing(capacity, id) };
    this.rings.add(ring);
    return ring;
  }
}
