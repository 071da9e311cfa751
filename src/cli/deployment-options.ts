// The options of a zone or a relay that faces the public, and the ways to give any command a token.

import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { EndpointOptions } from "../server/zone/endpoint-options.ts";
import { messageOf } from "../shared/errors.ts";

export interface DeploymentFlags {
  cert?: string;
  key?: string;
  publicAddress?: string;
  publicWebsocket?: string;
  alsoList?: string[];
  privateMetrics?: boolean;
}

export function deploymentOptions(): Option[] {
  return [
    new Option(
      "--cert <pem>",
      "a certificate with its chain, for WebTransport, wss and https; renewals are noticed",
    ),
    new Option("--key <pem>", "its private key"),
    new Option(
      "--public-address <host[:port]>",
      "where /shards tells clients to go (default: the name they asked by)",
    ),
    new Option("--public-websocket <url>", "where a proxy offers the WebSocket"),
    new Option("--also-list <url>", "add another server's /shards to this one's; repeatable").argParser(
      (url, earlier: string[] = []) => [...earlier, url],
    ),
    new Option("--private-metrics", "answer /metrics only to this machine"),
  ].map((option) => option.helpGroup("Deploying:"));
}

export function fromDeploymentFlags(flags: DeploymentFlags): EndpointOptions {
  const { cert, key, publicAddress, publicWebsocket, alsoList, privateMetrics } = flags;
  const certificate = (cert ?? key) === undefined ? undefined : { certFile: cert!, keyFile: key! };
  return { certificate, publicAddress, publicWebsocket, alsoList, privateMetrics };
}

/** Every user of a machine can read a command line, so `--token` may also come from a file or from SKEIN_TOKEN. */
export function withTokenSources(command: Command): Command {
  const { helpGroupHeading } = command.options.find(({ long }) => long === "--token")!;
  const file = new Option("--token-file <path>", "read the token from a file; or set SKEIN_TOKEN")
    .argParser(readToken)
    .conflicts("token");
  return command
    .addOption(helpGroupHeading ? file.helpGroup(helpGroupHeading) : file)
    .hook("preAction", () => {
      const { token, tokenFile } = command.opts();
      command.setOptionValue("token", token ?? tokenFile ?? process.env.SKEIN_TOKEN);
      command.setOptionValue("tokenFile", undefined);
    });
}

function readToken(path: string): string {
  let text: string;
  try {
    text = readFileSync(path, "utf8").trim();
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be read (${messageOf(error).split(",")[0]}).`);
  }
  if (/^.{1,2000}$/.test(text)) return text;
  throw new InvalidArgumentError("It must hold one line, of at most 2,000 characters.");
}
