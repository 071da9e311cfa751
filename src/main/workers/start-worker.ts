import { type Remote, transfer, wrap } from "comlink";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import {
  type CallResult,
  unpackError,
  unwrapResult,
  type WorkerShell,
  type WorkerSignal,
} from "../../shared/worker-contract.ts";
import { createObserved, explainLoadFailure } from "./diagnose.ts";
import { dismissThread, type ShellUse, type Thread, welcomeThread } from "./threads.ts";

const START_TIMEOUT_MS = 20_000;

export interface WorkerSettings<Notice> {
  /** Names the thread in errors and figures. */
  name: string;
  /** Bundlers only recognise `new Worker(new URL(...))` written out, so the caller writes it. */
  create(): Worker;
  timeoutMs?: number;
  onNotice?(notice: Notice): void;
  /** The worker died after it had started. */
  onCrash?(error: SkeinError): void;
}

export type Methods<Api> = { [Name in keyof Api]: (...parameters: never[]) => unknown };

/** The one way to start a worker. Its entry file calls `serveWorker`. */
export async function startWorker<Api extends Methods<Api>, Notice = never>(
  settings: WorkerSettings<Notice>,
): Promise<WorkerHandle<Api, Notice>> {
  let created: ReturnType<typeof createObserved>;
  try {
    created = createObserved(settings.create);
  } catch (cause) {
    throw new SkeinError(
      "worker-not-found",
      `The ${settings.name} worker could not be created: ${messageOf(cause)}`,
      "Serve its file from the page's own origin.",
      { cause },
    );
  }
  const handle = new WorkerHandle<Api, Notice>(settings, created.worker, created.url);
  await handle.started;
  await welcomeThread(handle);
  return handle;
}

export class WorkerHandle<Api extends Methods<Api>, Notice = never> implements Thread {
  readonly name: string;
  readonly started: Promise<void>;
  /** Time spent in the worker's own code. It wraps, so take differences. */
  readonly busyMicroseconds = new Int32Array(new SharedArrayBuffer(4));

  /** Held to the end: comlink drops replies once the last proxy has been collected. */
  private readonly shell: Remote<WorkerShell>;
  private readonly pending = new Set<(error: SkeinError) => void>();
  private failure: SkeinError | undefined;
  private isRunning = false;

  constructor(
    private readonly settings: WorkerSettings<Notice>,
    private readonly worker: Worker,
    readonly url: string | undefined,
  ) {
    const { name, timeoutMs = START_TIMEOUT_MS } = settings;
    this.name = name;
    this.shell = wrap<WorkerShell>(worker);

    const ready = new Promise<void>((resolve) => {
      worker.onmessage = ({ data }: MessageEvent<WorkerSignal<Notice> | undefined>) => {
        if (data?.skein === "ready") resolve();
        else if (data?.skein === "notice") settings.onNotice?.(data.notice);
        else if (data?.skein === "crashed") this.crash(unpackError(data.error));
      };
    });
    worker.onerror = async (event) => {
      event.preventDefault();
      if (event.message) this.crash(new Error(event.message));
      else this.end(await explainLoadFailure(name, url));
    };
    const timer = setTimeout(() => this.end(timedOut(name, timeoutMs)), timeoutMs);
    this.started = this.guard(ready.then(() => this.attach())).finally(() => clearTimeout(timer));
  }

  /** Rejects with the worker's own error, `code` and `cause` intact, or because the worker has ended. */
  call<Name extends keyof Api & string>(
    method: Name,
    parameters: Parameters<Api[Name]>,
    transferables: Transferable[] = [],
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const ask = (shell: Remote<WorkerShell>) => shell.call(method, transfer(parameters, transferables));
    return this.useShell<CallResult>(ask).then(unwrapResult) as Promise<Awaited<ReturnType<Api[Name]>>>;
  }

  /** For the profiler. It rejects once the worker has ended. */
  useShell<Value>(use: ShellUse<Value>): Promise<Value> {
    return this.failure === undefined ? this.guard(use(this.shell, transfer)) : Promise.reject(this.failure);
  }

  /** Like `call`, when no one waits for the answer. The worker's end is then no further error. */
  tell<Name extends keyof Api & string>(
    method: Name,
    parameters: Parameters<Api[Name]>,
    transferables?: Transferable[],
  ): void {
    this.call(method, parameters, transferables).catch((error) => {
      if (error !== this.failure) reportError(error);
    });
  }

  dispose(): void {
    this.end(
      new SkeinError("disposed", `The ${this.name} worker was disposed.`, "Start a new one to go on."),
    );
  }

  private async attach(): Promise<void> {
    const asked = performance.now();
    const clock = await this.shell.readClock();
    const answered = performance.now();
    // The origins give the exact offset, unless the computer slept since the page opened. The round trip
    // always bounds it.
    const stated = clock.origin - performance.timeOrigin;
    const offset = Math.min(answered - clock.now, Math.max(asked - clock.now, stated));
    await this.shell.attach(offset, this.busyMicroseconds);
    this.isRunning = true;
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
    const error = new SkeinError(
      "worker-crashed",
      `The ${this.name} worker crashed: ${cause.message.replace(/\.$/, "")}.`,
      "Reload the page to start it again; the error's cause has the stack.",
      { cause },
    );
    this.end(error);
    if (this.isRunning) this.settings.onCrash?.(error);
  }

  private end(error: SkeinError): void {
    if (this.failure !== undefined) return;
    this.failure = error;
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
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
