import { SkeinError } from "../../shared/errors.ts";
import { PLANNING, type PlanFile } from "../../shared/planner/contract.ts";
import { toPlanFile } from "../../shared/planner/files.ts";
import { MAX_FILE_BYTES } from "../../shared/planner/terms.ts";
import { openFeed } from "../entity-feed.ts";
import { type FileSource, type LoadOptions, readFile } from "../read-file.ts";
import type { Runtime } from "../runtime.ts";
import { startWorker } from "../workers/start-worker.ts";
import { PlanDomain } from "./plan-domain.ts";
import { PlannerLine, type ScriptWorker } from "./planner-line.ts";

/** For `openPlanner`. */
export interface PlannerOptions {
  /** Starts a worker of your own, whose file calls `servePlanner()`. */
  worker?: () => Worker;
}

/** A file, its text (which starts with `{`), or what it parses to. */
export type PlanSource = FileSource | object;

/** For `planner.load`. */
export interface LoadDomainOptions extends LoadOptions {
  /** It is merged into the domain. */
  problem?: PlanSource;
}

const createScriptWorker = () =>
  new Worker(new URL("../../workers/script/entry.ts", import.meta.url), { type: "module", name: "script" });

/** Starts a script worker that plans. */
export function openPlanner(runtime: Runtime, options: PlannerOptions = {}): Promise<Planner> {
  return openFeed(
    runtime,
    () => new Planner(runtime),
    (planner) => planner.open(options.worker ?? createScriptWorker),
  );
}

/** The page's handle on the planner in a script worker. */
export class Planner {
  /** @internal */
  line!: PlannerLine;
  /** @internal */
  readonly domains = new Set<PlanDomain>();
  /** Undefined once disposed. */
  private cleanups: (() => void)[] | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly runtime: Runtime,
  ) {
    this.cleanups = [runtime.adopt(this)];
  }

  /** Compiles a domain, or a species file, in the worker. */
  async load(source: PlanSource, { problem, signal }: LoadDomainOptions = {}): Promise<PlanDomain> {
    const reading = [readSource(source, "domain", signal)];
    if (problem !== undefined) reading.push(readSource(problem, "problem", signal));
    const files = await Promise.all(reading);
    const number = this.line.nextId();
    return new PlanDomain(this, number, files, await this.line.worker.call("loadDomain", [number, files]));
  }

  /** Ends the worker, and with it every domain and agent. */
  dispose(): void {
    this.end(new SkeinError("disposed", "This planner was disposed.", "Open a new one to go on."));
  }

  /** @internal */
  async open(create: () => Worker): Promise<void> {
    const worker: ScriptWorker = await startWorker({
      name: "script",
      create,
      onNotice: (answers) => this.line.receive(answers),
      runtime: this.runtime,
      loss: "Its executors and their agents are lost.",
      onRestart: (error) => this.reload(error),
      onCrash: (error) => this.end(error),
    });
    this.line = new PlannerLine(worker);
    // If the runtime was disposed meanwhile, the next call rejects and says so.
    if (this.cleanups === undefined) worker.dispose();
    else this.cleanups.push(() => worker.dispose());
    await worker.call("need", [PLANNING]);
  }

  /** Domains come back from their files. What agents believed was in the worker alone. */
  private reload(reason: SkeinError): void {
    const { line } = this;
    line.worker.tell("need", [PLANNING]);
    for (const { number, files } of this.domains) line.worker.tell("loadDomain", [number, files]);
    line.forgetOrders();
    for (const part of [...this.domains].flatMap(({ parts }) => [...parts])) part.end(reason);
  }

  private end(reason: SkeinError): void {
    for (const domain of this.domains) domain.end(reason);
    for (const cleanup of this.cleanups ?? []) cleanup();
    this.cleanups = undefined;
  }
}

async function readSource(source: PlanSource, noun: string, signal?: AbortSignal): Promise<PlanFile> {
  const isFile =
    typeof source === "string"
      ? !/^\s*\{|\n/.test(source)
      : [URL, Blob, ArrayBuffer, Uint8Array].some((type) => source instanceof type);
  if (!isFile) return toPlanFile(source, `The ${noun}`);
  const { name, bytes } = await readFile(
    source as FileSource,
    { noun, maxBytes: MAX_FILE_BYTES },
    { signal },
  );
  return { name, content: bytes };
}
