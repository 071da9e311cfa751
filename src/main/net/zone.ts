import type { Mesh } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type {
  EntityChanges,
  NetApi,
  NetNotice,
  NetSettings,
  ZoneStats,
  ZoneStatus,
} from "../../shared/net-contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { classNumber, type EntityClass, type ZoneEntity } from "../../shared/zone-terms.ts";
import { Emitter } from "../emitter.ts";
import type { Appearance } from "../poses/appearance.ts";
import { EXTRAPOLATED } from "../poses/motion.ts";
import { Pose } from "../poses/pose.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import type { Runtime } from "../runtime.ts";
import { startWorker, type WorkerHandle } from "../workers/start-worker.ts";
import { netSettings, type ZoneOptions } from "./settings.ts";

export interface ZoneEvents {
  status: ZoneStatus;
  /** Spawns and removals, in batches. The first batch lists every live entity. With no listener, no cost. */
  entities: EntityChanges;
}

export interface ZoneAppearance extends Appearance {
  /** Turns the model's -Z the way that it moves, where the dialect carries no rotation. */
  faceVelocity?: boolean;
}

const createNetWorker = () =>
  new Worker(new URL("../../workers/net/entry.ts", import.meta.url), { type: "module", name: "net" });

/**
 * Joins a zone. It resolves once the net worker runs, which then connects, and reconnects for as long
 * as it takes: watch `status`, or await `whenLive`.
 */
export async function connectZone(
  runtime: Runtime,
  url: string | URL,
  options: ZoneOptions = {},
): Promise<Zone> {
  let zone: Zone | undefined;
  try {
    const settings = netSettings(url, options);
    zone = new Zone(runtime);
    await zone.open(settings, options.worker ?? createNetWorker);
    return zone;
  } catch (error) {
    zone?.dispose();
    if (error instanceof SkeinError) runtime.report(error);
    throw error;
  }
}

/** A live zone: the page's handle on the net worker, and on the entities that it delivers. */
export class Zone extends Emitter<ZoneEvents> {
  /** @internal */
  readonly layer: PoseLayer;
  private worker!: WorkerHandle<NetApi, NetNotice>;
  private currentStatus!: ZoneStatus;
  private cleanups: (() => void)[] | undefined;

  /** @internal */
  constructor(private readonly runtime: Runtime) {
    super();
    const release = runtime.adopt(this);
    this.layer = runtime.addLayer(EXTRAPOLATED, this);
    this.cleanups = [release, () => runtime.removeLayer(this.layer), () => runtime.withdraw(this)];
  }

  get status(): Readonly<ZoneStatus> {
    return this.currentStatus;
  }

  /** How many entities are live. */
  get count(): number {
    return this.layer.reader.table.count;
  }

  /** Sets how a class is drawn, in one draw call. Returns the mesh, for `visible`, `layers` and `renderOrder`. */
  draw(entityClass: EntityClass, appearance: ZoneAppearance): Mesh {
    const kind = classNumber(entityClass);
    const mesh = this.layer.draw(kind, appearance);
    this.worker.tell("faceVelocity", [kind, appearance.faceVelocity ?? false]);
    return mesh;
  }

  /** Reads one entity from shared memory, at once. Null if it is not live. */
  pose(id: number, out: Pose = new Pose()): Pose | null {
    return this.layer.readPose(id, out) ? out : null;
  }

  /** The entity's last record in full and unrounded, payload included. Null if it is not live. */
  inspect(id: number): Promise<ZoneEntity | null> {
    return this.worker.call("inspect", [id]);
  }

  /** Like `inspect`, for every live entity. It copies them all: for tools, not for frames. */
  inspectAll(): Promise<ZoneEntity[]> {
    return this.worker.call("inspectAll", []);
  }

  /** `overflows` counts the times that the page fell behind and caught up from the table. */
  async stats(): Promise<ZoneStats & { overflows: number }> {
    return { ...(await this.worker.call("stats", [])), overflows: this.layer.reader.overflows };
  }

  /** Resolves when the zone is live. Rejects only if it is closed first. */
  whenLive(): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = ({ state }: ZoneStatus) => {
        if (state !== "live" && state !== "closed") return;
        stop();
        if (state === "live") resolve();
        else reject(new SkeinError("disposed", "The zone was closed before it was live.", "Connect again."));
      };
      const stop = this.on("status", check);
      check(this.status);
    });
  }

  override on<Name extends keyof ZoneEvents>(
    name: Name,
    listener: (value: ZoneEvents[Name]) => void,
  ): () => void {
    if (name !== "entities") return super.on(name, listener);
    if (!this.hasListeners(name)) this.worker.tell("watchChanges", [true]);
    const stop = super.on(name, listener);
    return () => {
      stop();
      if (!this.hasListeners(name)) this.worker.tell("watchChanges", [false]);
    };
  }

  /** Closes the connection, ends the worker, and removes the entities. */
  dispose(): void {
    const { cleanups } = this;
    if (cleanups === undefined) return;
    this.cleanups = undefined;
    for (const cleanup of cleanups) cleanup();
    this.setStatus({ ...this.status, state: "closed", transport: null });
    this.removeListeners();
  }

  /** @internal */
  async open(settings: NetSettings, create: () => Worker): Promise<void> {
    const worker = await startWorker<NetApi, NetNotice>({
      name: "net",
      create,
      onNotice: (notice) => this.hear(notice),
      onCrash: (error) => {
        this.dispose();
        this.runtime.report(error);
      },
    });
    this.worker = worker;
    // If the runtime was disposed meanwhile, the call below rejects and says so.
    if (this.cleanups === undefined) worker.dispose();
    else this.cleanups.push(() => worker.dispose(), this.runtime.meter.watch(worker));
    await worker.call("open", [settings]);
  }

  private hear(notice: NetNotice): void {
    if (notice.type === "buffer") this.layer.attach(notice.buffer);
    else if (notice.type === "dialect") this.layer.hasSignedIds = notice.dialect === "adr";
    else if (notice.type === "warning") this.runtime.report(unpackError(notice.error) as SkeinError);
    else if (notice.type === "changes") void this.deliverChanges();
    else {
      if (notice.error) this.runtime.report(unpackError(notice.error) as SkeinError, this);
      else this.runtime.withdraw(this);
      this.setStatus(notice.status);
    }
  }

  private setStatus(status: ZoneStatus): void {
    this.currentStatus = status;
    this.emit("status", status);
  }

  private async deliverChanges(): Promise<void> {
    // It fails only when the worker has ended, and the status tells of that.
    const changes = await this.worker.call("takeChanges", []).catch(() => undefined);
    if (changes === undefined || changes.spawned.length + changes.removed.length === 0) return;
    this.emit("entities", {
      removed: Array.from(changes.removed),
      spawned: Array.from(changes.spawned, (id, at) => ({ id, class: changes.spawnedClasses[at]! })),
    });
  }
}
