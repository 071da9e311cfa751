// Times each render and compute pass of some frames. It imports nothing of three.js, so that it can be
// injected into a page that has its own.

import type { Camera, Object3D, RenderTarget, WebGPURenderer } from "three/webgpu";
import { Kind, type TraceWriter } from "../../shared/trace/trace-ring.ts";
import type { Runtime } from "../runtime.ts";

/** What three.js's `GPUTimer` calls. A timer covers the passes inside its own, such as a shadow map's. */
interface Timers {
  beginTimer(): unknown;
  endTimer(timer: unknown): Promise<{ delta: number } | null>;
}

type Computation = { name?: string };

/** The calls that a renderer makes to its inspector. */
interface Hooks {
  beginRender(id: string, scene: Object3D, camera: Camera, target: RenderTarget | null): void;
  finishRender(id: string): void;
  beginCompute(id: string, nodes: Computation | Computation[]): void;
  finishCompute(id: string): void;
}

interface Pass {
  name: string;
  timer: unknown;
  milliseconds?: Promise<number | undefined>;
  inner: Pass[];
}

/** Reading timestamps back costs main, and three.js allocates for it, so not every frame is timed. */
const SAMPLE_MS = 250;
/** Readers tell frames apart by it. */
const FRAME_GAP_MS = 0.01;

export class GpuPasses {
  private readonly stopListening: () => void;
  private unhook: (() => void) | undefined;
  private passes: Pass[] = [];
  private sampledAt = Number.NEGATIVE_INFINITY;
  private isReading = false;
  private busyUntil = 0;

  constructor(
    runtime: Runtime,
    private readonly writerOf: () => TraceWriter,
  ) {
    this.stopListening = runtime.on("frame", (frame) => {
      if (this.unhook !== undefined) void this.finishSample();
      else if (!this.isReading && frame.time - this.sampledAt >= SAMPLE_MS)
        this.startSample(runtime.renderer);
    });
  }

  dispose(): void {
    this.stopListening();
    this.unhook?.();
  }

  private startSample(renderer: WebGPURenderer): void {
    const timers = renderer.backend as unknown as Timers;
    const hooks = renderer.inspector as unknown as Hooks;
    const open: Pass[] = [];
    const begin = (name: string) => {
      const pass = { name, timer: timers.beginTimer(), inner: [] };
      (open.at(-1)?.inner ?? this.passes).push(pass);
      open.push(pass);
    };
    const finish = () => {
      const pass = open.pop();
      if (pass) pass.milliseconds = timers.endTimer(pass.timer).then((timing) => timing?.delta);
    };
    const restores = [
      listenTo(hooks, "beginRender", (_, scene, __, target) => begin(renderName(scene, target))),
      listenTo(hooks, "beginCompute", (_, nodes) => begin([nodes].flat().at(-1)?.name || "compute")),
      listenTo(hooks, "finishRender", finish),
      listenTo(hooks, "finishCompute", finish),
    ];
    this.sampledAt = performance.now();
    this.unhook = () => {
      for (const restore of restores) restore();
      // A pass that threw never finished.
      while (open.length > 0) finish();
      this.unhook = undefined;
    };
  }

  private async finishSample(): Promise<void> {
    const { passes } = this;
    this.unhook!();
    this.passes = [];
    this.isReading = true;
    // The GPU's clock cannot be compared with the page's, so the passes are laid end to end from the frame's start.
    this.busyUntil = await this.write(
      passes,
      Math.max(this.sampledAt, this.busyUntil + FRAME_GAP_MS),
      Infinity,
    );
    this.isReading = false;
  }

  /** Returns when the last ends. */
  private async write(passes: Pass[], from: number, limit: number): Promise<number> {
    let start = from;
    for (const { name, milliseconds, inner } of passes) {
      const measured = await milliseconds;
      if (measured === undefined || measured < 0) continue;
      const duration = Math.max(0, Math.min(measured, limit - start));
      await this.write(inner, start, start + duration);
      const writer = this.writerOf();
      writer.write(writer.codeOf(name, Kind.span), start, duration, 0);
      start += duration;
    }
    return start;
  }
}

function renderName(scene: Object3D, target: RenderTarget | null): string {
  return scene.name || target?.texture?.name || ("isScene" in scene ? "scene" : "full screen");
}

/** Calls `listener` before a method. Returns a function that undoes it. */
function listenTo<Name extends keyof Hooks>(hooks: Hooks, name: Name, listener: Hooks[Name]): () => void {
  const original = hooks[name];
  hooks[name] = (...parameters: unknown[]) => {
    Reflect.apply(listener, undefined, parameters);
    Reflect.apply(original, hooks, parameters);
  };
  return () => {
    hooks[name] = original;
  };
}
