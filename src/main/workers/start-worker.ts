import { type Remote, transfer, wrap } from "comlink";
import { SkeinError } from "../../shared/errors.ts";
import {
  type CallResult,
  unpackError,
  unwrapResult,
  type WorkerShell,
  type WorkerSignal,
} from "../../shared/worker-contract.ts";
import type { Runtime } from "../runtime.ts";
import { createObserved, explainLoadFailure } from "./diagnose.ts";
import { dismissThread, type ShellUse, type Thread, welcomeThread } from "./threads.ts";

const START_TIMEOUT_MS = 20_000;
/** Whatever crashes a worker more often than this will do so again. */
const RESTARTS_PER_MINUTE = 3;
/** What calls are rejected with because their worker has ended. */
const endings = new WeakSet<SkeinError>();

export interface WorkerSettings<Notice> {
  /** Names the thread in errors and figures. */
  name: string;
  /** Bundlers only recognise `new Worker(new URL(...))` written out, so the caller writes it. */
  create(): Worker;
  /** Has the thread in its figures, and reports its crashes. */
  runtime?: Runtime;
  /** A sentence for the error of a crash, on what cannot be rebuilt. */
  loss?: string;
  timeoutMs?: number;
  onNotice?(notice: Notice): void;
  /** With this, a new worker replaces one that dies. Tell it here what it must know: calls wait for it, in order. */
  onRestart?(error: SkeinError): void;
  /** The worker died after it had started, and is not replaced. */
  onCrash?(error: SkeinError): void;
}

export type Methods<Api> = { [Name in keyof Api]: (...parameters: never[]) => unknown };

/** The one way to start a worker. Its entry file calls `serveWorker`. */
export async function startWorker<Api extends Methods<Api>, Notice = never>(
  settings: WorkerSettings<Notice>,
): Promise<WorkerHandle<Api, Notice>> {
  const handle = new WorkerHandle<Api, Notice>(settings);
  await handle.launch();
  return handle;
}

/** It stays the same when its worker is replaced. */
export class WorkerHandle<Api extends Methods<Api>, Notice = never> implements Thread {
  readonly name: string;
  url: string | undefined;
  /** Time spent in the worker's own code. It wraps, so take differences. */
  readonly busyMicroseconds = new Int32Array(new SharedArrayBuffer(4));
  /** Why it has ended, if it has. */
  failure: SkeinError | undefined;

  private worker!: Worker;
  /** Held to the end: comlink drops replies once the last proxy has been collected. */
  private shell: Remote<WorkerShell> | undefined;
  private readonly pending = new Set<(error: SkeinError) => void>();
  /** While a worker is starting, the calls that wait for it. */
  private backlog: (() => void)[] | undefined;
  private restartTimes: number[] = [];
  private stopMetering: (() => void) | undefined;

  constructor(private readonly settings: WorkerSettings<Notice>) {
    this.name = settings.name;
  }

  async launch(): Promise<void> {
    const { name, runtime, timeoutMs = START_TIMEOUT_MS } = this.settings;
    const backlog: (() => void)[] = [];
    const { worker, url } = createObserved(name, this.settings.create);
    Object.assign(this, { worker, url, backlog, shell: wrap(worker), failure: undefined });
    const timer = setTimeout(() => this.end(timedOut(name, timeoutMs)), timeoutMs);
    try {
      await this.guard(this.listen(worker).then(() => this.useShell((shell) => this.attach(shell))));
      clearTimeout(timer);
      await this.guard(welcomeThread(this));
      this.stopMetering = runtime?.meter.watch(this);
    } finally {
      clearTimeout(timer);
      this.backlog = undefined;
      for (const send of backlog) send();
    }
  }

  /** Rejects with the worker's own error, `code` and `cause` intact, or because the worker has ended. */
  call<Name extends keyof Api & string>(
    method: Name,
    parameters: Parameters<Api[Name]>,
    transferables: Transferable[] = [],
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const ask = (shell: Remote<WorkerShell>) => shell.call(method, transfer(parameters, transferables));
    const send = () => this.useShell<CallResult>(ask);
    const { backlog } = this;
    const result = backlog
      ? new Promise<CallResult>((resolve) => backlog.push(() => resolve(send())))
      : send();
    return result.then(unwrapResult) as Promise<Awaited<ReturnType<Api[Name]>>>;
  }

