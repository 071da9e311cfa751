// Options and parsers that several commands share.

import { InvalidArgumentError, Option } from "commander";
import { LOOPBACK } from "../server/http/listen.ts";
import { MAX_SEED } from "../server/zone/options.ts";
import { MAX_ENTITIES } from "../server/zone/source.ts";
import { DIALECT_NAMES, type DialectName, STANDARD_ZONE_CAPACITY } from "../shared/zone-terms.ts";

/** A parser for whole numbers. It takes `100000`, `100,000`, `100_000` and `1e5`. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = parseDecimal(/^\d{1,3}([,_]\d{3})+$/.test(text) ? text.replace(/[,_]/g, "") : text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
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

/** `Number` alone would read an empty string as 0. */
function parseDecimal(text: string): number {
  return text.trim() === "" ? Number.NaN : Number(text);
}

export function jsonOption(): Option {
  return new Option("--json", "print one JSON object on standard output");
}

/** For commands that read records. */
export function dialectChoiceOption(): Option {
  return new Option("--dialect <name>", "how to read records; auto takes bare ones as adr, framed as fabric")
    .choices(["auto", ...DIALECT_NAMES])
    .default("auto");
}

export function portOption(description: string): Option {
  return new Option("--port <number>", `${description}; 0 picks a free one`).argParser(wholeNumber(0, 65535));
}

/** What the commands that start a zone are told about it. */
export interface ZoneFlags {
  entities: number;
  dialect: DialectName;
  seed: number;
  host: string;
  webtransport: boolean;
}

export function zoneOptions(): Option[] {
  return [
    new Option("--entities <count>", "the size of the swarm")
      .argParser(wholeNumber(0, MAX_ENTITIES))
      .default(STANDARD_ZONE_CAPACITY),
    new Option("--dialect <name>", "how the zone writes records").choices(DIALECT_NAMES).default("adr"),
    new Option("--seed <number>", "the same seed gives the same swarm")
      .argParser(wholeNumber(0, MAX_SEED))
      .default(1),
    new Option("--host [address]", "the address to listen on; alone, every interface")
      .preset("0.0.0.0")
      .default(LOOPBACK),
    new Option("--no-webtransport", "serve WebSocket only"),
  ];
}

/** For `addHelpText("after", ...)`. */
export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
