// Injected into each tab of `skein load`, ahead of the page's own scripts. It holds no three.js and none of
// Skein's classes: it works on those of the page, be that Skein's load page or a user's.

import { messageOf } from "../../shared/errors.ts";
import type { Action, Controls, TabProbe, TabReading, TabSettings } from "../../shared/load/contract.ts";
import { messageText, needsZone, perform } from "../../shared/load/controls.ts";
import { Logbook } from "../../shared/load/logbook.ts";
import type { Trend } from "../../shared/load/metrics.ts";
import type { Simulation } from "../lockstep/simulation.ts";
import type { Player } from "../net/player.ts";
import type { Zone } from "../net/zone.ts";
import type { PoseStore } from "../poses/store.ts";
import type { Probe } from "../probe.ts";
import type { Runtime } from "../runtime.ts";
import type { Frame } from "../runtime-types.ts";

const BUSY_TRENDS: Record<string, Trend> = {
  main: "main_busy_percent",
  net: "net_busy_percent",
  physics: "physics_busy_percent",
  nav: "nav_busy_percent",
};
/** The first frames with entities compile shaders, which is part of joining. */
const WARM_UP_FRAMES = 3;
const LONGEST_TITLE = 200;

/** All that a layer asks of its store when nothing is drawn. A real subclass would need three.js. */
const NO_PAGES = { pages: [] };
const IDLE_STORE = { setPageKind() {}, write() {}, flush() {}, dispose() {}, pagesOf: () => NO_PAGES };

class LoadProbe implements Probe, TabProbe, Controls {
  readonly store: PoseStore | undefined;
  private readonly log = new Logbook(0);
  private runtime: Runtime | undefined;
  private zones: Zone[] = [];
  private games: Simulation[] = [];
  private player: Player | undefined;
  private frames = 0;
  private readyFrames = 0;
  private lastFrameAt = 0;
  private isInSharedGame = false;

  constructor(readonly settings: TabSettings) {
    if (settings.drawing === "off") this.store = IDLE_STORE as unknown as PoseStore;
    addEventListener("error", (event) => this.hearUncaught(event.error ?? event.message));
    addEventListener("unhandledrejection", (event) => this.hearUncaught(event.reason));
  }

  watchRuntime(runtime: Runtime): void {
    this.runtime = runtime;
    runtime.on("frame", (frame) => this.noteFrame(frame));
    if (this.store === undefined) return;
    runtime.pick = async () => null;
    // A page may set a `render` of its own, which must stay off too.
    const skip = () => {};
    Object.defineProperty(runtime, "render", { get: () => skip, set: skip });
  }

  watchFeed(feed: object): void {
    const { log } = this;
    if ("whenLive" in feed) {
      const zone = feed as Zone;
      this.zones.push(zone);
      zone.on("message", (bytes) => log.keepMessage(new TextDecoder().decode(bytes)));
      zone.on("status", (status) => {
        log.noteLink(status);
        if (status.state === "closed") this.zones = this.zones.filter((other) => other !== zone);
      });
    } else if ("whenPlaying" in feed) {
      const game = feed as Simulation;
      this.games.push(game);
      game.on("message", (message) => log.keepMessage(message));
      game.on("status", ({ state }) => {
        if (state === "refused" || (state === "connecting" && this.isInSharedGame)) log.fail();
        if (state === "closed") this.games = this.games.filter((other) => other !== game);
      });
    }
  }

  hear(error: Error & { code?: string }): void {
    this.log.error(error.message);
    if (error.code === "worker-crashed") this.log.fail();
  }

  async read(): Promise<TabReading> {
    const { log, frames, runtime } = this;
    this.frames = 0;
    if (log.hasJoined) {
      log.noteWait(performance.now());
      log.count("stalls", frames === 0 ? 1 : 0);
      // A tab that draws nothing looks cheap, so it is flagged and its costs are left out.
      if (frames > 0) this.noteCosts(runtime!);
      await this.noteFeeds();
    }
    const title = document.title.slice(0, LONGEST_TITLE);
    return { ...log.take(), title, cores: navigator.hardwareConcurrency };
  }

