import type { Mesh } from "three/webgpu";
import { WORLD_RADIUS } from "../../shared/channel/record.ts";
import { checkRange, SkeinError } from "../../shared/errors.ts";
import type { AvatarNotice, SkeletonPlan } from "../../shared/humanoid/contract.ts";
import { Board } from "../../shared/net-board.ts";
import type {
  EntityChanges,
  NetApi,
  NetNotice,
  NetSettings,
  ZoneStats,
  ZoneStatus,
} from "../../shared/net-contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { checkMessageSize, classNumber, type EntityClass, type ZoneEntity } from "../../shared/zone-terms.ts";
import { EntityFeed, openFeed } from "../entity-feed.ts";
import type { Appearance } from "../poses/appearance.ts";
import { EXTRAPOLATED } from "../poses/motion.ts";
import type { Runtime } from "../runtime.ts";
import type { Frame } from "../runtime-types.ts";
import { whenLive } from "../when-live.ts";
import { Player, type PlayOptions, playRequest } from "./player.ts";
import { Playout } from "./playout.ts";
import { netSettings, type ZoneOptions } from "./settings.ts";

/** What a zone tells of. */
export interface ZoneEvents {
  status: ZoneStatus;
  /** Spawns and removals, in batches. The first batch lists every live entity. With no listener, no cost. */
  entities: EntityChanges;
  /** From the zone's game, reliably and in order. `packed` only. */
  message: Uint8Array;
}

/** How one class of a zone's entities is drawn. */
export interface ZoneAppearance extends Appearance {
  /** Turns the model's -Z the way that it moves, in place of any rotation sent. `xr-grid` keeps its own. */
  faceVelocity?: boolean;
}

const createNetWorker = () =>
  new Worker(new URL("../../workers/net/entry.ts", import.meta.url), { type: "module", name: "net" });

/**
 * Joins a zone. It resolves once the net worker runs, which then connects, and reconnects for as long
 * as it takes: watch `status`, or await `whenLive`.
 */
export function connectZone(runtime: Runtime, url: string | URL, options: ZoneOptions = {}): Promise<Zone> {
  return openFeed(
    runtime,
    () => new Zone(runtime, netSettings(url, options)),
    (zone) => zone.open(options),
  );
}

/** A live zone: the page's handle on the net worker, and on the entities that it delivers. */
export class Zone extends EntityFeed<ZoneEvents, NetApi, NetNotice> {
  private currentStatus!: ZoneStatus;
  /** @internal */
  player: Player | undefined;
  /** @internal What draws the avatars, if anything does. */
  avatars: { hear(notice: AvatarNotice): void; dispose(): void } | undefined;
  /** Only while the dialect is `packed`. */
  private playout: Playout | undefined;
  private readonly settings: NetSettings;
  /** The last order on each topic, to be given again to a worker that replaces a dead one. */
  private readonly standingOrders = new Map<string, () => void>();
  /** The entities that listeners have been told of. */
  private readonly announced = new Set<number>();
  /** @internal */
  readonly board: Float64Array;

  /** @internal */
  constructor(runtime: Runtime, settings: NetSettings) {
    super(runtime, EXTRAPOLATED);
    this.settings = settings;
    this.board = settings.board;
    document.addEventListener("visibilitychange", this.releaseControls);
    this.cleanups?.push(runtime.on("frame", this.exchange), () => {
      document.removeEventListener("visibilitychange", this.releaseControls);
      this.avatars?.dispose();
      runtime.withdraw(this);
      this.setStatus({ ...this.status, state: "closed", transport: null });
    });
  }

  get status(): Readonly<ZoneStatus> {
    return this.currentStatus;
  }

  /** `packed`: only entities within this many metres of the camera are sent. */
  get viewRadius(): number {
    return this.board[Board.viewRadius] || Infinity;
  }

  set viewRadius(metres: number) {
    this.board[Board.viewRadius] = checkRange("viewRadius", metres, 1, Infinity) > WORLD_RADIUS ? 0 : metres;
  }

  /** `packed`: seconds on the zone's clock, as of this frame. `shown` is the moment drawn, and `now` the zone's present. */
  clock(out = { shown: 0, now: 0 }): { shown: number; now: number } | null {
    if (this.playout === undefined || this.board[Board.trail] === 0) return null;
    out.shown = this.playout.zoneSeconds;
    out.now = out.shown + this.board[Board.trail]! / 1000;
    return out;
  }

  /** @internal When the newest state that has arrived was true, on the page's clock. 0 until there is one. */
  get freshAt(): number {
    return this.board[Board.freshAt]!;
  }

  /** Gives this page an avatar, now and after each reconnection. Until it leaves, this returns the same player. */
  play(options: PlayOptions = {}): Player {
    if (this.player !== undefined) return this.player;
    this.order("play", [playRequest(options)]);
    const player: Player = new Player(this.worker, () => {
      if (this.player !== player) return;
      this.player = undefined;
      player.id = null;
      this.order("play", [undefined]);
    });
    this.player = player;
    return player;
  }

