import { Command } from "commander";
import { DEFAULT_RELAY_PORT, MAX_PEERS } from "../../server/relay/limits.ts";
import {
  type DeploymentFlags,
  deploymentOptions,
  fromDeploymentFlags,
  withTokenSources,
} from "../deployment-options.ts";
import { interrupted } from "../interrupt.ts";
import { examples, jsonOption, portOption, wholeNumber } from "../options.ts";
import { addressRows, labelled, printResult, printWarning } from "../output.ts";
import { type EndpointFlags, endpointOptions, fromEndpointFlags } from "../server-options.ts";

interface Flags extends EndpointFlags, DeploymentFlags {
  port: number;
  maxPeers?: number;
  name?: string;
  json?: boolean;
}

export function relayCommand(): Command {
  const command = new Command("relay")
    .description("run a relay, which orders the inputs of lockstep games into turns")
    .option("--max-peers <count>", "in one room (default: 16)", wholeNumber(1, MAX_PEERS));
  for (const option of [...endpointOptions(), ...deploymentOptions()]) command.addOption(option);
  return withTokenSources(command)
    .addOption(portOption("the TCP and UDP port").default(DEFAULT_RELAY_PORT))
    .option("--name <text>", "what /shards calls the relay")
    .addOption(jsonOption())
    .addHelpText("after", examples("skein relay", "skein relay --max-peers 4 --loss 5% --delay 50"))
    .action(runRelay);
}

async function runRelay({ json, port, name, maxPeers, ...flags }: Flags): Promise<void> {
  const stop = interrupted();
  const { startRelay } = await import("../../server/relay/relay.ts");
  const relay = await startRelay({
    ...fromEndpointFlags(flags),
    ...fromDeploymentFlags(flags),
    port,
    name,
    maxPeers,
    onWarning: printWarning,
  });
  const { url, certHash, websocket, shardsUrl } = relay;
  printResult({ url, certHash, websocket, shardsUrl }, json, () => [
    "A relay is waiting for peers. Ctrl-C stops it.",
    ...labelled(addressRows(relay)),
  ]);
  await stop;
  await relay.close();
}
