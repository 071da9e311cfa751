// Profiles one thread alone, rerun from its capture.

import { resolve } from "node:path";
import { startStaticServer } from "../../server/http/static-server.ts";
import { packageFile } from "../../server/package-files.ts";
import { type Capture, decodeCapture } from "../../shared/capture/capture-file.ts";
import { needsOwnWorker } from "../../shared/capture/rerun.ts";
import { HUNG_SECONDS, unlessHung } from "../../shared/capture/unless-hung.ts";
import {
  AGENT_RING_ENTRIES,
  type RerunInPage,
  type RerunOutcome,
} from "../../shared/trace/agent-contract.ts";
import { allocateTraceRing, TraceReader } from "../../shared/trace/trace-ring.ts";
import { MAIN_TRACK, readEntries } from "../../shared/trace/track.ts";
import { unwrapResult } from "../../shared/worker-contract.ts";
import { bundlePage } from "../bundler/bundle.ts";
import { moduleScript } from "../dev/html.ts";
import { rerunInNode } from "../rerun/in-node.ts";
import type { CpuProfile } from "./cpu-profile.ts";
import { collect, withProfiledPage } from "./profiled-page.ts";
import { onlyThread, type Recording } from "./recording.ts";
import { readScript, withSourceNames } from "./source-names.ts";

declare const skeinRerun: RerunInPage;

export interface RerunRequest {
  in?: "node" | "browser";
  realTime?: boolean;
  worker?: string;
}

export function profileCapture(
  bytes: Uint8Array,
  name: string,
  request: RerunRequest,
  stop: Promise<void>,
): Promise<Recording | undefined> {
  const capture = decodeCapture(bytes, name);
  const { thread, stock } = capture.header;
  if (thread !== MAIN_TRACK && stock === undefined && request.worker === undefined)
    throw needsOwnWorker(thread, "--worker");
  const place = request.in ?? (thread === MAIN_TRACK ? "browser" : "node");
  if (place === "browser") return inBrowser(bytes, thread, request, stop);
  return Promise.race([stop.then(() => undefined), inNode(capture, request, stop)]);
}

async function inNode(
  capture: Capture,
  { worker, realTime }: RerunRequest,
  stop: Promise<void>,
): Promise<Recording> {
  const trace = allocateTraceRing(AGENT_RING_ENTRIES);
  const { result, cpuProfile, script } = await rerunInNode(capture, { worker, realTime, trace, stop });
  const mapped = readScript(script.code, script.sourceMap);
  const profile = await withSourceNames(cpuProfile as CpuProfile, async (url) =>
    url === script.url ? mapped : undefined,
  );
  const entries = readEntries(new TraceReader(trace));
  const from = entries.reduce((first, { time }) => Math.min(first, time), performance.now());
  return {
    from,
    to: from + (profile.endTime - profile.startTime) / 1000,
    tracks: [{ id: 1, name: result.thread, entries }],
    profiles: new Map([[result.thread, profile]]),
    rerun: result,
  };
}

async function inBrowser(
  bytes: Uint8Array,
  thread: string,
  { worker, realTime = false }: RerunRequest,
  stop: Promise<void>,
): Promise<Recording | undefined> {
  const own =
    worker === undefined ? [] : (await bundlePage({ entry: { "own-worker": resolve(worker) } })).files;
  const { files } = await bundlePage({ entry: packageFile("dist/profile-rerun.js") });
  const html = `<!doctype html><body style="margin:0">${moduleScript("/profile-rerun.js")}`;
  const server = await startStaticServer({
    files: new Map<string, string | Uint8Array>([...files, ...own, ["index.html", html], ["capture", bytes]]),
  });
  try {
    return await withProfiledPage(stop, async (page, samplers) => {
      await page.exposeFunction("skeinBeforeRerun", () => samplers.start());
      const options = { realTime, hasOwnWorker: worker !== undefined };
      const outcome = await unlessHung(globalThis, HUNG_SECONDS, async (pulse) => {
        await page.exposeFunction("skeinPulse", () => Atomics.add(pulse, 0, 1));
        await page.goto(server.url);
        return page.evaluate((given) => skeinRerun(given), options);
      });
      const { result, from, to } = unwrapResult(outcome) as RerunOutcome;
      const recording = await collect(page, await samplers.stop(), from, to);
      return { ...onlyThread(recording, thread), rerun: result };
    });
  } finally {
    await server.close();
  }
}
