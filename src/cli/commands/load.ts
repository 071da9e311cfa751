import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { MAX_PEERS } from "../../server/relay/limits.ts";
import { parseCertHash } from "../../shared/cert-hash.ts";
import { SkeinError } from "../../shared/errors.ts";
import { RAPIER_BUILDS } from "../../shared/physics/engine.ts";
import { withTokenSources } from "../deployment-options.ts";
import { interrupted } from "../interrupt.ts";
import { DEFAULT_ENTITIES, DEFAULT_SECONDS, MAX_BOTS, MAX_SECONDS, MAX_TABS } from "../load/limits.ts";
import type { LoadRequest } from "../load/plan.ts";
import type { Stage } from "../load/scenario.ts";
import { examples, jsonOption, newFile, numberBetween, wholeNumber } from "../options.ts";
import { EXIT_NO, printProgress, printResult } from "../output.ts";
import { fromZoneFlags, type ZoneFlags, zoneOptions } from "../server-options.ts";
import { writeAtomically } from "../write-atomically.ts";

interface Flags extends Omit<LoadRequest, "target" | "server">, ZoneFlags {
  report?: string;
  output?: string;
  compare?: string;
  json?: boolean;
}

const OWN_SERVER = "The zone or relay that it starts when no URL is given:";

export function loadCommand(): Command {
  const choice = (flags: string, description: string, choices: readonly string[]) =>
    new Option(flags, description).choices(choices).default(choices[0]);
  const command = new Command("load")
    .description("load a zone, a relay or your own page with real tabs and bots, and say how many it holds")
    .argument(
      "[target]",
      "the URL of a zone, a relay or a page, or a page's folder (default: a new zone)",
      target,
    )
    .optionsGroup("How many, and for how long:")
    .option("--tabs <count>", "browser tabs that run the real client (default: 1)", wholeNumber(0, MAX_TABS))
    .option("--bots <count>", "players that speak the protocol with no browser", wholeNumber(0, MAX_BOTS))
    .option(
      "--seconds <number>",
      `to measure, once all have joined (default: ${DEFAULT_SECONDS})`,
      numberBetween(0.1, MAX_SECONDS),
    )
    .addOption(
      new Option("--stage <stage>", "ramp to these counts, as in 30s:bots=200,tabs=2; repeatable")
        .argParser(repeated(stage))
        .conflicts(["seconds", "search"]),
    )
    .option("--search", "find the most that meet the thresholds, up to --bots, or else --tabs")
    .optionsGroup("What they do:")
    .option("--scenario <file>", "a module with stages, thresholds, and each player's address and script")
    .option("--play", "give each an avatar that circles; otherwise they watch")
    .addOption(
      choice("--draw <level>", "what tabs draw: nothing, 320x180 or 1920x1080", ["off", "low", "full"]),
    )
    .option(
      "--connect <url>",
      "put tabs on this Playwright server or CDP endpoint; repeatable",
      repeated(url),
    )
    .addOption(
      choice("--transport <name>", "the only transport to use", ["auto", "webtransport", "websocket"]),
    )
    .option("--cert-hash <hex>", "the SHA-256 of the server's self-signed certificate")
    .option("--token <text>", "for a server that asks for one")
    .option("--module <file>", "the simulation module that a relay's players run")
    .addOption(choice("--physics <build>", "the build of Rapier that they run it on", RAPIER_BUILDS))
    .option("--room-size <count>", "players in each of the relay's rooms", wholeNumber(1, MAX_PEERS), 4)
    .optionsGroup("Results:")
    .option("--threshold <expr>", 'what must hold, such as "frame_ms.p99<20"; repeatable', repeated(String))
    .option("--metrics <url>", "where the server's /metrics is, if not on its own port", url)
    .option("--report <html>", "write a report with charts, as one file", newFile)
    .option("--output <json>", "write the report as JSON", newFile)
    .option("--compare <json>", "set the figures beside those of an earlier --output")
    .addOption(jsonOption());
  for (const option of zoneOptions().filter(({ long }) => long !== "--token")) {
    if (option.long === "--entities") option.default(DEFAULT_ENTITIES);
    if (option.long === "--max-clients") option.description = "default: as many as come";
    command.addOption(option.helpGroup(OWN_SERVER));
  }
  return withTokenSources(command)
    .addHelpText(
      "after",
      examples(
        'skein load --tabs 4 --bots 100 --threshold "pose_age_ms.p99<250" --report load.html',
        "skein load http://127.0.0.1:17500/shards --search --bots 2000",
        "skein load examples/swarm --stage 20s:tabs=8 --stage 1m --stage 10s:tabs=0",
      ),
    )
    .action(load);
}

