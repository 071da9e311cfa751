import { SkeinError } from "../../../shared/errors.ts";
import type { LinkSettings, ZoneAddress, ZoneStatus } from "../../../shared/net-contract.ts";
import { PROBE_BYTES } from "../../../shared/wire/datagram.ts";
import { STANDARD_ZONE_CAPACITY } from "../../../shared/zone-terms.ts";
import { dial } from "./dial.ts";
import { discover } from "./discovery.ts";
import type { Link, NetHost } from "./host.ts";

const FIRST_RETRY_MS = 125;
const SLOWEST_RETRY_MS = 8000;
/** A link that ends sooner counts as a failure, so that a flapping zone is not hammered. */
const STABLE_MS = 3000;
const WATCH_MS = 500;
const SILENT_CHECKS_LIMIT = 60;
/**
 * While a tab is frozen, the browser queues all that arrives, and a minute's worth takes seconds to read.
 * After this thread has stood still for this long, a new link is the quicker way to the present.
 */
const FROZEN_MS = 5000;
const THAWED = Symbol("thawed");
const PROBE = new Uint8Array(PROBE_BYTES);

type Ending = string | SkeinError | typeof THAWED;

interface ConnectionListener {
  /** A new link is about to deliver. */
  onLink(address: ZoneAddress): void;
  onDatagram(bytes: Uint8Array): void;
  onStatus(status: ZoneStatus, error?: SkeinError): void;
}

/** Keeps one link to a zone, a relay or a streamer open, for as long as it takes. */
export class Connection {
  private status: ZoneStatus;
  private link: Link | undefined;
  private isClosed = false;
  private endLink: (ending: Ending) => void = () => {};

  constructor(
    private readonly host: NetHost,
    private readonly settings: LinkSettings,
    private readonly listener: ConnectionListener,
  ) {
    const { target } = settings;
    const isList = "shardsUrl" in target;
    this.status = {
      state: "connecting",
      transport: null,
      url: isList ? target.shardsUrl : (target.webtransport ?? target.websocket ?? ""),
      name: isList ? (target.shardName ?? "") : target.name,
      capacity: STANDARD_ZONE_CAPACITY,
      failures: 0,
    };
  }

  /** Resolves after `close`. */
  async run(): Promise<void> {
    this.report({});
    let setbacks = 0;
    while (!this.isClosed) {
      const { error, liveMs } = await this.session();
      if (this.isClosed) return;
      if (error === undefined) continue;
      setbacks = liveMs >= STABLE_MS ? 0 : setbacks + 1;
      this.report({ state: "reconnecting", transport: null, failures: this.status.failures + 1 }, error);
      // The random part keeps a zone's clients from all returning at once.
      const wait =
        Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** setbacks) * (0.5 + this.host.random() / 2);
      await new Promise<void>((resolve) => this.host.after(wait, resolve));
    }
  }

  send(bytes: Uint8Array): void {
    this.link?.send(bytes);
  }

  /** Ends the present link for this reason. Another is tried, as after any failure. */
  fail(error: SkeinError): void {
    this.endLink(error);
  }

  close(): void {
    this.isClosed = true;
    this.link?.close();
  }

  private async session(): Promise<{ error?: SkeinError; liveMs: number }> {
    const { host, settings } = this;
    let address: ZoneAddress;
    try {
      address =
        "shardsUrl" in settings.target
          ? await discover(host, settings.target, settings.server)
          : settings.target;
      this.link = await dial(host, address, settings);
    } catch (error) {
      if (error instanceof SkeinError) return { error, liveMs: 0 };
      throw error;
    }

    const { link } = this;
    const start = host.now();
    const reason = this.isClosed ? "it was closed" : await this.receive(link, address);
    link.close();
    if (reason === THAWED) return { liveMs: host.now() - start };
    if (reason instanceof SkeinError) return { error: reason, liveMs: 0 };
    const error = new SkeinError(
      "connection-lost",
      `The connection to ${link.url} ended: ${reason}.`,
      `Skein reconnects by itself; if it cannot, check that the ${settings.server} is running.`,
    );
    return { error, liveMs: host.now() - start };
  }

  /** Resolves with why the link ended. */
  private receive(link: Link, address: ZoneAddress): Promise<Ending> {
    const { name, capacity = STANDARD_ZONE_CAPACITY } = address;
    // A streamer may be anyone's: it need not read, and has nothing to say while its scene stands still.
    const isProbed = this.settings.server !== "streamer";
    let silentChecks = 0;
    let lastCheck = this.host.now();
    const wasFrozen = () => this.host.now() - lastCheck > FROZEN_MS;

    return new Promise((resolve) => {
      let state: "greeting" | "live" | "ended" = "greeting";
      const end = (ending: Ending) => {
        state = "ended";
        cancelWatch();
        resolve(ending);
      };
      // A zone's first word may be a refusal, so the link is live only after that word, or a silence.
      const goLive = () => {
        if (state !== "greeting") return;
        state = "live";
        this.report({ state, transport: link.transport, url: link.url, name, capacity, failures: 0 });
      };
      // Silence alone proves little, since an empty zone may send nothing. A probe lets the transport decide.
      // Probes also tell Skein's own zone that this thread still reads, which the transport cannot know.
      const watch = () => {
        if (wasFrozen()) return end(THAWED);
        if (isProbed && ++silentChecks > SILENT_CHECKS_LIMIT) {
          return end(`nothing arrived for ${(SILENT_CHECKS_LIMIT * WATCH_MS) / 1000} seconds`);
        }
        goLive();
        if (isProbed) link.send(PROBE);
        lastCheck = this.host.now();
        cancelWatch = this.host.after(WATCH_MS, watch);
      };
      let cancelWatch = this.host.after(WATCH_MS, watch);

      this.endLink = end;
      this.listener.onLink(address);
      link.listen((bytes) => {
        if (state === "ended") return;
        silentChecks = 0;
        if (wasFrozen()) return end(THAWED);
        this.listener.onDatagram(bytes);
        goLive();
      });
      void link.closed.then((reason) => end(wasFrozen() ? THAWED : reason));
    });
  }

  private report(change: Partial<ZoneStatus>, error?: SkeinError): void {
    this.status = { ...this.status, ...change };
    this.listener.onStatus(this.status, error);
  }
}
