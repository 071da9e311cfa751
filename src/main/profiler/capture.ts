import { type CaptureHeader, encodeCapture } from "../../shared/capture/capture-file.ts";
import { fullWarning, type TapeFrame } from "../../shared/capture/taping.ts";
import { SkeinError } from "../../shared/errors.ts";
import { type CallResult, unwrapResult } from "../../shared/worker-contract.ts";
import type { Runtime } from "../runtime.ts";
import { runningThreads, type Thread, watchThreads } from "../workers/threads.ts";
import { captureMain } from "./main-capture.ts";

/** The last frames of a thread that has ended may still be on their way. */
const LAST_FRAMES_MS = 100;

/** A capture that is being made. */
export interface ThreadCapture {
  /** Resolves once the thread is being captured. */
  readonly started: Promise<void>;
  /** The bytes of a capture file. If the thread has ended meanwhile, they go nearly as far as it did. It may be called again. */
  stop(): Promise<Uint8Array<ArrayBuffer>>;
}

/** For `captureThread`. */
export interface CaptureOptions {
  /** For `main`: whose channels to capture. */
  runtime?: Runtime;
}

/**
 * Captures all that a thread receives, so that it can be rerun alone. A thread that is running starts from a
 * snapshot. Else the next one of that name is captured from its start-up.
 */
export function captureThread(name: string, { runtime }: CaptureOptions = {}): ThreadCapture {
  if (name !== "main") return new WorkerCapture(name);
  if (runtime !== undefined) return captureMain(runtime);
  throw new SkeinError(
    "bad-argument",
    "A capture of main needs a runtime.",
    'Call captureThread("main", { runtime }).',
  );
}

class WorkerCapture implements ThreadCapture {
  readonly started: Promise<void>;
  private readonly frames: Uint8Array[] = [];
  private readonly channel = new MessageChannel();
  private readonly ended: Promise<void>;
  private readonly stopWatching: () => void;
  private thread: Thread | undefined;
  private header: CaptureHeader | undefined;
  private hasLastFrame = false;
  private stopped: Promise<Uint8Array<ArrayBuffer>> | undefined;
  private refuse!: (error: SkeinError) => void;

  constructor(private readonly name: string) {
    let begin!: (thread: Thread) => Promise<void>;
    let end!: () => void;
    this.started = new Promise((resolve, reject) => {
      begin = (thread) => this.begin(thread).then(resolve, reject);
      this.refuse = reject;
    });
    // `stop` gives the same error, so it need not be awaited.
    this.started.catch(() => this.release());
    this.ended = new Promise((resolve) => {
      end = resolve;
    });
    this.channel.port1.onmessage = ({ data }: MessageEvent<TapeFrame>) => {
      this.frames.push(data.bytes);
      this.hasLastFrame = data.isLast;
      if (data.isFull) console.warn(fullWarning(name));
      if (data.isLast) end();
    };
    this.stopWatching = watchThreads({
      onStart: (thread) => (this.thread === undefined && thread.name === name ? begin(thread) : undefined),
      onEnd: (thread) => thread === this.thread && setTimeout(end, LAST_FRAMES_MS),
    });
    const running = [...runningThreads].find((thread) => thread.name === name);
    if (running !== undefined) void begin(running);
  }

  stop(): Promise<Uint8Array<ArrayBuffer>> {
    this.stopped ??= this.finish();
    return this.stopped;
  }

  private async finish(): Promise<Uint8Array<ArrayBuffer>> {
    try {
      if (this.thread === undefined) this.refuse(noSuchThread(this.name));
      await this.started;
      // One that has stopped by itself must not stop the next. It fails only if the thread has ended.
      if (!this.hasLastFrame) this.thread!.useShell((shell) => shell.stopCapture()).catch(() => {});
      await this.ended;
      return encodeCapture(this.header!, this.frames);
    } finally {
      this.release();
    }
  }

  private async begin(thread: Thread): Promise<void> {
    const { port2 } = this.channel;
    this.thread = thread;
    const result = await thread.useShell<CallResult>((shell, transfer) =>
      shell.startCapture(transfer(port2, [port2])),
    );
    this.header = { thread: this.name, ...(unwrapResult(result) as Omit<CaptureHeader, "thread">) };
  }

  private release(): void {
    this.stopWatching();
    this.channel.port1.close();
  }
}

function noSuchThread(name: string): SkeinError {
  const names = new Set(["main", ...[...runningThreads].map((thread) => thread.name)]);
  return new SkeinError(
    "bad-argument",
    `No thread named "${name}" is running, so nothing was captured.`,
    `There are: ${[...names].join(", ")}.`,
  );
}
