import { Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_REACH, MAX_NODES, MAX_REACH } from "../../shared/nav/nav-terms.ts";
import type { Triple } from "../../shared/vectors.ts";
import { examples, jsonOption, numberBetween, wholeNumber } from "../options.ts";
import { EXIT_NO, labelled, printResult } from "../output.ts";
import type { PathFlags, PathReport } from "../path/find-path.ts";

export function pathCommand(): Command {
  return new Command("path")
    .description("find a path on a nav mesh, as the nav worker would")
    .argument("<nav>", "a file that skein bake wrote")
    .requiredOption("--from <x,y,z>", "the start, in metres", point)
    .requiredOption("--to <x,y,z>", "the goal", point)
    .option("--enable <group>", "open a route group; may be repeated", another)
    .option("--disable <group>", "close one; may be repeated", another)
    .option(
      "--cost <area=cost>",
      "what a metre costs there, from 1, or Infinity to keep out; may be repeated",
      cost,
    )
    .addOption(
      new Option("--reach <metres>", "how far from the mesh a point may be")
        .argParser(numberBetween(0.01, MAX_REACH))
        .default(DEFAULT_REACH),
    )
    .addOption(
      new Option("--max-nodes <count>", "bounds the search")
        .argParser(wholeNumber(1, MAX_NODES))
        .default(MAX_NODES),
    )
    .addOption(jsonOption())
    .addHelpText("after", examples("skein path level.nav --from=-8,0,2.5 --to=12,0,0 --enable crypt_door"))
    .action(async (file: string, flags: PathFlags & { json?: boolean }) => {
      const { findPath } = await import("../path/find-path.ts");
      const report = await findPath(file, flags);
      printResult(report, flags.json, forPeople);
      if (report.status !== "complete") process.exitCode = EXIT_NO;
    });
}

function point(text: string): Triple {
  const parts = text.replace(/^\s*[[(]|[\])]\s*$/g, "").split(",");
  const numbers = parts.map((part) => (part.trim() === "" ? Number.NaN : Math.fround(Number(part))));
  if (numbers.length === 3 && numbers.every(Number.isFinite)) return numbers as Triple;
  throw new InvalidArgumentError("Give three numbers, as in --from=-1,0,2.5.");
}

function another(name: string, earlier: string[] = []): string[] {
  return [...earlier, name];
}

function cost(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, area, value] = text.match(/^(.+)=(.+)$/) ?? [];
  if (area === undefined) throw new InvalidArgumentError("Give an area and its cost, as in mud=4.");
  return { ...earlier, [area]: Number(value) };
}

function forPeople({ status, length, points, links, explanation }: PathReport): string[] {
  const rows = points.map((place, index): [string, string] => [
    place.map((value) => value.toFixed(2).padStart(9)).join(""),
    links[index] ? `takes link ${links[index]}` : "",
  ]);
  const heading = status === "none" ? "No path." : `A ${status} path of ${length.toFixed(2)} m.`;
  return [`${heading} ${explanation ?? ""}`, ...labelled(rows)].map((line) => line.trimEnd());
}