  /** Sends up to 1,000 bytes to a live packed zone, reliably and in order. Resolves once they are queued. */
  async send(message: Uint8Array | string): Promise<void> {
    if (typeof message !== "string" && !(message instanceof Uint8Array)) {
      throw new SkeinError("bad-argument", `The message is ${message}.`, "Give text or a Uint8Array.");
    }
    const bytes = typeof message === "string" ? new TextEncoder().encode(message) : message.slice();
    checkMessageSize(bytes);
    return this.worker.call("sendMessage", [bytes]);
  }

  /** Sets how a class is drawn, in one draw call. Returns the mesh, for `visible`, `layers` and `renderOrder`. */
  draw(entityClass: EntityClass, appearance: ZoneAppearance): Mesh {
    const kind = classNumber(entityClass);
    const mesh = this.layer.draw(kind, appearance);
    this.order("faceVelocity", [kind, appearance.faceVelocity ?? false], `face ${kind}`);
    return mesh;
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
    return whenLive(this, "zone");
  }

  override on<Name extends keyof ZoneEvents>(
    name: Name,
    listener: (value: ZoneEvents[Name]) => void,
  ): () => void {
    if (name !== "entities") return super.on(name, listener);
    if (!this.hasListeners(name)) this.order("watchChanges", [true]);
    const stop = super.on(name, listener);
    return () => {
      stop();
      if (this.hasListeners(name)) return;
      this.order("watchChanges", [false]);
      this.announced.clear();
    };
  }

  /** @internal */
  async open({ worker: create = createNetWorker, viewRadius = Infinity }: ZoneOptions): Promise<void> {
    this.viewRadius = viewRadius;
    await this.startWorker({
      name: "net",
      create,
      onNotice: (notice) => this.hear(notice),
      onRestart: () => this.reopen(),
    });
    await this.worker.call("open", [this.settings]);
  }

  /** @internal */
  poseAvatars(plan: SkeletonPlan | undefined): void {
    this.order("poseAvatars", [plan]);
  }

  private order<Name extends keyof NetApi>(
    method: Name,
    parameters: Parameters<NetApi[Name]>,
    topic: string = method,
  ): void {
    const give = () => this.worker.tell(method, parameters);
    this.standingOrders.set(topic, give);
    give();
  }

  private reopen(): void {
    this.board[Board.trail] = this.board[Board.freshAt] = 0;
    if (this.player !== undefined) this.player.id = null;
    this.worker.tell("open", [this.settings]);
    for (const give of this.standingOrders.values()) give();
    this.setStatus({ ...this.status, state: "reconnecting", transport: null });
    this.announce({ removed: [...this.announced], spawned: [] });
  }

  private readonly exchange = (frame: Frame): void => {
    const { board, layer, player, playout } = this;
    layer.viewpoint.toArray(board, Board.viewX);
    player?.move.toArray(board, Board.moveX);
    board[Board.buttons] = player?.buttons ?? 0;
    playout?.follow(frame);
    if (playout !== undefined) layer.setRule(playout);
  };

  /** A hidden page has no frames, so a key that was held would stay held. The next frame sets them again. */
  private readonly releaseControls = (): void => {
    this.board.fill(0, Board.moveX, Board.moveX + 3);
    this.board[Board.buttons] = 0;
  };

  private useDialect(dialect: string): void {
    this.layer.hasSignedIds = dialect === "adr";
    this.playout = dialect === "packed" ? new Playout(this.board) : undefined;
    this.layer.setRule(this.playout ?? EXTRAPOLATED);
  }

  private hear(notice: NetNotice): void {
    if (notice.type === "buffer") this.layer.attach(notice.buffer);
    else if (notice.type === "avatar-buffer" || notice.type === "keyframes") this.avatars?.hear(notice);
    else if (notice.type === "dialect") this.useDialect(notice.dialect);
    else if (notice.type === "message") this.emit("message", notice.bytes);
    else if (notice.type === "avatar") {
      if (this.player !== undefined) this.player.id = notice.id;
    } else if (notice.type === "warning") this.runtime.report(unpackError(notice.error) as SkeinError);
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
    if (changes === undefined) return;
    this.announce({
      removed: Array.from(changes.removed),
      spawned: Array.from(changes.spawned, (id, at) => ({ id, class: changes.spawnedClasses[at]! })),
    });
  }

  private announce(changes: EntityChanges): void {
    for (const id of changes.removed) this.announced.delete(id);
    for (const { id } of changes.spawned) this.announced.add(id);
    if (changes.spawned.length + changes.removed.length > 0) this.emit("entities", changes);
  }
}