  /** For the profiler. It rejects once the worker has ended. */
  useShell<Value>(use: ShellUse<Value>): Promise<Value> {
    return this.shell ? this.guard(use(this.shell, transfer)) : Promise.reject(this.failure);
  }

  /** Like `call`, when no one waits for the answer. The worker's end is then no further error. */
  tell<Name extends keyof Api & string>(
    method: Name,
    parameters: Parameters<Api[Name]>,
    transferables?: Transferable[],
  ): void {
    this.call(method, parameters, transferables).catch((error) => endings.has(error) || reportError(error));
  }

  dispose(): void {
    this.end(
      new SkeinError("disposed", `The ${this.name} worker was disposed.`, "Start a new one to go on."),
    );
  }

  /** Resolves when the worker is ready. */
  private listen(worker: Worker): Promise<void> {
    worker.onerror = async (event) => {
      event.preventDefault();
      if (event.message) this.crash(new Error(event.message));
      else this.end(await explainLoadFailure(this.name, this.url));
    };
    const onReleased = () => worker === this.worker && this.crash(new Error("it was closed or terminated"));
    return new Promise((resolve) => {
      worker.onmessage = ({ data }: MessageEvent<WorkerSignal<Notice> | undefined>) => {
        if (data?.skein === "notice") this.settings.onNotice?.(data.notice);
        else if (data?.skein === "crashed") this.crash(unpackError(data.error));
        else if (data?.skein === "ready") resolve();
        else if (data?.skein === "locked") void navigator.locks.request(data.lock, onReleased);
      };
    });
  }

  private async attach(shell: Remote<WorkerShell>): Promise<void> {
    const asked = performance.now();
    const clock = await shell.readClock();
    const answered = performance.now();
    // The origins give the exact offset, unless the computer slept since the page opened. The round trip
    // always bounds it.
    const stated = clock.origin - performance.timeOrigin;
    const offset = Math.min(answered - clock.now, Math.max(asked - clock.now, stated));
    await shell.attach(offset, this.busyMicroseconds);
  }

  /** Settles with `promise`, or rejects when the worker ends, which comlink's promises never do. */
  private guard<Value>(promise: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.pending.add(reject);
      promise.then(resolve, reject).finally(() => this.pending.delete(reject));
    });
  }

  private crash(cause: Error): void {
    if (this.failure !== undefined) return;
    const { onRestart, loss = "" } = this.settings;
    const now = performance.now();
    const isStarting = this.backlog !== undefined;
    this.restartTimes = [...this.restartTimes.filter((time) => now - time < 60_000), now];
    const restarts = onRestart && !isStarting && this.restartTimes.length <= RESTARTS_PER_MINUTE;
    const hasNeverRun = isStarting && this.restartTimes.length === 1;
    const next = restarts ? "Skein starts it again." : "Open a new one to go on.";
    const lost = onRestart && !restarts ? "It keeps crashing, so what it served is closed." : loss;
    const error = new SkeinError(
      "worker-crashed",
      `The ${this.name} worker crashed: ${cause.message.replace(/\.$/, "")}.`,
      hasNeverRun ? "Mend what its file does as it loads." : `${lost} ${next}`.trim(),
      { cause },
    );
    this.end(error);
    if (isStarting) return;
    if (restarts) this.launch().catch((failure) => failure.code === "disposed" || this.announce(failure));
    this.announce(error, restarts ? onRestart : undefined);
  }

  private announce(error: SkeinError, hear = this.settings.onCrash): void {
    const { runtime } = this.settings;
    const topic = `${this.name} worker`;
    hear?.(error);
    // The same crash again is news.
    runtime?.withdraw(topic);
    runtime?.report(error, topic);
  }

  private end(error: SkeinError): void {
    if (this.failure !== undefined) return;
    this.failure = error;
    endings.add(error);
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
    // comlink keeps unanswered calls, and so this handle and its owner, for as long as the proxy lives.
    this.shell = undefined;
    this.stopMetering?.();
    this.stopMetering = undefined;
    dismissThread(this);
    for (const reject of this.pending) reject(error);
    this.pending.clear();
  }
}

function timedOut(name: string, timeoutMs: number): SkeinError {
  return new SkeinError(
    "worker-timeout",
    `The ${name} worker did not start within ${timeoutMs / 1000} seconds.`,
    "Check that its file is the right one, and that the network delivers it.",
  );
}
