import { relative } from "node:path";
import { Command, Option } from "commander";
import type { Endpoint } from "../../server/zone/endpoint.ts";
import { type Entry, findEntry } from "../dev/entry.ts";
import { GALLERY_PATH, Gallery } from "../dev/gallery.ts";
import type { LivePage } from "../dev/live-page.ts";
import { interrupted } from "../interrupt.ts";
import { examples, jsonOption, portOption } from "../options.ts";
import { labelled, printFailure, printProgress, printResult, printWarning } from "../output.ts";
import { fromEndpointFlags, fromZoneFlags, type ZoneFlags, zoneOptions } from "../server-options.ts";

interface Flags extends ZoneFlags {
  port?: number;
  open: boolean;
  gallery?: boolean;
  json?: boolean;
}

const USUAL_PORTS = [...Array.from({ length: 20 }, (_, offset) => 5173 + offset), 0];
const BESIDE_PAGE = { port: 0, localPagesOnly: true, onWarning: printWarning };

export function devCommand(): Command {
  const command = new Command("dev")
    .description("serve a page with a zone and a relay of its own, and reload it when its files change")
    .argument("[entry]", "a folder, an HTML file or a script (default: examples/swarm, else this folder)")
    .addOption(portOption("the page's port (default: 5173, or the next free one)"))
    .option("--no-open", "do not open a browser")
    .addOption(new Option("--gallery", "serve the repository's examples too, as npm start does").hideHelp());
  for (const option of zoneOptions()) command.addOption(option);
  return command
    .addOption(jsonOption())
    .addHelpText("after", examples("skein dev", "skein dev game/main.ts --entities 20000 --no-open"))
    .action(runDev);
}

async function runDev(given: string | undefined, flags: Flags): Promise<void> {
  const { port, open, json, gallery: hasGallery, ...zoneFlags } = flags;
  const stop = interrupted();
  const entry = findEntry(given);
  const [{ LivePage }, { startDevServer }, { startZone }, { startRelay }] = await Promise.all([
    import("../dev/live-page.ts"),
    import("../dev/dev-server.ts"),
    import("../../server/zone/zone.ts"),
    import("../../server/relay/relay.ts"),
  ]);

  const running: { close(): Promise<void> }[] = [];
  try {
    const zone = await startZone({ ...fromZoneFlags(zoneFlags), ...BESIDE_PAGE });
    running.push(zone);
    // Where the zone has found no WebTransport and said so, the relay need not look again.
    const webtransport = zone.certHash !== null;
    const relay = await startRelay({
      ...fromEndpointFlags(zoneFlags),
      webtransport,
      ...BESIDE_PAGE,
    });
    running.push(relay);

    const gallery = hasGallery
      ? new Gallery(async (example) => (await serveOnce(example, [0])).url)
      : undefined;
    const served = new Map<string, ReturnType<typeof serve>>();
    async function serve(entry: Entry, ports: number[]) {
      const page = await LivePage.start(entry);
      running.push(page);
      const server = await startDevServer({ entry, page, zone, relay, ports, host: zoneFlags.host, gallery });
      running.push(server);
      return { page, url: server.url };
    }
    function serveOnce(entry: Entry, ports: number[]) {
      if (!served.has(entry.file)) served.set(entry.file, serve(entry, ports));
      return served.get(entry.file)!;
    }
    const { page, url } = await serveOnce(entry, port === undefined ? USUAL_PORTS : [port]);

    const addressOf = ({ url, certHash, websocket }: Endpoint) => ({ url, certHash, websocket });
    printResult({ url, zone: addressOf(zone), relay: addressOf(relay) }, json, () => [
      `Serving ${relative(".", entry.file)}. Ctrl-C stops it.`,
      ...labelled([
        ["Page", url],
        ...(gallery ? [["Examples", new URL(GALLERY_PATH, url).href] as [string, string]] : []),
        ["Zone", `${zone.url} (${zone.entityCount.toLocaleString("en")} entities)`],
        ["Relay", relay.url],
      ]),
    ]);
    printBuildProblems(page);
    page.on("change", () => {
      printBuildProblems(page);
      if (!page.error) printProgress("Rebuilt.");
    });
    if (open) await (await import("../dev/open-page.ts")).openPage(url);
    await stop;
    // One that is still being built would start its server after the rest have closed.
    await Promise.allSettled(served.values());
  } finally {
    await Promise.all(running.map((part) => part.close()));
  }
}

function printBuildProblems({ error, built }: LivePage): void {
  if (error) printFailure(error);
  else built.warnings.forEach(printProgress);
}
