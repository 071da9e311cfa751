// The baker's own instance of Recast. If it runs out of memory, no game's Detour goes with it, and the next bake
// starts another.

import type RecastModule from "@recast-navigation/wasm";

const MOST_BYTES_KEPT = 256 * 2 ** 20;

export type Wasm = typeof RecastModule;

export class Recast {
  static #current: Promise<Recast> | undefined;

  static load(): Promise<Recast> {
    Recast.#current ??= import("@recast-navigation/wasm")
      .then(({ default: instantiate }) => instantiate({ printErr() {} }))
      .then((wasm) => new Recast(wasm));
    return Recast.#current;
  }

  readonly steps: RecastModule.Recast;
  readonly builder: RecastModule.DetourNavMeshBuilder;
  readonly context: RecastModule.rcContext;
  /** How many warnings and errors Recast has logged. It carries on after most, leaving a hole in the mesh. */
  complaints = 0;

  private constructor(readonly wasm: Wasm) {
    this.steps = new wasm.Recast();
    this.builder = new wasm.DetourNavMeshBuilder();
    const logger = new wasm.RecastBuildContextJsImpl();
    logger.log = (category) => {
      if (category !== wasm.RC_LOG_PROGRESS) this.complaints++;
    };
    this.context = new wasm.RecastBuildContext(logger) as unknown as RecastModule.rcContext;
    this.context.enableTimer(false);
    this.context.enableLog(true);
  }

  /** Ends a bake. The next gets a new instance if this one trapped, or has grown large, since it cannot shrink. */
  finish(hasTrapped: boolean, free: () => void): void {
    if (!hasTrapped) free();
    if (hasTrapped || this.wasm.HEAPU8.length > MOST_BYTES_KEPT) Recast.#current = undefined;
  }
}

/** Frees WebAssembly objects, which no garbage collector sees. */
export class Scope {
  readonly #releases: (() => void)[] = [];

  constructor(private readonly wasm: Wasm) {}

  own<T>(object: T, release: (object: T) => void = this.wasm.destroy): T {
    this.#releases.push(() => release(object));
    return object;
  }

  close(): void {
    for (const release of this.#releases.splice(0).reverse()) release();
  }
}
