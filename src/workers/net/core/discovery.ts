import { parseCertHash } from "../../../shared/cert-hash.ts";
import { reasonOf, SkeinError } from "../../../shared/errors.ts";
import type { ShardList, ZoneAddress } from "../../../shared/net-contract.ts";
import { DIALECT_NAMES, type Shard } from "../../../shared/zone-terms.ts";
import type { NetHost } from "./host.ts";

const MAX_LIST_BYTES = 1024 * 1024;
const TIMEOUT_MS = 5000;
const MAX_NAME_LENGTH = 80;

/** Finds the named zone in a shard list, or else its first. */
export async function discover(
  host: NetHost,
  { shardsUrl, shardName }: ShardList,
  server: string,
): Promise<ZoneAddress> {
  try {
    const shards = parseShards(await host.fetchText(shardsUrl, MAX_LIST_BYTES, TIMEOUT_MS));
    const shard = shards.find(({ name }) => shardName === undefined || name === shardName);
    if (shard !== undefined) return addressOf(shard, (url) => host.resolveUrl(url, shardsUrl));
    const names = shards.slice(0, 20).map(nameOf).join(", ");
    throw new Error(
      shards.length === 0 ? `it lists no ${server}` : `it lists ${names}, but not "${shardName}"`,
    );
  } catch (cause) {
    throw new SkeinError(
      "discovery-failed",
      `No ${server} was found through ${shardsUrl}: ${reasonOf(cause)}.`,
      `Start the ${server} (skein ${server}), and check that this address returns its shard list and allows this page's origin.`,
      { cause },
    );
  }
}

/** The backend wraps the list in `{data: {shards}}`; its own API page shows a plain array. */
function parseShards(text: string): Shard[] {
  let body: { data?: { shards?: unknown } } | null;
  try {
    body = JSON.parse(text);
  } catch {
    throw new Error("the answer is not JSON");
  }
  const list = Array.isArray(body) ? body : body?.data?.shards;
  if (!Array.isArray(list)) throw new Error("the answer holds no list of shards");
  return list.filter((shard) => typeof shard?.address === "string" && shard.port >= 1 && shard.port <= 65535);
}

function addressOf(shard: Shard, resolve: (url: string) => string): ZoneAddress {
  const isBareIpv6 = shard.address.includes(":") && !shard.address.startsWith("[");
  const origin = `https://${isBareIpv6 ? `[${shard.address}]` : shard.address}:${shard.port}`;
  const capacity = Number(shard.capacity);
  return {
    name: nameOf(shard),
    webtransport: shard.webtransport === false ? undefined : resolve(origin + (shard.path ?? "/zone")),
    certHash: shard.cert_hash ? parseCertHash(String(shard.cert_hash)) : undefined,
    websocket: shard.websocket ? resolve(shard.websocket).replace(/^http/, "ws") : undefined,
    capacity: capacity > 0 && capacity < Infinity ? capacity : undefined,
    dialect: DIALECT_NAMES.find((name) => name === shard.dialect),
  };
}

function nameOf(shard: Shard): string {
  return String(shard.name || `${shard.address}:${shard.port}`).slice(0, MAX_NAME_LENGTH);
}
