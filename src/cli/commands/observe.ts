import { Command, InvalidArgumentError, Option } from "commander";
import { parseCertHash } from "../../shared/cert-hash.ts";
import { MAX_ENTITY_LIMIT } from "../../shared/channel/limits.ts";
import type { Observation, ObserveRequest } from "../../shared/observer-contract.ts";
import { withTokenSources } from "../deployment-options.ts";
import { entityTable } from "../entity-table.ts";
import { interrupted } from "../interrupt.ts";
import {
  dialectChoiceOption,
  examples,
  jsonOption,
  newFile,
  numberBetween,
  wholeNumber,
} from "../options.ts";
import { labelled, printResult, printWarning } from "../output.ts";

interface Flags extends Omit<ObserveRequest, "url"> {
  screenshot?: string;
  json?: boolean;
}

export function observeCommand(): Command {
  const choice = (flags: string, description: string, choices: string[]) =>
    new Option(flags, description).choices(["auto", ...choices]).default("auto");
  const command = new Command("observe")
    .description("join a zone with the real client, in a headless browser, and report what arrives")
    .argument("<url>", "https:// for WebTransport, ws:// or wss:// for WebSocket, or a /shards list", zoneUrl)
    .option("--cert-hash <hex>", "the SHA-256 of the zone's self-signed certificate")
    .option("--websocket <url>", "where to turn if WebTransport gets no answer", zoneUrl)
    .option("--token <text>", "for a zone that asks for one")
    .addOption(dialectChoiceOption())
    .addOption(choice("--transport <name>", "the only transport to use", ["webtransport", "websocket"]))
    .addOption(choice("--backend <name>", "what to draw with", ["webgpu", "webgl2"]))
    .option("--seconds <number>", "how long to watch, once connected", numberBetween(0.1, 86_400), 3)
    .option("--max-entities <count>", "refuse entities past this many", wholeNumber(1, MAX_ENTITY_LIMIT))
    .option("--entities", "list the live entities, as last decoded")
    .option("--screenshot <png>", "save a picture of the entities", newFile)
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(
        "skein observe http://127.0.0.1:17500/shards",
        "skein observe https://127.0.0.1:17500/zone --cert-hash HEX --json",
      ),
    )
    .action(async (url: string, { screenshot, json, ...flags }: Flags) => {
      if (flags.certHash !== undefined) parseCertHash(flags.certHash);
      const stop = interrupted();
      const { runObserver } = await import("../observe/run-observer.ts");
      const observation = await runObserver({ url, ...flags }, screenshot, stop);
      if (observation === undefined) return;
      for (const { message } of observation.warnings) printWarning(message);
      printResult(observation, json, forPeople);
    });
  return withTokenSources(command);
}

function zoneUrl(text: string): string {
  if (/^(http|ws)s?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Give a URL such as https://127.0.0.1:17500/zone.");
}

function forPeople(seen: Observation): string[] {
  const count = (number: number) => number.toLocaleString("en");
  const { mean, p99 } = seen.mainThreadMs;
  return [
    `${count(seen.entityCount)} entities over ${seen.transport}, in ${seen.dialect ?? "no known dialect"}.`,
    ...labelled([
      ["Received", `${count(seen.datagrams)} datagrams, ${count(seen.records)} records`],
      [
        "Skipped",
        `${count(seen.rejected)} bad, ${count(seen.outdated)} outdated, ${count(seen.refused)} over the limit`,
      ],
      ["Drawing", `${seen.fps.toFixed(1)} frames a second with ${seen.backend}`],
      ["Main thread", `${mean.toFixed(2)} ms a frame, ${p99.toFixed(2)} ms at p99`],
    ]),
    ...entityTable(seen.entities ?? []),
  ];
}