async function load(target: string | undefined, flags: Flags, command: Command): Promise<void> {
  if (flags.certHash !== undefined) parseCertHash(flags.certHash);
  if (target?.includes("://")) refuseServerFlags(command);
  refuseOverwriting(flags);
  const stopping = new AbortController();
  void interrupted().then(() => stopping.abort());
  const [{ makePlan }, { runLoad }, { readEarlier }, { htmlReport }, { summaryOf }] = await Promise.all([
    import("../load/plan.ts"),
    import("../load/run-load.ts"),
    import("../load/report/read-earlier.ts"),
    import("../load/report/html.ts"),
    import("../load/report/summary.ts"),
  ]);

  const request = { ...flags, target, server: fromZoneFlags(flags) };
  const plan = await makePlan(request);
  const earlier = flags.compare === undefined ? undefined : await readEarlier(flags.compare);
  await runLoad(request, plan, stopping.signal, async (findings) => {
    const report = { ...findings, earlier };
    if (!report.ok) process.exitCode = EXIT_NO;
    printResult(report, flags.json, summaryOf);
    if (flags.output) await writeAtomically(flags.output, `${JSON.stringify(report)}\n`);
    if (flags.report) await writeAtomically(flags.report, await htmlReport(report));
    for (const path of [flags.output, flags.report]) if (path) printProgress(`Wrote ${path}.`);
  });
  // A scenario may have left timers or sockets of its own.
  process.stdout.write("", () => process.exit());
}

/** `--output` may replace the file of `--compare`, which has been read by then. */
function refuseOverwriting({ report, output, compare }: Flags): void {
  if (report === undefined || ![output, compare].some((path) => path && resolve(path) === resolve(report)))
    return;
  const problem = `The HTML report would overwrite the JSON report ${report}.`;
  throw new SkeinError("bad-argument", problem, "Give another --report.");
}

function refuseServerFlags(command: Command): void {
  const given = command.options.find(
    (option) =>
      option.helpGroupHeading === OWN_SERVER &&
      command.getOptionValueSource(option.attributeName()) === "cli",
  );
  if (given === undefined) return;
  const problem = `${given.long} sets up the server that skein load starts, and with a URL it starts none.`;
  throw new SkeinError("bad-argument", problem, "Give it to that server instead.");
}

function repeated<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function url(text: string): string {
  if (/^(http|ws)s?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).href;
  throw new InvalidArgumentError("Give a URL that starts with http://, https://, ws:// or wss://.");
}

function target(text: string): string {
  if (text.includes("://")) return url(text);
  if (existsSync(text)) return text;
  throw new InvalidArgumentError("Give a URL such as http://127.0.0.1:17500/shards, or a page that exists.");
}

function stage(text: string): Stage {
  const [, time, unit, counts] = /^(\d+)([smh]?)(?::((?:(?:tabs|bots)=\d+,?)+))?$/.exec(text) ?? [];
  if (time === undefined)
    throw new InvalidArgumentError("Write it like 30s:bots=200,tabs=2, or like 2m to hold.");
  const count = (kind: string, most: number) => {
    const given = new RegExp(`${kind}=(\\d+)`).exec(counts ?? "")?.[1];
    return given === undefined ? undefined : wholeNumber(0, most)(given);
  };
  const seconds = Number(time) * (unit === "h" ? 3600 : unit === "m" ? 60 : 1);
  return { seconds, tabs: count("tabs", MAX_TABS), bots: count("bots", MAX_BOTS) };
}
