import { Command, Option } from "commander";
import type { GuestFlags } from "../guest/run-guest.ts";
import { examples, jsonOption, wholeNumber } from "../options.ts";

export function guestCommand(): Command {
  return new Command("guest")
    .description("run a RISC-V program in the sandbox, and perhaps call one of its functions")
    .argument("<elf>", "a static RV64 ELF file; - for standard input")
    .argument("[values...]", "the function's arguments, each as JSON")
    .option("--call <name>", "a function to call once the guest has started")
    .option("--boxed", "pass each argument as a pointer to a Variant, as compiled GDScript needs")
    .option("--properties <json>", "an object of starting values for the guest's node")
    .addOption(new Option("--seed <number>", "grant random numbers").argParser(wholeNumber(0, 2 ** 32 - 1)))
    .option("--clock", "grant the time of day")
    .addOption(
      new Option("--max-instructions <count>", "for start-up, and for the call")
        .argParser(wholeNumber(1, 1e15))
        .default(4e9),
    )
    .addOption(new Option("--max-memory <MiB>").argParser(wholeNumber(1, 512)).default(20))
    .addOption(new Option("--max-output <bytes>").argParser(wholeNumber(0, 2 ** 26)).default(2 ** 20))
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("skein guest hello.elf", `skein guest maths.elf --call scale -2 '{"x":1,"y":2,"z":3}'`),
    )
    .action(async (file: string, values: string[], flags: GuestFlags) => {
      const { runGuest } = await import("../guest/run-guest.ts");
      await runGuest(file, values, flags);
    });
}
