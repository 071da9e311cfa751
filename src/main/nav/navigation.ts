import { checkRange, SkeinError } from "../../shared/errors.ts";
import type { NavApi, NavNotice } from "../../shared/nav/nav-contract.ts";
import { MAX_NAV_FILE_BYTES } from "../../shared/nav/nav-terms.ts";
import { openFeed } from "../entity-feed.ts";
import { type FileSource, type LoadOptions, readFile } from "../read-file.ts";
import type { Runtime } from "../runtime.ts";
import { startWorker } from "../workers/start-worker.ts";
import { NavLine } from "./nav-line.ts";
import { NavMesh } from "./nav-mesh.ts";

/** For `openNavigation`. */
export interface NavigationOptions {
  /** How often agents think and crowds move, from 1/120 to 1/10. Default 1/30. */
  stepSeconds?: number;
  /** Starts a worker of your own, whose file calls `serveNav`. */
  worker?: () => Worker;
}

const NAV_FILE = { noun: "nav file", maxBytes: MAX_NAV_FILE_BYTES };

const createNavWorker = () =>
  new Worker(new URL("../../workers/nav/entry.ts", import.meta.url), { type: "module", name: "nav" });

/** Starts a nav worker. */
export function openNavigation(runtime: Runtime, options: NavigationOptions = {}): Promise<Navigation> {
  return openFeed(
    runtime,
    () => new Navigation(runtime, checkRange("stepSeconds", options.stepSeconds ?? 1 / 30, 1 / 120, 1 / 10)),
    (navigation) => navigation.open(options.worker ?? createNavWorker),
  );
}

/** The page's handle on a nav worker. */
export class Navigation {
  /** @internal */
  line!: NavLine;
  /** @internal */
  readonly meshes = new Set<NavMesh>();
  /** Undefined once disposed. */
  private cleanups: (() => void)[] | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly runtime: Runtime,
    /** @internal */
    readonly stepSeconds: number,
  ) {
    this.cleanups = [runtime.adopt(this)];
  }

  /** Loads a file that `skein bake` wrote. Load one for each size of agent. */
  async load(source: FileSource, options?: LoadOptions): Promise<NavMesh> {
    const { bytes, name } = await readFile(source, NAV_FILE, options);
    const number = this.line.nextNumber();
    return new NavMesh(this, number, { bytes, name }, await this.line.call("load", number, bytes, name));
  }

  /** Ends the worker, and with it every mesh and agent. */
  dispose(): void {
    this.end(new SkeinError("disposed", "This navigation was disposed.", "Open a new one to go on."));
  }

  /** @internal */
  async open(create: () => Worker): Promise<void> {
    const worker = await startWorker<NavApi, NavNotice>({
      name: "nav",
      create,
      onNotice: ({ team, buffer }) => this.line.teams.get(team)?.onBuffer?.(buffer),
      runtime: this.runtime,
      loss: "Its crowds and agents are lost.",
      onRestart: (error) => this.reload(error),
      onCrash: (error) => {
        this.loseTeams(error);
        this.end(error);
      },
    });
    this.line = new NavLine(worker);
    // If the runtime was disposed meanwhile, the next call rejects and says so.
    if (this.cleanups === undefined) this.line.close();
    else this.cleanups.push(() => this.line.close());
    await this.line.open(this.stepSeconds);
  }

  /** Meshes come back from their files. Agents' orders were in the worker alone. */
  private reload(reason: SkeinError): void {
    const { line, meshes } = this;
    line.reopen(
      this.stepSeconds,
      Array.from(meshes, (mesh) => mesh.save()),
    );
    // What a `fail` listener asks for is the new worker's, and stays.
    const lost = [...meshes].flatMap(({ parts }) => [...parts]);
    for (const { number } of meshes) line.queries.rejectAll(number, reason);
    this.loseTeams(reason);
    for (const part of lost) part.dispose();
  }

  /** All are marked before any listener runs, since it may give an order to any. */
  private loseTeams(reason: SkeinError): void {
    const teams = [...this.line.teams.values()];
    for (const team of teams) team.loss = reason;
    for (const team of teams) team.failWalkers();
  }

  private end(reason: SkeinError): void {
    for (const mesh of this.meshes) mesh.end(reason);
    for (const cleanup of this.cleanups ?? []) cleanup();
    this.cleanups = undefined;
  }
}
