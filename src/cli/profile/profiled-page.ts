// A headless page with tracing on from its start, and a sampler on each thread.

import type { Page } from "playwright-core";
import { packageFile } from "../../server/package-files.ts";
import { SkeinError } from "../../shared/errors.ts";
import type { Agent } from "../../shared/trace/agent-contract.ts";
import type { Track } from "../../shared/trace/track.ts";
import { chooseGpu } from "../browser/launch.ts";
import { inHeadlessBrowser } from "../browser/own-page.ts";
import { bundlePage } from "../bundler/bundle.ts";
import type { Recording } from "./recording.ts";
import { type Sampled, Samplers } from "./samplers.ts";
import { scriptFetcher, withSourceNames } from "./source-names.ts";

declare const skeinAgent: Agent;

const FULL_VIEW = { width: 1280, height: 720 };
/** Drawing in software takes the processor from the threads that are being profiled. */
const SOFTWARE_VIEW = { width: 320, height: 180 };

/** Resolves to nothing if `stop` comes first. The browser is closed either way. */
export function withProfiledPage<Result>(
  stop: Promise<void>,
  use: (page: Page, samplers: Samplers) => Promise<Result>,
): Promise<Result | undefined> {
  return inHeadlessBrowser(stop, async (browser) => {
    const page = await browser.newPage({ viewport: chooseGpu() === "hardware" ? FULL_VIEW : SOFTWARE_VIEW });
    await page.addInitScript(await injectedScript("profile-agent"));
    const crashed = new Promise<never>((_, reject) => {
      const fix = "It may have run out of memory: try a shorter run.";
      page.on("crash", () => reject(new SkeinError("worker-crashed", "The page crashed.", fix)));
    });
    return Promise.race([use(page, await Samplers.attach(page)), crashed]);
  });
}

/** One of dist/'s entries, as a script that can run before the page's own. */
export async function injectedScript(name: string): Promise<string> {
  const { files } = await bundlePage({
    entry: packageFile(`dist/${name}.js`),
    format: "iife",
    sourcemap: false,
  });
  return `${Buffer.from(files.get(`${name}.js`)!)}\n//# sourceURL=skein-${name}`;
}

export async function collect(page: Page, sampled: Sampled[], from: number, to: number): Promise<Recording> {
  const tracks: Track[] = JSON.parse(
    await page.evaluate(([from, to]) => skeinAgent.tracks(from, to), [from, to] as const),
  );
  const load = scriptFetcher();
  const profiles: Recording["profiles"] = new Map();
  // Skein's threads first, so that no other worker takes one of their names.
  for (const { id, title, profile } of sampled.sort((a, b) => Number(!a.id) - Number(!b.id))) {
    let name = tracks.find((track) => track.id === id)?.name ?? title;
    for (let copy = 2; profiles.has(name); copy++) name = `${title}-${copy}`;
    if (!tracks.some((track) => track.name === name))
      tracks.push({ id: 1 + (tracks.at(-1)?.id ?? 0), name, entries: [] });
    profiles.set(name, await withSourceNames(profile, load));
  }
  // What remains ended before the time, or is a GPU that gave no result in it.
  return {
    from,
    to,
    profiles,
    tracks: tracks.filter(({ name, entries }) => entries.length > 0 || profiles.has(name)),
  };
}
