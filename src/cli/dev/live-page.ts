import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync, unwatchFile, watchFile } from "node:fs";
import { sep } from "node:path";
import { messageOf } from "../../shared/errors.ts";
import { type BuiltPage, buildPage, type Companions, readDefaultPage } from "./build-page.ts";
import type { Entry } from "./entry.ts";

const POLL_MS = 150;
/** What mends a build may be a file or a package that does not exist yet, so there is nothing to watch. */
const RETRY_MS = 1000;

/** A page that is built again whenever one of its files changes. Emits `change` when there is news. */
export class LivePage extends EventEmitter<{ change: [] }> {
  /** The last good build, or an empty page. */
  built: BuiltPage;
  /** Differs for each good build. */
  version = "";
  /** Why the newest build failed. */
  error: string | null = null;

  private readonly watched = new Set<string>();
  private building: Promise<void> = Promise.resolve();
  private isQueued = false;
  private isClosed = false;
  private retryTimer?: NodeJS.Timeout;

  static async start(entry: Entry, companions: Companions = {}): Promise<LivePage> {
    const page = new LivePage(entry, companions, await readDefaultPage());
    await page.build();
    return page;
  }

  private constructor(
    private readonly entry: Entry,
    private readonly companions: Companions,
    emptyHtml: string,
  ) {
    super();
    this.built = { html: emptyHtml, files: new Map(), sources: [], warnings: [] };
    this.watch(entry.file);
  }

  /** Polls, which also works where editors replace a file to save it, and on shared drives. */
  watch(path: string): void {
    if (this.isClosed || this.watched.has(path) || path.includes(`${sep}node_modules${sep}`)) return;
    if (!existsSync(path)) return;
    this.watched.add(path);
    watchFile(path, { interval: POLL_MS }, this.queueBuild);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const path of this.watched) unwatchFile(path, this.queueBuild);
    await this.building;
    clearTimeout(this.retryTimer);
  }

  private readonly queueBuild = (): void => {
    if (this.isQueued) return;
    this.isQueued = true;
    this.building = this.building.then(() => {
      this.isQueued = false;
      return this.isClosed ? undefined : this.build();
    });
  };

  private async build(): Promise<void> {
    clearTimeout(this.retryTimer);
    try {
      this.built = await buildPage(this.entry, this.companions);
      this.version = randomUUID();
      this.error = null;
      for (const source of this.built.sources) this.watch(source);
    } catch (error) {
      this.retryTimer = setTimeout(this.queueBuild, RETRY_MS);
      if (this.error === messageOf(error)) return;
      this.error = messageOf(error);
    }
    this.emit("change");
  }
}
