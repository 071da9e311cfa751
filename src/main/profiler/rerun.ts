import { decodeCapture, MAX_CAPTURE_BYTES } from "../../shared/capture/capture-file.ts";
import { needsOwnWorker, type RerunReport, type RerunResult } from "../../shared/capture/rerun.ts";
import { HUNG_SECONDS, unlessHung } from "../../shared/capture/unless-hung.ts";
import { type CallResult, unwrapResult } from "../../shared/worker-contract.ts";
import { type FileSource, type LoadOptions, readFile } from "../read-file.ts";
import { startWorker } from "../workers/start-worker.ts";
import { rerunMain } from "./main-rerun.ts";
import { STOCK_WORKERS } from "./rerun-workers.ts";

/** For `rerunCapture`. */
export interface RerunOptions extends LoadOptions {
  /** Starts the worker, where it was one of your own. It may be a changed one, to compare the two. */
  worker?: () => Worker;
  /** Default false: as fast as it goes. */
  realTime?: boolean;
  /** How long the thread may spend on one event. Default 60; give `Infinity` to stop it in a debugger. */
  timeoutSeconds?: number;
  /** For a capture of main. Default: one of the captured size, added to the page meanwhile. */
  canvas?: HTMLCanvasElement;
}

/** Runs one thread again from its capture, with no server and no other thread. */
export async function rerunCapture(source: FileSource, options: RerunOptions = {}): Promise<RerunResult> {
  const file = await readFile(source, { noun: "capture", maxBytes: MAX_CAPTURE_BYTES }, options);
  const { header, frames, flaw } = decodeCapture(file.bytes, file.name);
  const { thread: name, start, stock = "" } = header;
  const { realTime = false, timeoutSeconds = HUNG_SECONDS, canvas } = options;
  const known = { thread: name, start, flaw };
  if (name === "main") return { ...known, ...(await rerunMain(frames, realTime, timeoutSeconds, canvas)) };

  const create = options.worker ?? STOCK_WORKERS.get(stock);
  if (create === undefined) throw needsOwnWorker(name, 'the "worker" option');
  const worker = await startWorker({ name, create });
  try {
    const result = await unlessHung(globalThis, timeoutSeconds, (pulse) =>
      worker.useShell<CallResult>((shell) => shell.rerun(frames, realTime, pulse)),
    );
    return { ...known, ...(unwrapResult(result) as RerunReport) };
  } finally {
    worker.dispose();
  }
}
