// Serves a page as `skein dev` does, but built only once.

import { LOOPBACK } from "../../server/http/listen.ts";
import { packageFile } from "../../server/package-files.ts";
import { startRelay } from "../../server/relay/relay.ts";
import { startZone } from "../../server/zone/zone.ts";
import { SkeinError } from "../../shared/errors.ts";
import { startDevServer } from "../dev/dev-server.ts";
import type { Entry } from "../dev/entry.ts";
import { LivePage } from "../dev/live-page.ts";
import { printWarning } from "../output.ts";

export interface ServedPage {
  url: string;
  /** Of `skein3d/profiler`, built together with the page. */
  profilerUrl?: string;
}

const PROFILER = "skein-profiler";

export async function withServedPage<Result>(
  entry: Entry,
  { entities, withProfiler }: { entities: number; withProfiler: boolean },
  use: (served: ServedPage) => Promise<Result>,
): Promise<Result> {
  const page = await LivePage.start(
    entry,
    withProfiler ? { [PROFILER]: packageFile("dist/profiler.js") } : {},
  );
  // A change to a file must not reload it in mid-run.
  await page.close();
  if (page.error) throw new SkeinError("build-failed", page.error, "");

  const running: { close(): Promise<void> }[] = [];
  try {
    const common = { port: 0, localPagesOnly: true, onWarning: printWarning };
    const zone = await startZone({ ...common, entities });
    running.push(zone);
    const relay = await startRelay({ ...common, webtransport: zone.certHash !== null });
    running.push(relay);
    const server = await startDevServer({ entry, page, zone, relay, ports: [0], host: LOOPBACK });
    running.push(server);
    const profilerUrl = withProfiler ? new URL(`${PROFILER}.js`, server.url).href : undefined;
    return await use({ url: server.url, profilerUrl });
  } finally {
    await Promise.all(running.map((part) => part.close()));
  }
}
