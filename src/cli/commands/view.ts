import { Command } from "commander";
import { examples, jsonOption, newFile, numberBetween } from "../options.ts";

export interface ViewFlags {
  seconds?: number;
  clip?: string;
  layouts?: string;
  screenshot?: string;
  open: boolean;
  json?: boolean;
}

export function viewCommand(): Command {
  return new Command("view")
    .description("show a model and its clips, or a streamed scene")
    .argument("<source>", "a glTF, GLB, VRM or FBX file, or the ws:// address of a streamer")
    .option("--clip <name>", "the model's clip to play")
    .option(
      "--seconds <number>",
      "how long to watch a stream, or how far into the clip to take the picture",
      numberBetween(0.1, 86_400),
    )
    .option("--layouts <json>", `a stream's own layouts, such as '{"light":{"bytes":80}}'`)
    .option("--screenshot <png>", "save a picture, and open no window", newFile)
    .option("--no-open", "print the viewer's address, and open no browser")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(
        "skein view hero.glb",
        "skein view hero.fbx --clip Run --seconds 0.4 --screenshot run.png",
        "skein view ws://127.0.0.1:17700 --json",
      ),
    )
    .action(async (source: string, flags: ViewFlags) => {
      const { view } = /^wss?:\/\//i.test(source)
        ? await import("../view/stream.ts")
        : await import("../view/model.ts");
      await view(source, flags);
    });
}
