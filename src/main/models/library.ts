import { SkeinError } from "../../shared/errors.ts";
import { Pacer } from "../pacer.ts";
import { download, type Origin } from "../read-file.ts";
import type { Runtime } from "../runtime.ts";
import type { Methods } from "../workers/start-worker.ts";
import type { Asset } from "./asset.ts";
import { type Importing, importFile } from "./import-file.ts";
import type { ProgressListener } from "./progress.ts";
import { upload } from "./upload.ts";
import { WorkerPool } from "./worker-pool.ts";

export type Tools = Pick<Importing, "importers" | "decoders">;

/** A claim on a file. The file's work ends, or its asset is freed, when the last is released. */
interface Claim {
  asset: Promise<Asset>;
  release(): void;
}

interface Shelf {
  asset: Promise<Asset>;
  listeners: Set<ProgressListener>;
  stop: AbortController;
}

const COMPRESSIONS = ["astc", "bc", "etc1", "etc2", "s3tc", "pvrtc"].map(
  (kind) => `texture-compression-${kind}`,
);
const libraries = new WeakMap<Runtime, Library>();

export function libraryOf(runtime: Runtime): Library {
  if (!libraries.has(runtime)) libraries.set(runtime, new Library(runtime));
  return libraries.get(runtime)!;
}

/** A runtime's loaded files by their addresses, and the workers that read them. */
class Library {
  private readonly shelves = new Map<unknown, Shelf>();
  private readonly pools = new Map<() => Worker, { dispose(): void }>();

  constructor(private readonly runtime: Runtime) {
    runtime.adopt(this);
  }

  claim(origin: Origin, tools: Tools, listener: ProgressListener): Claim {
    // A load that lacks an importer must fail, whatever else has been loaded, and fail no other.
    const kinds = [
      ...tools.importers.map(({ format }) => format),
      ...tools.decoders.map(({ decodes }) => decodes),
    ];
    const key = origin.from instanceof URL ? `${kinds.sort()} ${origin.from}` : origin;
    const shelf = this.shelves.get(key) ?? this.shelve(origin, tools);
    this.shelves.set(key, shelf);
    shelf.listeners.add(listener);
    return {
      asset: shelf.asset,
      release: () => {
        if (!shelf.listeners.delete(listener) || shelf.listeners.size > 0) return;
        this.shelves.delete(key);
        shelf.stop.abort(
          new SkeinError("cancelled", `${origin.name} is no longer wanted.`, "Load it again."),
        );
        shelf.asset.then(
          (asset) => asset.dispose(),
          () => {},
        );
      },
    };
  }

  /** Its loads and models were adopted later, so they have gone already. */
  dispose(): void {
    for (const pool of this.pools.values()) pool.dispose();
  }

  private shelve(origin: Origin, tools: Tools): Shelf {
    const listeners = new Set<ProgressListener>();
    const stop = new AbortController();
    const report: ProgressListener = (...news) => {
      for (const listener of listeners) listener(...news);
    };
    return { listeners, stop, asset: this.read(origin, tools, new Pacer(stop.signal), report) };
  }

  private async read(origin: Origin, tools: Tools, pacer: Pacer, report: ProgressListener): Promise<Asset> {
    let ownBytes = 0;
    const file = await download(origin, pacer.signal, (bytes, total) => {
      ownBytes = bytes;
      report("download", total > 0 ? bytes / total : 0, bytes);
      return pacer.step();
    });
    report("parse", 0, ownBytes);
    const asset = await importFile(file, {
      ...tools,
      pacer,
      gpuFeatures: COMPRESSIONS.filter((feature) => this.runtime.renderer.hasFeature(feature)),
      poolOf: <Api extends Methods<Api>>(name: string, create: () => Worker) => {
        if (!this.pools.has(create)) this.pools.set(create, new WorkerPool<Api>(this.runtime, name, create));
        return this.pools.get(create) as WorkerPool<Api>;
      },
      onFiles: ({ filesRead, files, bytes }) => report("parse", filesRead / (files + 1), ownBytes + bytes),
    });
    for (const warning of asset.facts.warnings) console.warn(warning);
    report("prepare", 0);
    await upload(this.runtime.renderer, asset, pacer, (done) => report("prepare", done)).catch((error) => {
      asset.dispose();
      throw error;
    });
    return asset;
  }
}
