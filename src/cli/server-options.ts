// The options of the commands that start a zone or a relay.

import { Option } from "commander";
import { LOOPBACK } from "../server/http/listen.ts";
import { type EndpointOptions, MAX_CLIENTS, MAX_SEED } from "../server/zone/endpoint-options.ts";
import { MAX_DELAY_MS } from "../server/zone/link-simulator.ts";
import {
  MAX_TOLERANCE,
  MIN_BYTES_PER_SECOND,
  MIN_TOLERANCE,
  type ZoneServerOptions,
} from "../server/zone/options.ts";
import { MAX_ENTITIES } from "../server/zone/source.ts";
import { MAX_AVATARS } from "../shared/humanoid/contract.ts";
import { DIALECT_NAMES, type DialectName, STANDARD_ZONE_CAPACITY } from "../shared/zone-terms.ts";
import { numberBetween, share, wholeNumber } from "./options.ts";

/** What the commands that start a zone or a relay are told about it. */
export interface EndpointFlags {
  seed: number;
  host: string;
  webtransport: boolean;
  token?: string;
  maxClients?: number;
  loss?: number;
  delay?: number;
  jitter?: number;
  reorder?: number;
  bandwidth?: number;
}

export interface ZoneFlags extends EndpointFlags {
  entities: number;
  avatars?: number;
  dialect: DialectName;
  tolerance?: number;
  budget?: number;
}

export function fromEndpointFlags(flags: EndpointFlags): EndpointOptions {
  const { seed, host, webtransport, token, maxClients, loss, delay, jitter, reorder, bandwidth } = flags;
  const link = { loss, delayMs: delay, jitterMs: jitter, reorder, bytesPerSecond: bandwidth };
  const isSimulated = Object.values(link).some((value) => value !== undefined);
  return { seed, host, webtransport, token, maxClients, link: isSimulated ? link : undefined };
}

export function fromZoneFlags(flags: ZoneFlags): ZoneServerOptions {
  const { entities, avatars, dialect, tolerance, budget } = flags;
  return {
    ...fromEndpointFlags(flags),
    entities,
    avatars,
    dialect,
    toleranceMetres: tolerance,
    bytesPerSecond: budget,
  };
}

export function zoneOptions(): Option[] {
  return [
    new Option("--entities <count>", "the size of the swarm")
      .argParser(wholeNumber(0, MAX_ENTITIES))
      .default(STANDARD_ZONE_CAPACITY),
    new Option("--avatars <count>", "people who walk and wave (default: 0)").argParser(
      wholeNumber(0, MAX_AVATARS),
    ),
    new Option("--dialect <name>", "how the zone writes records").choices(DIALECT_NAMES).default("packed"),
    new Option(
      "--tolerance <metres>",
      "packed: how wrong a client may get (default: 0.03; 0.1 in a large zone)",
    ).argParser(numberBetween(MIN_TOLERANCE, MAX_TOLERANCE)),
    new Option(
      "--budget <bytes>",
      "packed: the most that a client is sent a second (default: 1e7)",
    ).argParser(wholeNumber(MIN_BYTES_PER_SECOND, 2e9)),
    ...endpointOptions(),
  ];
}

export function endpointOptions(): Option[] {
  return [
    new Option("--seed <number>", "the same seed gives the same simulated link, and a zone the same swarm")
      .argParser(wholeNumber(0, MAX_SEED))
      .default(1),
    new Option("--host [address]", "the address to listen on; alone, every interface")
      .preset("0.0.0.0")
      .default(LOOPBACK),
    new Option("--no-webtransport", "serve WebSocket only"),
    new Option("--token <text>", "let in only the clients that give this"),
    new Option("--max-clients <count>", "default: 256").argParser(wholeNumber(1, MAX_CLIENTS)),
    ...[
      new Option("--loss <share>", "packets that vanish, as 0.05 or 5%").argParser(share),
      new Option("--delay <ms>", "one way").argParser(numberBetween(0, MAX_DELAY_MS)),
      new Option("--jitter <ms>", "up to this much more delay").argParser(numberBetween(0, MAX_DELAY_MS)),
      new Option("--reorder <share>", "packets that later ones overtake").argParser(share),
      new Option("--bandwidth <bytes>", "what the link carries a second").argParser(wholeNumber(1000, 2e9)),
    ].map((option) => option.helpGroup("A simulated link, for each client and in each direction:")),
  ];
}
