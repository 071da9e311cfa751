import { setImmediate } from "node:timers/promises";
import { SkeinError } from "../../shared/errors.ts";
import { type GuestProperties, type GuestValue, MOST_PROGRAM_BYTES } from "../../shared/guests/terms.ts";
import { count } from "../../shared/wording.ts";
import { Guest } from "../../workers/script/core/guests/guest.ts";
import { Program } from "../../workers/script/core/riscv/index.ts";
import { EXIT_NO, printProgress } from "../output.ts";
import { readLimited } from "../read-input.ts";
import { parseValue, stringify } from "./json-values.ts";

export interface GuestFlags {
  call?: string;
  boxed?: boolean;
  properties?: string;
  seed?: number;
  clock?: boolean;
  maxInstructions: number;
  maxMemory: number;
  maxOutput: number;
  json?: boolean;
}

/** Between slices of this many instructions, Ctrl-C gets in. */
const SLICE = 20_000_000;

export async function runGuest(file: string, texts: string[], flags: GuestFlags): Promise<void> {
  if (flags.call === undefined && texts.length > 0)
    throw new SkeinError(
      "bad-argument",
      "There are arguments, and no function to take them.",
      "Name it with --call.",
    );
  const values = texts.map((text, index) => parseValue(text, `Argument ${index + 1}`));
  const name = file === "-" ? "Standard input" : file;
  const bytes = await readLimited(
    file,
    name,
    MOST_PROGRAM_BYTES,
    "Give a static ELF file for 64-bit RISC-V.",
  );
  let output = "";
  const guest = new Guest(new Program(bytes, name), {
    boxed: flags.boxed,
    properties: parseProperties(flags.properties),
    seed: flags.seed,
    clock: flags.clock ? Date.now : undefined,
    maxInstructions: flags.maxInstructions,
    memoryBytes: flags.maxMemory * 2 ** 20,
    maxOutputBytes: flags.maxOutput,
    onOutput(text, isError) {
      output += text;
      const stream = isError ? process.stderr : process.stdout;
      if (!flags.json) stream.write(stream.isTTY ? printable(text) : text);
    },
  });
  await runToTheEnd(guest, flags.call, values);

  const { fault, instructions } = guest;
  const [exitCode, result] = fault ? [null, null] : [guest.exitCode ?? 0, guest.result];
  if (flags.json) console.log(stringify({ exitCode, result, output, instructions, ...(fault && { fault }) }));
  else if (!fault) {
    if (flags.call !== undefined) console.log(`${/(^|\n)$/.test(output) ? "" : "\n"}${stringify(result)}`);
    printProgress(`Exit code ${exitCode}, after ${count(instructions, "instruction")}.`);
  }
  if (!fault) return;
  printProgress(`error: ${printable(fault.message)}`);
  process.exitCode = EXIT_NO;
}

async function runToTheEnd(guest: Guest, call: string | undefined, values: GuestValue[]): Promise<void> {
  try {
    while (!guest.run(SLICE)) await setImmediate();
    if (call !== undefined) guest.begin(call, ...values);
    while (!guest.run(SLICE)) await setImmediate();
  } catch (error) {
    if (!guest.fault) throw error;
  }
}

function parseProperties(text = "{}"): GuestProperties {
  const value = parseValue(text, "--properties");
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as GuestProperties;
  throw new SkeinError("bad-argument", "--properties is not an object.", `Give one, as in '{"speed":2}'.`);
}

/** A guest must not be able to give a terminal orders. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}
