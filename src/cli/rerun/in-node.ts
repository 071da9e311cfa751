// Reruns a browser worker's own bundle on a thread of Node's.

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import { wrap } from "comlink";
import { packageFile } from "../../server/package-files.ts";
import type { Capture } from "../../shared/capture/capture-file.ts";
import { needsOwnWorker, type RerunReport, type RerunResult } from "../../shared/capture/rerun.ts";
import { HUNG_SECONDS, unlessHung } from "../../shared/capture/unless-hung.ts";
import { clauseOf, SkeinError } from "../../shared/errors.ts";
import {
  unpackError,
  unwrapResult,
  type WorkerShell,
  type WorkerSignal,
} from "../../shared/worker-contract.ts";
import { bundlePage } from "../bundler/bundle.ts";
import { Scratch } from "../scratch.ts";

const START_TIMEOUT_MS = 60_000;

interface NodeRerunOptions {
  /** The worker's source file, where it was the game's own. */
  worker?: string;
  realTime?: boolean;
  /** How long it may spend on one event. */
  timeoutSeconds?: number;
  /** A trace ring for the thread to write to, on this process's `performance.now()` clock. */
  trace?: SharedArrayBuffer;
  /** Ends it early, with `cancelled`. */
  stop?: Promise<void>;
}

interface NodeRerun {
  result: RerunResult;
  /** As V8's `Profiler.stop` gives it. */
  cpuProfile: object;
  /** The script that its frames name. */
  script: { url: string; code: string; sourceMap: string };
}

export async function rerunInNode(
  { header, frames, flaw }: Capture,
  options: NodeRerunOptions = {},
): Promise<NodeRerun> {
  const { thread, start } = header;
  if (thread === "main")
    throw new SkeinError("bad-argument", "A capture of main needs a GPU.", "Rerun it in the browser.");
  const { code, sourceMap } = await bundleOf(header.stock, thread, options.worker);
  const scratch = new Scratch();
  try {
    const url = pathToFileURL(scratch.write("worker.mjs", code));
    const { report, cpuProfile } = await runThread(url.href, thread, frames, options);
    return {
      result: { thread, start, flaw, ...report },
      cpuProfile,
      script: { url: url.href, code: Buffer.from(code).toString(), sourceMap },
    };
  } finally {
    scratch.remove();
  }
}

async function bundleOf(stock: string | undefined, thread: string, entry: string | undefined) {
  const worker = entry === undefined ? stockWorker(stock) : resolve(entry);
  if (worker === undefined) throw needsOwnWorker(thread, "--worker");
  const { files } = await bundlePage({ entry: { worker } });
  return { code: files.get("worker.js")!, sourceMap: Buffer.from(files.get("worker.js.map")!).toString() };
}

/** The name comes from a file, so it is looked for among those of dist/, and never made into a path unseen. */
function stockWorker(name: string | undefined): string | undefined {
  const file = `${name}.worker.js`;
  return readdirSync(packageFile("dist")).includes(file) ? packageFile(`dist/${file}`) : undefined;
}

async function runThread(
  url: string,
  name: string,
  frames: Uint8Array[],
  { realTime = false, timeoutSeconds = HUNG_SECONDS, trace, stop = new Promise(() => {}) }: NodeRerunOptions,
) {
  const { port1: scope, port2 } = new MessageChannel();
  const worker = new Worker(packageFile("public/node-worker-scope.mjs"), {
    workerData: { url, name, scope: port2 },
    transferList: [port2],
  });
  const { ready, failed } = watch(worker, scope, name);
  const ask = (question: string) =>
    new Promise<object>((resolve) => worker.once("message", resolve).postMessage(question));

  async function run() {
    await ready;
    const shell = wrap<WorkerShell>(scope as unknown as Parameters<typeof wrap>[0]);
    const { origin } = await shell.readClock();
    await shell.attach(origin - performance.timeOrigin, new Int32Array(1));
    if (trace !== undefined) await shell.trace(trace);
    await ask("start");
    // Raced here too, so that the watch on its pulse ends with the thread.
    const result = await unlessHung(globalThis, timeoutSeconds, (pulse) =>
      Promise.race([shell.rerun(frames, realTime, pulse), failed, stopped]),
    );
    return { report: unwrapResult(result) as RerunReport, cpuProfile: await ask("stop") };
  }

  const stopped = stop.then(() => {
    throw new SkeinError("cancelled", "The rerun was stopped.", "Nothing was written.");
  });
  try {
    return await Promise.race([run(), failed, stopped]);
  } finally {
    scope.close();
    await worker.terminate();
  }
}

function watch(worker: Worker, scope: MessagePort, name: string) {
  let onReady = () => {};
  const failed = new Promise<never>((_, reject) => {
    const crash = (cause: Error) => {
      const problem = `The ${name} worker failed in Node: ${clauseOf(cause)}.`;
      reject(
        new SkeinError(
          "worker-crashed",
          problem,
          "Check that it is the worker that was captured, or rerun it in the browser.",
          { cause },
        ),
      );
    };
    const timer = setTimeout(() => crash(new Error("it never started to serve")), START_TIMEOUT_MS).unref();
    worker.on("error", crash);
    scope.on("message", (signal: WorkerSignal<never> | undefined) => {
      if (signal?.skein === "crashed") crash(unpackError(signal.error));
      if (signal?.skein !== "ready") return;
      clearTimeout(timer);
      onReady();
    });
  });
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  return { ready, failed };
}