  act(action: Action): unknown {
    return perform(this, action);
  }

  move(direction: number[], buttons: number): void {
    this.player = (this.zones[0] ?? needsZone()).play();
    this.player.move.fromArray(direction);
    this.player.buttons = buttons;
  }

  async send(data: unknown): Promise<void> {
    if (this.games[0] !== undefined) this.games[0].send(data);
    else if (this.zones[0] !== undefined) await this.zones[0].send(messageText(data));
    else throw new Error("The page has neither a zone nor a simulation to send to.");
  }

  position() {
    const id = this.player?.id ?? null;
    return id === null ? null : (this.zones[0]?.pose(id)?.position.toArray() ?? null);
  }

  takeMessages(): unknown[] {
    return this.log.takeMessages();
  }

  private noteFrame({ time, lastMainThreadMs }: Frame): void {
    const { log, zones, games } = this;
    const now = performance.now();
    this.frames++;
    if (log.hasJoined) {
      log.sample("frame_ms", time - this.lastFrameAt);
      // A page with a loop of its own does not time its frames.
      if (lastMainThreadMs > 0) log.sample("main_ms", lastMainThreadMs);
      const game = games.find((game) => game.stats().transport !== null);
      this.isInSharedGame ||= game !== undefined;
      if (zones.length > 0) log.notePoses(now, Math.min(...zones.map((zone) => zone.freshAt)));
      else if (game !== undefined) log.noteStep(now, game.steps, game.stats().stepsBehind);
      else if (games.length === 0) log.notePoses(now, 0);
    } else if (zones.every(hasState) && games.every(isPlaying) && ++this.readyFrames > WARM_UP_FRAMES) {
      log.join(now);
    }
    this.lastFrameAt = time;
  }

  private noteCosts(runtime: Runtime): void {
    for (const { name, busyPercent } of runtime.stats().threads) {
      this.log.sample(
        Object.hasOwn(BUSY_TRENDS, name) ? BUSY_TRENDS[name]! : "other_busy_percent",
        busyPercent,
      );
    }
    const { memory } = performance as { memory?: { usedJSHeapSize: number } };
    if (memory !== undefined) this.log.sample("heap_mb", memory.usedJSHeapSize / 1e6);
  }

  private async noteFeeds(): Promise<void> {
    const { log, zones, games } = this;
    const overflows = [...zones, ...games].reduce((sum, { layer }) => sum + layer.reader.overflows, 0);
    log.count("ring_overflows", Math.max(0, log.growth("overflows", overflows)));
    for (const [source, game] of games.entries()) {
      const { transport, inputDelayMs } = game.stats();
      if (transport === null) continue;
      log.noteLink({ state: "live", failures: 0, transport });
      log.noteGame(source, game.status, inputDelayMs);
      const link = await game.linkStats?.().catch(() => undefined);
      if (link !== undefined) log.noteRelay(source, link, performance.now());
    }
    for (const [source, zone] of zones.entries()) {
      // It fails only while the worker is starting or has ended, and the status tells of that.
      const stats = await zone.stats().catch(() => undefined);
      if (stats !== undefined) log.noteZone(source, stats, performance.now());
    }
  }

  private hearUncaught(thrown: unknown): void {
    this.log.error(messageOf(thrown));
    if (!this.log.hasJoined && (thrown as Error | null)?.name === "SkeinError") this.log.fail();
  }
}

function hasState(zone: Zone): boolean {
  return zone.freshAt !== 0;
}

function isPlaying(game: Simulation): boolean {
  return game.status?.state === "playing" || game.status?.state === "paused";
}

/** The command declares it just ahead of this script. */
declare const tabSettings: TabSettings;

if (window === top) Object.assign(globalThis, { __skeinProbe: new LoadProbe(tabSettings) });
