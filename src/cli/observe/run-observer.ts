import type { Page } from "playwright-core";
import { SkeinError } from "../../shared/errors.ts";
import type { Observation, ObserveRequest, ObserveResult, Observer } from "../../shared/observer-contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { chooseGpu } from "../browser/launch.ts";
import { inHeadlessPage, withOwnPage } from "../browser/own-page.ts";
import { writeAtomically } from "../write-atomically.ts";

declare const observer: Observer;

const FULL_VIEW = { width: 1280, height: 720 };
/** Drawing in software takes the processor from the net worker, which is what is being observed. */
const SOFTWARE_VIEW = { width: 480, height: 270 };

/** Runs the real client in a headless browser. Resolves to nothing if `stop` comes first. */
export function runObserver(
  request: ObserveRequest,
  screenshot: string | undefined,
  stop: Promise<void>,
): Promise<Observation | undefined> {
  const viewport = chooseGpu() === "hardware" ? FULL_VIEW : SOFTWARE_VIEW;
  return withOwnPage("observer", ({ url }) =>
    inHeadlessPage({ url, viewport, stop }, (page) => observeIn(page, request, screenshot)),
  );
}

async function observeIn(
  page: Page,
  request: ObserveRequest,
  screenshot: string | undefined,
): Promise<Observation> {
  const logged: string[] = [];
  page.on("console", (message) => logged.push(message.text()));
  const result: ObserveResult = JSON.parse(await page.evaluate((given) => observer.observe(given), request));
  if ("error" in result) throw sharpened(unpackError(result.error), logged.join("\n"), request);

  if (screenshot !== undefined) {
    await page.setViewportSize(FULL_VIEW);
    await page.evaluate(() => observer.frameEntities());
    await writeAtomically(screenshot, await page.screenshot({ timeout: 120_000 }));
  }
  return result.observation;
}

/** A page is not told why a handshake failed, but the browser's log is. */
function sharpened(error: Error, log: string, { url, certHash }: ObserveRequest): Error {
  if (!(error instanceof SkeinError) || error.code !== "handshake-failed") return error;
  // -102 is the number of the same error, as QUIC reports it.
  if (/ERR_CONNECTION_REFUSED|error: -102/.test(log)) {
    return new SkeinError(
      "connect-failed",
      `Nothing listens at ${url}.`,
      "Start the zone, and check the port.",
    );
  }
  if (!/CERTIFICATE/.test(log)) return error;
  const problem = certHash
    ? `The certificate of ${url} does not match the certificate hash, or is not an ECDSA one valid for under 14 days.`
    : `The certificate of ${url} is not trusted, and no certificate hash was given.`;
  return new SkeinError(
    error.code,
    problem,
    "Pass the hash that the running zone printed as --cert-hash, or observe its /shards URL.",
  );
}
