import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type BodyListener, Rate, THIS_MACHINE, unhurried } from "../fleet.ts";
import type { Generator } from "../generator.ts";
import type { Recorder } from "../recorder.ts";
import { type BrowserLine, TextSession } from "./devtools.ts";
import { SITE_URL, type Site, serveSite } from "./site.ts";
import { Tab, type WindowSize } from "./tab.ts";

interface TabOrder {
  url: string;
  /** Runs ahead of the page's own scripts. */
  script: string;
  size: WindowSize;
  site: Site | undefined;
}

/** Tabs that load at once in one browser. More would only make each other's join times longer. */
const LANES = 2;
/** A page that has not loaded by then holds up the others no longer. */
const LOAD_MS = 10_000;
const PAGE_BYTES = 4096;

/** One browser. Each tab has a context, and so a window, of its own, since only a window's front tab gets frames. */
export class TabHost {
  /** Those that are open, and those that wait to be. */
  load = 0;
  isGone = false;
  private readonly tabs = new Set<Tab>();
  private readonly sessions = new Map<string, { carried: TextSession; die(reason: string): void }>();
  private readonly lanes: Promise<unknown>[] = Array.from({ length: LANES }, () => Promise.resolve());
  private readonly cpu = new Rate();

  constructor(
    private readonly machine: string,
    private readonly line: BrowserLine,
    private readonly watchers: { recorder: Recorder; generator: Generator },
  ) {
    const { sessions } = this;
    line.session.on("Target.receivedMessageFromTarget", ({ sessionId, message }) =>
      sessions.get(sessionId)?.carried.receive(message),
    );
    line.session.on("Target.detachedFromTarget", ({ sessionId }) =>
      sessions.get(sessionId)?.die("The tab was closed."),
    );
    void line.ended.then(() => {
      this.isGone = true;
      for (const { die } of sessions.values()) die(`The browser on ${machine} has gone.`);
    });
  }

  open(order: TabOrder, listener: BodyListener): Promise<Tab | null> {
    this.load++;
    const opened = this.lanes.shift()!.then(() => (listener.hasLeft ? null : this.openNow(order, listener)));
    this.lanes.push(opened.catch(() => null).then((tab) => tab ?? this.load--));
    return opened;
  }

  async poll(): Promise<void> {
    await Promise.all([this.measureProcesses(), ...Array.from(this.tabs, (tab) => tab.poll())]);
  }

  close(): Promise<void> {
    return this.line.close();
  }

  private async openNow({ url, script, size, site }: TabOrder, listener: BodyListener): Promise<Tab> {
    const browser = this.line.session;
    // However the command ends, a browser that is not its own is left as it was found.
    const { browserContextId } = await browser.send("Target.createBrowserContext", { disposeOnDetach: true });
    const dispose = () => browser.send("Target.disposeBrowserContext", { browserContextId }).catch(() => {});
    try {
      const { sessionId, session, end } = await this.attach(browserContextId, size, listener);
      const tab: Tab = new Tab({
        ...{ machine: this.machine, session, size, listener },
        close: () => {
          if (this.tabs.delete(tab)) this.load--;
          this.sessions.delete(sessionId);
          end("The tab was closed.");
          void dispose();
        },
      });
      await Promise.all([
        session.send("Page.enable"),
        session.send("Page.addScriptToEvaluateOnNewDocument", { source: script }),
        session.send("Emulation.setDeviceMetricsOverride", { ...size, deviceScaleFactor: 1, mobile: false }),
        session.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
        site && serveSite(site, session),
        site && this.allowLocalNetwork(browserContextId),
      ]);
      const loaded = new Promise((resolve) => session.on("Page.loadEventFired", resolve));
      const navigated = session.send("Page.navigate", { url }).then(({ errorText }) => {
        if (errorText) throw new Error(`The page could not be opened (${errorText}).`);
        return loaded;
      });
      await Promise.race([navigated, sleep(LOAD_MS, undefined, { ref: false })]);
      this.tabs.add(tab);
      return tab;
    } catch (error) {
      await dispose();
      throw error;
    }
  }

  private async attach(browserContextId: string, size: WindowSize, listener: BodyListener) {
    const browser = this.line.session;
    const { targetId } = await browser.send("Target.createTarget", {
      url: "about:blank",
      browserContextId,
      ...size,
    });
    // Not a flat session, because a Playwright server passes on only the browser's own.
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: false });
    const die = (reason: string) => {
      listener.die(reason);
      carried.end(reason);
    };
    const carried = new TextSession((message) => {
      browser
        .send("Target.sendMessageToTarget", { sessionId, message })
        .catch(() => die("The tab was closed."));
    });
    const { session } = carried;
    this.sessions.set(sessionId, { carried, die });
    session.on("Inspector.targetCrashed", () => die("The tab crashed."));
    session.on("Page.javascriptDialogOpening", () => {
      session.send("Page.handleJavaScriptDialog", { accept: true }).catch(() => {});
    });
    return { sessionId, session, end: (reason: string) => carried.end(reason) };
  }

  /** A page that came from no address counts as public. Browsers know the permission by different names. */
  private async allowLocalNetwork(browserContextId: string): Promise<void> {
    for (const name of ["local-network-access", "local-network", "loopback-network"]) {
      const grant = { permission: { name }, setting: "granted", origin: SITE_URL, browserContextId } as const;
      await this.line.session.send("Browser.setPermission", grant).catch(() => {});
    }
  }

  private readonly measureProcesses = unhurried(async () => {
    const { recorder, generator } = this.watchers;
    const { processInfo } = await this.line.session.send("SystemInfo.getProcessInfo");
    if (this.machine === THIS_MACHINE) {
      const bytes = await Promise.all(processInfo.map(({ id }) => privateBytes(id)));
      const total = bytes.reduce((sum, each) => sum + each, 0);
      if (total > 0 && this.tabs.size > 0)
        recorder.sample("memory_mb", [total / 1e6 / this.tabs.size], "tab");
    } else {
      const percent = this.cpu.of(100 * processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0));
      const cores = [...this.tabs].find((tab) => tab.cores)?.cores;
      if (percent !== undefined && cores !== undefined) generator.noteMachine(this.machine, percent / cores);
    }
  });
}

/** Resident, less what is shared with other processes, such as the browser's code. 0 except on Linux. */
async function privateBytes(pid: number): Promise<number> {
  const [, resident = 0, shared = 0] = (await readFile(`/proc/${pid}/statm`, "utf8").catch(() => ""))
    .split(" ")
    .map(Number);
  return PAGE_BYTES * (resident - shared);
}
