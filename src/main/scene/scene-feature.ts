import type { Runtime } from "../runtime.ts";

/** What lives until it, or its runtime, is disposed. */
export abstract class SceneFeature {
  /** @internal */
  protected readonly runtime: Runtime;
  private cleanups: (() => void)[] = [];

  /** @internal */
  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  dispose(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }

  /** @internal Call it last in the constructor, once the options have passed their checks. */
  protected live(...cleanups: (() => void)[]): void {
    this.cleanups = [this.runtime.adopt(this), ...cleanups];
  }
}
