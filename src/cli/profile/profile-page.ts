// Profiles a live page.

import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { decodeCapture } from "../../shared/capture/capture-file.ts";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import type { Agent, Capturer } from "../../shared/trace/agent-contract.ts";
import { MAIN_TRACK } from "../../shared/trace/track.ts";
import { unwrapResult } from "../../shared/worker-contract.ts";
import { printProgress, printWarning } from "../output.ts";
import { collect, injectedScript, withProfiledPage } from "./profiled-page.ts";
import { onlyThread, type Recording } from "./recording.ts";
import type { ServedPage } from "./serve-page.ts";

declare const skeinAgent: Agent;
declare const skeinCapturer: Capturer;

export interface PageRequest {
  seconds: number;
  /** From the first frame. Where it is given, a capture starts then, from a snapshot. */
  after?: number;
  thread?: string;
  capture?: string;
}

/** By then, the first frames have compiled their shaders. */
const WARM_UP_SECONDS = 1;
const FIRST_FRAME_MS = 60_000;
/** A page that has thrown, and has not drawn this much later, never will. */
const FAILED_START_MS = 10_000;
const POLL_MS = 50;
const CAPTURE_PART_BYTES = 2 ** 22;

export function profilePage(
  { url, profilerUrl }: Pick<ServedPage, "url" | "profilerUrl">,
  { seconds, after, thread, capture }: PageRequest,
  stop: Promise<void>,
): Promise<Recording | undefined> {
  const captured = capture === undefined ? undefined : thread;
  const isFromStart = after === undefined && captured !== MAIN_TRACK;
  const pause = (seconds: number) => sleep(1000 * seconds, undefined, { ref: false });

  return withProfiledPage(stop, async (page, samplers) => {
    const thrown = new Set<string>();
    page.on("pageerror", ({ message }) => thrown.add(message));
    if (captured !== undefined) {
      const start = isFromStart ? `skeinCapturer.expect(${JSON.stringify(captured)});` : "";
      await page.addInitScript(`${await injectedScript("profile-capturer")}\n${start}`);
    }
    await open(page, url);
    await untilDrawn(page, url, thrown);
    await pause(after ?? WARM_UP_SECONDS);
    if (captured !== undefined && !isFromStart) {
      checkThread(captured, (await page.evaluate(() => skeinAgent.status())).threads);
      const given = [captured, profilerUrl] as const;
      unwrapResult(await page.evaluate(([name, module]) => skeinCapturer.start(name, module), given));
    }

    // It may yet start, but a mistyped name should not cost a long run.
    if (thread !== undefined && !(await page.evaluate(() => skeinAgent.status())).threads.includes(thread))
      printWarning(`The page has no thread "${thread}" so far.`);

    await samplers.start();
    printProgress(`Profiling ${url} for ${seconds} s.`);
    const readClock = () => page.evaluate(() => ({ origin: performance.timeOrigin, now: performance.now() }));
    const from = await readClock();
    await pause(seconds);
    const to = await readClock();
    if (to.origin !== from.origin)
      throw new SkeinError(
        "cancelled",
        "The page was reloaded or left in mid-run.",
        "Profile the page that it ends on.",
      );
    const recording = await collect(page, await samplers.stop(), from.now, to.now);

    const { errors } = await page.evaluate(() => skeinAgent.status());
    for (const message of new Set([...thrown, ...errors])) printWarning(`The page reported: ${message}`);
    if (thread === undefined) return recording;
    checkThread(
      thread,
      recording.tracks.map(({ name }) => name),
    );
    return { ...onlyThread(recording, thread), capture: captured ? await takeCapture(page) : undefined };
  });
}

async function open(page: Page, url: string): Promise<void> {
  const refuse = (reason: string) =>
    new SkeinError(
      "connect-failed",
      `${url} could not be opened (${reason}).`,
      "Start its server, and check the URL.",
    );
  const response = await page.goto(url, { waitUntil: "commit" }).catch((error) => {
    throw refuse(/net::\w+/.exec(messageOf(error))?.[0] ?? messageOf(error).split("\n")[0]!);
  });
  if (response?.ok() === false) throw refuse(`the server answered ${response.status()}`);
  if (await page.evaluate(() => "skeinAgent" in globalThis)) return;
  const fix = "Give the URL of a Skein page, served with the two isolation headers.";
  throw new SkeinError(
    "not-isolated",
    `${url} is not cross-origin isolated, so Skein cannot run there.`,
    fix,
  );
}

async function untilDrawn(page: Page, url: string, thrown: Set<string>): Promise<void> {
  for (let deadline = Date.now() + FIRST_FRAME_MS; ; await sleep(POLL_MS)) {
    const { hasDrawn, threads, errors } = await page.evaluate(() => skeinAgent.status());
    if (hasDrawn) return;
    if (thrown.size > 0) deadline = Math.min(deadline, Date.now() + FAILED_START_MS);
    if (Date.now() < deadline) continue;
    const [cause] = [...thrown, ...errors];
    if (cause === undefined && threads.length > 1) return printWarning("The page has drawn no frame.");
    const fix = cause ? `It reported: ${cause}` : "Give a page that calls createRuntime, and starts it.";
    throw new SkeinError("connect-failed", `${url} drew no frame.`, fix);
  }
}

function checkThread(thread: string, names: string[]): void {
  if (names.includes(thread)) return;
  throw new SkeinError("bad-argument", `The page has no thread "${thread}".`, `It has: ${names.join(", ")}.`);
}

async function takeCapture(page: Page): Promise<Uint8Array> {
  const length = unwrapResult(await page.evaluate(() => skeinCapturer.stop())) as number;
  const file = Buffer.alloc(length);
  for (let at = 0; at < length; at += CAPTURE_PART_BYTES) {
    const range = [at, at + CAPTURE_PART_BYTES] as const;
    file.write(await page.evaluate(([start, end]) => skeinCapturer.read(start, end), range), at, "base64");
  }
  const { flaw } = decodeCapture(file);
  if (flaw) printWarning(`The capture ${flaw}.`);
  return file;
}
