// The page that `skein view ws://...` opens.

import type { SkeinError } from "../../shared/errors.ts";
import {
  REQUEST_PATH,
  type StreamReport,
  type StreamRequest,
  type StreamViewer,
} from "../../shared/stream/viewer-contract.ts";
import { packError } from "../../shared/worker-contract.ts";
import { createRuntime } from "../create-runtime.ts";
import { connectStream } from "../stream/scene-stream.ts";
import { copyToPlainCanvas } from "./plain-canvas.ts";

/** The last frame that was counted may still be on its way to the page, or be lost with its connection. */
const MOST_SETTLING_MS = 10_000;

async function open() {
  const { url, layouts, seconds }: StreamRequest = await (await fetch(REQUEST_PATH)).json();
  const isForPerson = seconds === undefined;
  document.title = url.split("?")[0]!;
  const runtime = await createRuntime({
    canvas: document.querySelector("canvas")!,
    frameBudgetMs: false,
    showErrors: isForPerson,
  });
  const errors = new Map<string, SkeinError>();
  if (!isForPerson) runtime.on("error", (error) => errors.set(error.message, error));
  runtime.canvas.style.cssText = "outline:none;touch-action:none";
  if (isForPerson) runtime.start();
  const stream = await connectStream(runtime, url, { layouts, input: isForPerson });
  const connected = new Promise<boolean>((resolve) =>
    stream.on("status", ({ state }) => state !== "connecting" && resolve(state === "live")),
  );
  return { runtime, stream, errors, connected, seconds };
}

const opened = open();

async function watch(): Promise<StreamReport> {
  const { runtime, stream, errors, connected, seconds = 0 } = await opened;
  if (!(await connected)) throw [...errors.values()].at(-1);
  // Frames are taken but not drawn: nobody looks, and in software that would starve the net worker.
  const takeFrame = async () => runtime.update(await new Promise(requestAnimationFrame));
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) await takeFrame();
  const stats = await stream.stats();
  const giveUpAt = performance.now() + MOST_SETTLING_MS;
  while ((stream.frame?.ordinal ?? 0) < stats.frames && performance.now() < giveUpAt) await takeFrame();
  const { width = 0, height = 0 } = stream.frame ?? {};
  const warnings = [...errors.values()].map(({ code, message }) => ({ code, message }));
  return { ...stats, width, height, backend: runtime.backend, warnings };
}

async function screenshot(): Promise<string> {
  const { runtime, stream } = await opened;
  const { width, height } = stream.frame!;
  runtime.renderer.setDrawingBufferSize(width, height, 1);
  return (await copyToPlainCanvas(runtime)).toDataURL().split(",")[1]!;
}

const streamViewer: StreamViewer = {
  watch: () =>
    watch().then(
      (report) => ({ report }),
      (error) => ({ error: packError(error) }),
    ),
  screenshot,
};
Object.assign(globalThis, { streamViewer });
