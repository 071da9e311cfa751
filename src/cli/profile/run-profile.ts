import { MAX_CAPTURE_BYTES } from "../../shared/capture/capture-file.ts";
import { AGENT_RING_ENTRIES } from "../../shared/trace/agent-contract.ts";
import { chromeTrace } from "../../shared/trace/chrome-trace.ts";
import { MAIN_TRACK } from "../../shared/trace/track.ts";
import { EXIT_NO, printProgress, printResult, printWarning } from "../output.ts";
import { readLimited } from "../read-input.ts";
import { writeAtomically } from "../write-atomically.ts";
import { profileCapture, type RerunRequest } from "./profile-capture.ts";
import { type PageRequest, profilePage } from "./profile-page.ts";
import type { Recording } from "./recording.ts";
import { forPeople, reportOn } from "./report.ts";
import { withServedPage } from "./serve-page.ts";
import type { Target } from "./target.ts";

export interface ProfileFlags extends PageRequest, RerunRequest {
  output: string;
  entities: number;
  json?: boolean;
}

export async function runProfile(target: Target, flags: ProfileFlags, stop: Promise<void>): Promise<void> {
  const recording = await record(target, flags, stop);
  if (recording === undefined) return printProgress("Stopped. Nothing was written.");

  const { tracks, rerun } = recording;
  for (const { name, entries } of tracks) {
    if (entries.length >= 0.99 * AGENT_RING_ENTRIES)
      printWarning(
        `The trace holds only the last ${entries.length} events of ${name}. A shorter run has them all.`,
      );
  }
  if (rerun?.flaw && target.kind === "capture")
    printWarning(`${target.file} ${rerun.flaw}. It was played that far.`);
  printResult(reportOn(recording, await save(recording, flags)), flags.json, (report) =>
    forPeople(report, recording),
  );
  if (rerun?.matched === false) process.exitCode = EXIT_NO;
}

async function record(
  target: Target,
  flags: ProfileFlags,
  stop: Promise<void>,
): Promise<Recording | undefined> {
  if (target.kind === "url") return profilePage(target, flags, stop);
  if (target.kind === "capture") {
    const bytes = await readLimited(
      target.file,
      target.file,
      MAX_CAPTURE_BYTES,
      "Give a capture of a thread.",
    );
    return profileCapture(bytes, target.file, flags, stop);
  }
  const withProfiler = flags.capture !== undefined && flags.thread === MAIN_TRACK;
  return withServedPage(target.entry, { entities: flags.entities, withProfiler }, (served) =>
    profilePage({ ...served, url: served.url + target.query }, flags, stop),
  );
}

async function save({ tracks, profiles, capture }: Recording, flags: ProfileFlags): Promise<string[]> {
  const files = new Map<string, string | Uint8Array>([[flags.output, chromeTrace(tracks)]]);
  const stem = flags.output.replace(/\.json$/i, "");
  for (const [name, profile] of profiles)
    files.set(`${stem}.${name.replace(/[^\w-]+/g, "_").slice(0, 60)}.cpuprofile`, JSON.stringify(profile));
  if (capture !== undefined) files.set(flags.capture!, capture);
  for (const [path, contents] of files) await writeAtomically(path, contents);
  return [...files.keys()];
}
