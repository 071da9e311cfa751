import { Command } from "commander";
import { findEntry } from "../dev/entry.ts";
import { interrupted } from "../interrupt.ts";
import { examples, jsonOption } from "../options.ts";
import { printResult, printWarning } from "../output.ts";
import type { SiteOptions } from "../site/build-site.ts";

export function buildCommand(): Command {
  return new Command("build")
    .description("write a page as a static site, with what its host needs to isolate it")
    .argument("[entry]", "a folder, an HTML file or a script (default: as for skein dev)")
    .option("--outdir <folder>", "where to write it", "dist")
    .option("--sourcemap", "also write source maps, which show your source", false)
    .option("--no-service-worker", "leave out the service worker that stands in for a host's headers")
    .addOption(jsonOption())
    .addHelpText("after", examples("skein build", "skein build game/main.ts --outdir site"))
    .action(build);
}

async function build(given: string | undefined, { json, ...options }: SiteOptions & { json?: boolean }) {
  const entry = findEntry(given);
  const [{ buildSite }, { writeSite }] = await Promise.all([
    import("../site/build-site.ts"),
    import("../site/write-site.ts"),
  ]);
  const { files, warnings } = await buildSite(entry, options);
  warnings.forEach(printWarning);
  // From here Ctrl-C would leave half a site.
  interrupted();
  await writeSite(options.outdir, files);

  const paths = [...files.keys()].sort();
  printResult({ files: paths }, json, () => [
    `Wrote ${paths.length} files to ${options.outdir}`,
    ...paths.map((path) => `  ${path}`),
  ]);
}
