import { pathOf, sendJson } from "../../server/http/messages.ts";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import { codecsFor, type LayoutOverrides } from "../../shared/stream/layouts.ts";
import {
  REQUEST_PATH,
  type StreamReport,
  type StreamRequest,
  type StreamViewer,
} from "../../shared/stream/viewer-contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { type BarePage, openBarePage } from "../browser/bare-page.ts";
import { inHeadlessBrowser, withOwnPage } from "../browser/own-page.ts";
import type { ViewFlags } from "../commands/view.ts";
import { openPage } from "../dev/open-page.ts";
import { interrupted } from "../interrupt.ts";
import { labelled, printable, printProgress, printResult, printWarning } from "../output.ts";
import { writeAtomically } from "../write-atomically.ts";

declare const streamViewer: StreamViewer;

const DEFAULT_SECONDS = 3;
/** A screenshot has the frame's own size. */
const SMALL_VIEW = { width: 320, height: 180 };

/** Opens a window on the stream, or, when asked for a report or a picture, watches it in a headless browser. */
export async function view(url: string, flags: ViewFlags): Promise<void> {
  if (!URL.canParse(url))
    throw new SkeinError("bad-argument", `"${url}" is not a URL.`, "Give one such as ws://127.0.0.1:17700.");
  const isHeadless = flags.json || flags.screenshot !== undefined || flags.seconds !== undefined;
  const request: StreamRequest = {
    url,
    layouts: flags.layouts === undefined ? undefined : parseLayouts(flags.layouts),
    seconds: isHeadless ? (flags.seconds ?? DEFAULT_SECONDS) : undefined,
  };
  const stop = interrupted();
  await withOwnPage(
    "stream-viewer",
    async (server) => {
      if (isHeadless)
        return inHeadlessBrowser(stop, async (browser) =>
          watch(await openBarePage(browser, server.url, SMALL_VIEW), flags),
        );
      printProgress(`The viewer is at ${server.url}\nCtrl-C stops it.`);
      if (flags.open) await openPage(server.url);
      await stop;
    },
    (incoming, response) => {
      if (pathOf(incoming) === REQUEST_PATH) sendJson(response, request);
      return response.writableEnded;
    },
  );
}

function parseLayouts(text: string): LayoutOverrides {
  let layouts: LayoutOverrides;
  try {
    layouts = JSON.parse(text);
  } catch (cause) {
    const fix = `Give an object such as '{"light":{"bytes":80}}'.`;
    throw new SkeinError("bad-argument", `--layouts is not JSON: ${messageOf(cause)}.`, fix);
  }
  codecsFor(layouts);
  return layouts;
}

async function watch(page: BarePage, { screenshot, json }: ViewFlags): Promise<void> {
  const result = await page.evaluate(() => streamViewer.watch());
  if ("error" in result) throw unpackError(result.error);
  const { report } = result;
  for (const { message } of report.warnings) printWarning(printable(message));
  const hasPicture = report.width > 0 && report.height > 0;
  if (screenshot !== undefined && hasPicture)
    await writeAtomically(
      screenshot,
      Buffer.from(await page.evaluate(() => streamViewer.screenshot()), "base64"),
    );
  printResult(report, json, forPeople);
  if (screenshot !== undefined && !hasPicture) {
    const problem = `${screenshot} was not written, because there is no good frame with a viewport.`;
    throw new SkeinError("bad-frame", problem, "Check the sender, or give it longer with --seconds.");
  }
}

function forPeople({
  frames,
  rejected,
  instances,
  width,
  height,
  bytes,
  resourceBytes,
}: StreamReport): string[] {
  const count = (number: number) => number.toLocaleString("en");
  return labelled([
    ["Frames", `${count(frames)} good and ${count(rejected)} rejected, in ${count(bytes)} bytes`],
    ["Last frame", `${count(instances)} instances, ${width} by ${height} pixels`],
    ["Resources", `${count(resourceBytes)} bytes`],
  ]);
}
