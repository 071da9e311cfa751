import { Command } from "commander";
import type { BakePaths } from "../bake/bake-files.ts";
import { interrupted } from "../interrupt.ts";
import { examples, jsonOption } from "../options.ts";
import { labelled, printProgress, printResult, printWarning } from "../output.ts";

interface Flags extends Omit<BakePaths, "preview"> {
  preview?: string | true;
  json?: boolean;
}

export function bakeCommand(): Command {
  return new Command("bake")
    .description("bake a level into a nav file")
    .requiredOption("--input <file>", "the level, as OBJ, glTF or GLB; - reads standard input")
    .option("--config <file>", "the JSON sidecar: agent, cells, areas, links and route groups")
    .requiredOption("--output <file>", "the nav file to write")
    .option("--preview [png]", "also draw the result from above; alone, beside the output")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("skein bake --input town.obj --config town.json --output town.nav --preview"),
    )
    .action(bake);
}

async function bake({ json, input, config, output, ...flags }: Flags): Promise<void> {
  const preview = flags.preview === true ? `${output}.png` : flags.preview;
  const { bakeFiles } = await import("../bake/bake-files.ts");
  const { result, size, write } = await bakeFiles(
    { input, config, output, preview },
    { onProgress: showProgress, onWarning: printWarning },
  );
  // Until here Ctrl-C ends the process at once, even inside Recast. From here it would leave half a file.
  interrupted();
  await write();

  const { triangles, polygons, tiles, bounds, warnings } = result;
  const bytes = result.bytes.length;
  printResult({ triangles, polygons, bytes, tiles, bounds, warnings, preview }, json, () => [
    `Wrote ${output}${preview ? ` and ${preview}` : ""}`,
    ...labelled([
      ["size", size],
      ...Object.entries({ triangles, polygons, tiles, bytes }).map(([label, value]): [string, string] => [
        label,
        `${value}`,
      ]),
    ]),
  ]);
}

/** One line that is rewritten in a terminal, and one for each tenth in a log. */
function showProgress(done: number, total: number): void {
  const steps = process.stderr.isTTY ? 100 : 10;
  if (total === 1 || Math.floor((steps * done) / total) === Math.floor((steps * (done - 1)) / total)) return;
  const text = `Baked ${done} of ${total} tiles (${Math.floor((100 * done) / total)}%)`;
  if (process.stderr.isTTY) process.stderr.write(`${text}${done < total ? "\r" : "\n"}`);
  else printProgress(text);
}
