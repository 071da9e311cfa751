// npm run --silent bench -- NAME [--quick] [--json]

import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { Argument, Command } from "commander";

const names = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".mjs") && file !== "run.mjs")
  .map((file) => file.replace(".mjs", ""));

const command = new Command("npm run --silent bench --")
  .addArgument(new Argument("<name>").choices(names))
  .option("--quick", "less work: under 45 seconds on two cores with no GPU")
  .option("--only <text>", "run only the cases whose names contain this")
  .option("--json", "print one JSON object on standard output")
  .addHelpText("after", "\nExample:\n  npm run --silent bench -- entities --quick --json")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();
const [name] = command.args;
const { json, quick = false, only } = command.opts();

const { default: benchmark } = await import(`./${name}.mjs`);
const { rows, ratios, hardware: more, failed } = await benchmark({ quick, only });
const hardware = {
  cpu: cpus()[0]?.model,
  cores: cpus().length,
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  node: process.version,
  ...more,
};

const rounded = (_, value) => (typeof value === "number" && value % 1 ? Number(value.toPrecision(4)) : value);
const result = JSON.stringify({ name, hardware, rows, ratios }, rounded);
if (json) console.log(result);
else {
  const shown = JSON.parse(result);
  console.log(Object.values(shown.hardware).join(", "));
  console.table(Object.fromEntries(shown.rows.map(({ name, ...figures }) => [name, figures])));
  for (const [ratio, value] of Object.entries(shown.ratios)) console.log(`${ratio}: ${value}`);
}
if (failed) process.exitCode = 1;
