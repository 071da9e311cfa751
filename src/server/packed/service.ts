import type { Players } from "../players/players.ts";
import type { Line, Service, Session } from "../zone/peer.ts";
import type { World } from "../zone/world.ts";
import { Census } from "./census.ts";
import { Chooser } from "./chooser.ts";
import type { Handles } from "./handles.ts";
import { Model } from "./model.ts";
import { precisionFor } from "./quantise.ts";
import { PackedSession } from "./session.ts";
import { SharedSkeleton } from "./skeleton-feed.ts";
import { SpatialIndex } from "./spatial-index.ts";
import { StateWriter } from "./state-writer.ts";

interface PackedSettings {
  toleranceMetres: number;
  bytesPerSecond: number;
  evictAfterMs: number;
}

/** Changes may take this share of a budget. The rest is for spawns and repairs. */
const COMFORTABLE_LOAD = 0.75;
const LOAD_SMOOTHING = 0.2;
/** How far the tolerance may move in one tick. */
const TOLERANCE_STEP = 0.02;
/** Beyond this, changes grow about as fast as they become fewer. */
const LOOSEST_FACTOR = 8;

/** A zone's packed dialect: all the work that its clients share. */
export class PackedService implements Service {
  readonly model: Model;
  readonly handles: Handles;
  readonly index: SpatialIndex;
  readonly chooser: Chooser;
  readonly writer: StateWriter;
  /** By player. */
  readonly skeletons = new Map<number, SharedSkeleton>();
  tickStartedAt = 0;
  /** How long the last tick took. */
  tickMs = 0;
  backlogMs = 0;
  private readonly census: Census;
  private readonly sessions = new Set<PackedSession>();
  private load = 0;

  constructor(
    private readonly world: World,
    readonly players: Players,
    readonly settings: PackedSettings,
    readonly now: () => number = () => performance.now(),
  ) {
    this.model = new Model(precisionFor(settings.toleranceMetres));
    this.model.tolerance = settings.toleranceMetres;
    this.census = new Census(world, this.model);
    this.handles = this.census.handles;
    this.index = new SpatialIndex(this.model, this.handles.live);
    this.chooser = new Chooser(this.model);
    this.writer = new StateWriter(this.model, this.handles);
  }

  open(line: Line): Session {
    const session = new PackedSession(this, line);
    this.sessions.add(session);
    return session;
  }

  forget(session: PackedSession): void {
    this.sessions.delete(session);
  }

  tick(): void {
    const { world, model, sessions } = this;
    this.tickStartedAt = this.now();
    for (const session of sessions) session.act();
    world.advance();
    this.backlogMs = 0;
    if (sessions.size === 0) return;
    model.startTick(world.tick);
    this.census.take();
    this.observeAvatars();
    let lightestLoad = Infinity;
    for (const session of sessions) {
      session.send();
      lightestLoad = Math.min(lightestLoad, session.load);
      this.backlogMs = Math.max(this.backlogMs, session.backlogMs);
    }
    if (lightestLoad < Infinity) this.fitTolerance(lightestLoad);
    this.tickMs = this.now() - this.tickStartedAt;
    this.census.fitTo(this.tickMs);
  }

  private observeAvatars(): void {
    const { skeletons } = this;
    const { avatars, tick } = this.world;
    for (const state of avatars.states.slice(0, avatars.count)) {
      if (!skeletons.has(state.player)) skeletons.set(state.player, new SharedSkeleton(state.player));
      skeletons.get(state.player)!.observe(state, tick);
    }
    for (const skeleton of skeletons.values()) if (skeleton.tick !== tick) skeletons.delete(skeleton.player);
  }

  /** When no client can take every change, fewer changes for all beat some for each. */
  private fitTolerance(load: number): void {
    const { model, settings } = this;
    this.load += LOAD_SMOOTHING * (load - this.load);
    const excess = Math.max(-1, Math.min(1, 3 * (this.load / COMFORTABLE_LOAD - 1)));
    const fitted = Math.min(
      LOOSEST_FACTOR * settings.toleranceMetres,
      model.tolerance * (1 + TOLERANCE_STEP * excess),
    );
    model.tolerance = Math.max(settings.toleranceMetres, fitted);
  }
}
