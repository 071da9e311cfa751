import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { examples, jsonOption } from "../options.ts";
import { printResult } from "../output.ts";

export function initCommand(): Command {
  return new Command("init")
    .description("start a game: a page that draws a live zone")
    .argument("[folder]", "where to write it; no file of yours is overwritten", ".")
    .addOption(jsonOption())
    .addHelpText("after", examples("skein init", "skein init my-game"))
    .action(init);
}

async function init(folder: string, { json }: { json?: boolean }): Promise<void> {
  const { writeProject } = await import("../init/project.ts");
  const install = existsSync(join(folder, "package.json")) ? [] : ["npm install"];
  const files = await writeProject(folder);
  const enter = folder === "." ? [] : [`cd ${/^[\w./-]+$/.test(folder) ? folder : JSON.stringify(folder)}`];
  printResult({ files }, json, () => [
    `Wrote ${files.join(", ")}. To run it:`,
    ...[...enter, ...install, "npx skein dev"].map((line) => `  ${line}`),
  ]);
}
