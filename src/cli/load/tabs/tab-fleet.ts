import { messageOf, SkeinError } from "../../../shared/errors.ts";
import type { Drawing, Seat, TabSettings } from "../../../shared/load/contract.ts";
import { launchForCommand } from "../../browser/launch.ts";
import { printWarning } from "../../output.ts";
import { type Body, type BodyListener, type Fleet, THIS_MACHINE } from "../fleet.ts";
import type { Game } from "../game.ts";
import type { Generator } from "../generator.ts";
import type { Recorder } from "../recorder.ts";
import type { Target } from "../target/target.ts";
import { type BrowserLine, connectTo, lineThrough } from "./devtools.ts";
import { buildSite, readProbe, SITE_URL, type Site } from "./site.ts";
import type { WindowSize } from "./tab.ts";
import { TabHost } from "./tab-host.ts";

interface TabFleetSettings {
  draw: Drawing;
  connect?: string[];
  game: Game | undefined;
  target: Target;
  recorder: Recorder;
  generator: Generator;
}

const SIZES: Record<Drawing, WindowSize> = {
  off: { width: 320, height: 180 },
  low: { width: 320, height: 180 },
  full: { width: 1920, height: 1080 },
};
const LOOPBACK_NAME = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Tabs in a browser of the command's own, or spread evenly over those of `--connect`. */
export class TabFleet implements Fleet {
  static async open(settings: TabFleetSettings): Promise<TabFleet> {
    const { connect, game, target } = settings;
    const [probe, site] = await Promise.all([readProbe(), target.pageUrl ? undefined : buildSite(game)]);
    const hosts: TabHost[] = [];
    try {
      if (connect === undefined) hosts.push(new TabHost(THIS_MACHINE, await launch(), settings));
      for (const endpoint of connect ?? []) {
        hosts.push(new TabHost(new URL(endpoint).host, await reach(endpoint, target), settings));
      }
    } catch (error) {
      await Promise.all(hosts.map((host) => host.close()));
      throw error;
    }
    return new TabFleet(settings, hosts, probe, site);
  }

  private constructor(
    private readonly settings: TabFleetSettings,
    private readonly hosts: TabHost[],
    private readonly probe: string,
    private readonly site: Site | undefined,
  ) {}

  async start(seat: Seat, listener: BodyListener): Promise<Body | null> {
    const { site } = this;
    const { draw: drawing, game } = this.settings;
    const [host] = this.hosts.filter(({ isGone }) => !isGone).sort((a, b) => a.load - b.load);
    if (host === undefined) throw new Error("No browser is left to open it in.");
    const tabSettings: TabSettings = { drawing, isLockstep: game !== undefined, seat: site && seat };
    const script = `{ const tabSettings = ${JSON.stringify(tabSettings)};\n${this.probe}\n}`;
    return host.open({ url: site ? SITE_URL : seat.url, script, size: SIZES[drawing], site }, listener);
  }

  async poll(): Promise<void> {
    await Promise.all(this.hosts.map((host) => host.poll()));
  }

  async close(): Promise<void> {
    await Promise.all(this.hosts.map((host) => host.close()));
  }
}

async function launch(): Promise<BrowserLine> {
  return lineThrough(await launchForCommand());
}

async function reach(endpoint: string, { pageUrl, serverUrl }: Target): Promise<BrowserLine> {
  const { host, hostname } = new URL(endpoint);
  if (!LOOPBACK_NAME.test(hostname) && LOOPBACK_NAME.test(new URL(pageUrl ?? serverUrl).hostname)) {
    printWarning(
      `Tabs on ${host} cannot reach this machine's loopback. Give an address that they can, or --host.`,
    );
  }
  return connectTo(endpoint).catch((cause) => {
    throw new SkeinError(
      "connect-failed",
      `No browser answers at ${host} (${messageOf(cause).split("\n")[0]}).`,
      "Give a Playwright server's ws:// address, or the http:// address of a browser's DevTools port.",
      { cause },
    );
  });
}
