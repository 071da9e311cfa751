// Runs V8's sampling profiler on a page's main thread and on each of its workers.

import type { CDPSession, Page } from "playwright-core";
import type { CpuProfile } from "./cpu-profile.ts";

type Send = (method: string, params?: object) => Promise<unknown>;

export interface Sampled {
  /** That of the thread's track. Undefined for a worker that Skein did not start. */
  id: number | undefined;
  title: string;
  profile: CpuProfile;
}

const INTERVAL_MICROSECONDS = 500;
const TRACK_ID = 'globalThis[Symbol.for("skein.tracer")]?.writer?.id';
/** A worker that is stuck gives its profile, but runs no script that would tell its track. */
const STUCK_MS = 10_000;

export class Samplers {
  private readonly threads = new Map<string, { title: string; send: Send; started?: Promise<unknown> }>();
  private readonly waiting = new Map<number, { sessionId: string; settle(result: unknown): void }>();
  private lastMessageId = 0;
  private isSampling = false;

  static async attach(page: Page): Promise<Samplers> {
    const session = await page.context().newCDPSession(page);
    const samplers = new Samplers(session);
    await session.send("Target.setAutoAttach", {
      autoAttach: true,
      waitForDebuggerOnStart: false,
      flatten: false,
    });
    return samplers;
  }

  private constructor(private readonly session: CDPSession) {
    this.threads.set("", { title: "main", send: session.send.bind(session) as Send });
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo: { type, title, url } }) => {
      if (type !== "worker") return;
      const send: Send = (method, params) => this.sendToWorker(sessionId, method, params);
      const started = this.isSampling ? startSampling(send) : undefined;
      this.threads.set(sessionId, { title: (title || url).split("/").at(-1) || "worker", send, started });
    });
    session.on("Target.receivedMessageFromTarget", ({ message }) => {
      const { id, result } = JSON.parse(message);
      this.waiting.get(id)?.settle(result);
    });
    session.on("Target.detachedFromTarget", ({ sessionId }) => {
      this.threads.delete(sessionId);
      for (const call of this.waiting.values()) if (call.sessionId === sessionId) call.settle(undefined);
    });
  }

  /** Workers that start later are sampled too. */
  async start(): Promise<void> {
    this.isSampling = true;
    await Promise.all(
      [...this.threads.values()].map((thread) => (thread.started ??= startSampling(thread.send))),
    );
  }

  /** A worker that has ended has taken its profile with it. */
  async stop(): Promise<Sampled[]> {
    this.isSampling = false;
    const sampled = [...this.threads.values()].map(async ({ title, send, started }) => {
      await started;
      const stopped = (await send("Profiler.stop")) as { profile: CpuProfile } | undefined;
      return stopped ? { id: await trackIdOf(send), title, profile: stopped.profile } : [];
    });
    return (await Promise.all(sampled)).flat();
  }

  /** Playwright has no session for a worker, so its messages go inside the page's. Undefined if it fails. */
  private sendToWorker(sessionId: string, method: string, params?: object): Promise<unknown> {
    const id = ++this.lastMessageId;
    return new Promise((settle) => {
      this.waiting.set(id, { sessionId, settle });
      const message = JSON.stringify({ id, method, params });
      this.session.send("Target.sendMessageToTarget", { sessionId, message }).catch(() => settle(undefined));
    }).finally(() => this.waiting.delete(id));
  }
}

async function startSampling(send: Send): Promise<void> {
  await send("Profiler.enable");
  await send("Profiler.setSamplingInterval", { interval: INTERVAL_MICROSECONDS });
  await send("Profiler.start");
}

async function trackIdOf(send: Send): Promise<number | undefined> {
  const stuck = new Promise((resolve) => setTimeout(resolve, STUCK_MS).unref());
  const answer = await Promise.race([send("Runtime.evaluate", { expression: TRACK_ID }), stuck]);
  return (answer as { result: { value?: number } } | undefined)?.result.value;
}
