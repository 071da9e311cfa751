import { SkeinError } from "../shared/errors.ts";
import { Emitter } from "./emitter.ts";
import type { MotionRule } from "./poses/motion.ts";
import { Pose } from "./poses/pose.ts";
import type { PoseLayer } from "./poses/pose-layer.ts";
import { probe } from "./probe.ts";
import type { Runtime } from "./runtime.ts";
import { type Methods, startWorker, type WorkerHandle, type WorkerSettings } from "./workers/start-worker.ts";

/** The page's handle on a worker that writes a pose channel: what zones and a game's own channels share. */
export abstract class EntityFeed<Events, Api extends Methods<Api>, Notice> extends Emitter<Events> {
  /** @internal */
  readonly layer: PoseLayer;
  /** @internal */
  protected worker!: WorkerHandle<Api, Notice>;
  /** @internal Undefined once disposed. */
  protected cleanups: (() => void)[] | undefined;
  /** @internal */
  readonly runtime: Runtime;

  /** @internal */
  constructor(runtime: Runtime, rule: MotionRule) {
    super();
    const release = runtime.adopt(this);
    this.runtime = runtime;
    this.layer = runtime.addLayer(rule, this);
    this.cleanups = [release, () => runtime.removeLayer(this.layer)];
  }

  /** How many entities are live. */
  get count(): number {
    return this.layer.reader.table.count;
  }

  /** Reads one entity from shared memory, at once. Null if it is not live. */
  pose(id: number, out: Pose = new Pose()): Pose | null {
    return this.layer.readPose(id, out) ? out : null;
  }

  /** Ends the worker, and removes the entities. */
  dispose(): void {
    const { cleanups = [] } = this;
    this.cleanups = undefined;
    for (const cleanup of cleanups) cleanup();
    this.removeListeners();
  }

  /** @internal It runs at once if the feed was disposed while it was opening. */
  protected whenDisposed(cleanup: () => void): void {
    if (this.cleanups === undefined) cleanup();
    else this.cleanups.push(cleanup);
  }

  /** @internal */
  protected async startWorker(settings: Omit<WorkerSettings<Notice>, "onCrash">): Promise<void> {
    this.worker = await this.startOther<Api, Notice>(settings);
  }

  /** @internal A worker that lives and dies with this feed. */
  protected async startOther<OtherApi extends Methods<OtherApi>, OtherNotice>(
    settings: Omit<WorkerSettings<OtherNotice>, "onCrash">,
  ): Promise<WorkerHandle<OtherApi, OtherNotice>> {
    const { runtime } = this;
    const worker = await startWorker<OtherApi, OtherNotice>({
      ...settings,
      runtime,
      onCrash: () => this.dispose(),
    });
    // If the runtime was disposed meanwhile, the first call rejects and says so.
    this.whenDisposed(() => worker.dispose());
    return worker;
  }
}

/** @internal Makes a feed and opens it. If either fails, nothing is left behind and the page is told. */
export async function openFeed<Feed extends { dispose(): void }>(
  runtime: Runtime,
  create: () => Feed,
  open: (feed: Feed) => Promise<void>,
): Promise<Feed> {
  let feed: Feed | undefined;
  try {
    feed = create();
    probe?.watchFeed(feed);
    await open(feed);
    return feed;
  } catch (error) {
    feed?.dispose();
    if (error instanceof SkeinError) runtime.report(error);
    throw error;
  }
}
