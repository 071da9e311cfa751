import { existsSync } from "node:fs";
import { type ErrorCode, SkeinError } from "../../shared/errors.ts";
import { describeModel } from "../../shared/models/describe.ts";
import type { ModelReport, ModelViewer, ViewRequest } from "../../shared/models/viewer-contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { inHeadlessPage, withOwnPage } from "../browser/own-page.ts";
import type { ViewFlags } from "../commands/view.ts";
import { openPage } from "../dev/open-page.ts";
import { interrupted } from "../interrupt.ts";
import { labelled, printable, printProgress, printResult, printWarning } from "../output.ts";
import { writeAtomically } from "../write-atomically.ts";
import { serveModelFiles } from "./model-files.ts";

declare const modelViewer: ModelViewer;

const PICTURE = { width: 960, height: 540 };
/** In a page these need not be the file's fault. Here they are. */
const FILE_FAULTS: ErrorCode[] = ["unsupported-feature", "fetch-failed"];
/** The user's own browser may do where Skein finds none to drive. */
const HEADLESS_FAULTS: ErrorCode[] = ["no-browser", "no-gpu"];

export async function view(file: string, flags: ViewFlags): Promise<void> {
  const stop = interrupted();
  const { url, handle } = await serveModelFiles(existsSync(file) ? file : file.replaceAll("\\", "/"));
  const request: ViewRequest = { url, name: file, ...(flags.clip !== undefined && { clip: flags.clip }) };

  async function serve(page: string): Promise<void> {
    const inspection = inspect(page, request, flags, stop);
    if (flags.json || flags.screenshot !== undefined) return void (await inspection);
    const wasStopped = await inspection.catch((error) => {
      if (!HEADLESS_FAULTS.includes(error.code)) throw error;
    });
    if (wasStopped) return;
    const address = `${page}#${new URLSearchParams({ ...request })}`;
    printProgress(`The viewer is at ${address}\nCtrl-C stops it.`);
    if (flags.open) await openPage(address);
    await stop;
  }
  await withOwnPage("model-viewer", (server) => serve(server.url), handle);
}

/** Loads the model in a headless browser, and prints what it is. Resolves to whether `stop` came first. */
async function inspect(
  url: string,
  request: ViewRequest,
  { json, screenshot, seconds = 0 }: ViewFlags,
  stop: Promise<void>,
): Promise<boolean> {
  const asked = { ...request, pictureAt: screenshot === undefined ? undefined : seconds };
  const result = await inHeadlessPage({ url, viewport: PICTURE, stop }, (page) =>
    page.evaluate((given) => modelViewer.inspect(given), asked),
  );
  if (result === undefined) return true;
  if ("error" in result) {
    const error = unpackError(result.error);
    const isFilesFault = error instanceof SkeinError && FILE_FAULTS.includes(error.code);
    throw isFilesFault ? new SkeinError("bad-file", error.problem, error.fix, { cause: error }) : error;
  }
  if (result.picture)
    await writeAtomically(screenshot!, Buffer.from(result.picture.split(",")[1]!, "base64"));
  for (const warning of result.report.warnings) printWarning(printable(warning));
  printResult(result.report, json, (report) => [request.name, ...forPeople(report)]);
  return false;
}

function forPeople(report: ModelReport): string[] {
  const clips = report.clips.map(
    (name, index) => `${printable(name)} (${report.durations[index]!.toFixed(2)} s)`,
  );
  return labelled([...describeModel(report), ["Clips", clips.join(", ") || "none"]]);
}
