import { Command } from "commander";
import { DEFAULT_PORT } from "../../server/zone/options.ts";
import {
  type DeploymentFlags,
  deploymentOptions,
  fromDeploymentFlags,
  withTokenSources,
} from "../deployment-options.ts";
import { interrupted } from "../interrupt.ts";
import { examples, jsonOption, portOption } from "../options.ts";
import { addressRows, labelled, printResult, printWarning } from "../output.ts";
import { fromZoneFlags, type ZoneFlags, zoneOptions } from "../server-options.ts";

interface Flags extends ZoneFlags, DeploymentFlags {
  port: number;
  name?: string;
  json?: boolean;
}

export function zoneCommand(): Command {
  const command = new Command("zone").description(
    "run a zone: a swarm served over WebTransport and WebSocket",
  );
  for (const option of [...zoneOptions(), ...deploymentOptions()]) command.addOption(option);
  return withTokenSources(command)
    .addOption(portOption("the TCP and UDP port").default(DEFAULT_PORT))
    .option("--name <text>", "what /shards calls the zone")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(
        "skein zone --entities 5000 --dialect fabric",
        "skein zone --avatars 200",
        "skein zone --loss 5% --delay 100",
        "skein zone --host --cert fullchain.pem --key privkey.pem --token-file token",
      ),
    )
    .action(runZone);
}

async function runZone({ json, port, name, ...flags }: Flags): Promise<void> {
  const stop = interrupted();
  const { startZone } = await import("../../server/zone/zone.ts");
  const zone = await startZone({
    ...fromZoneFlags(flags),
    ...fromDeploymentFlags(flags),
    port,
    name,
    onWarning: printWarning,
  });
  const { url, certHash, websocket, shardsUrl, dialect, entityCount } = zone;
  const { avatars = 0 } = flags;
  const people = avatars === 0 ? "" : ` and ${avatars} avatar${avatars === 1 ? "" : "s"}`;
  printResult({ url, certHash, websocket, shardsUrl, dialect, entityCount, avatars }, json, () => [
    `A zone of ${entityCount.toLocaleString("en")} entities${people} is speaking ${dialect}. Ctrl-C stops it.`,
    ...labelled(addressRows(zone)),
  ]);
  await stop;
  await zone.close();
}
