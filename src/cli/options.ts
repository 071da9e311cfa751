// Options and parsers that several commands share.

import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { messageOf } from "../shared/errors.ts";
import { isWhole } from "../shared/is-whole.ts";
import { DIALECT_NAMES } from "../shared/zone-terms.ts";
import { partialOf } from "./write-atomically.ts";

/** A parser for whole numbers. It takes `100000`, `100,000`, `100_000` and `1e5`. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = parseDecimal(/^\d{1,3}([,_]\d{3})+$/.test(text) ? text.replace(/[,_]/g, "") : text);
    if (isWhole(value, min, max)) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function numberBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = parseDecimal(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

/** A parser for `0.05` and `5%`. */
export function share(text: string): number {
  const value = text.endsWith("%") ? parseDecimal(text.slice(0, -1)) / 100 : parseDecimal(text);
  if (value >= 0 && value <= 1) return value;
  throw new InvalidArgumentError("Give a share from 0 to 1, or a percentage such as 5%.");
}

/** `Number` alone would read an empty string as 0. */
function parseDecimal(text: string): number {
  return text.trim() === "" ? Number.NaN : Number(text);
}

/** Checked first, so that a long run does not end in nothing. */
export function newFile(path: string): string {
  if (!existsSync(dirname(path)))
    throw new InvalidArgumentError(`The folder ${dirname(path)} does not exist.`);
  const found = existsSync(path) ? statSync(path) : undefined;
  if (path === "" || /[/\\]$/.test(path) || found?.isDirectory())
    throw new InvalidArgumentError("That is a folder.");
  // It is replaced by a rename, which would do away with a device or a pipe.
  if (found?.isFile() === false) throw new InvalidArgumentError("That is not a plain file.");
  try {
    writeFileSync(partialOf(path), "");
    rmSync(partialOf(path));
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be written (${messageOf(error).split(",")[0]}).`);
  }
  return path;
}

export function jsonOption(): Option {
  return new Option("--json", "print one JSON object on standard output");
}

/** For commands that read records. */
export function dialectChoiceOption(): Option {
  return new Option(
    "--dialect <name>",
    "auto knows packed, and takes other bare records as adr, framed as fabric",
  )
    .choices(["auto", ...DIALECT_NAMES])
    .default("auto");
}

export function portOption(description: string): Option {
  return new Option("--port <number>", `${description}; 0 picks a free one`).argParser(wholeNumber(0, 65535));
}

/** For `addHelpText("after", ...)`. */
export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
