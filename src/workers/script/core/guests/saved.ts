// A guest's snapshot, version 1: `SKEINGST`, the version and a CRC-32 of the rest, then two parts. The first is JSON
// for what the host holds, and the second the machine.

import { crc32 } from "../../../../shared/crc32.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { concat, fromUtf8, joinParts, splitParts, toUtf8 } from "../../../../shared/parts.ts";
import { damagedSnapshot } from "../riscv/index.ts";
import type { Registered } from "./calls/host.ts";
import { MOST_HELD } from "./handles.ts";
import {
  ARRAY,
  allowance,
  array,
  asItem,
  DICTIONARY,
  dictionary,
  FIELDS,
  FLOAT,
  INT,
  ITEM_TYPES,
  isDictionary,
  isList,
  isObject,
  isTextType,
  isTuple,
  keyOf,
  type List,
  OBJECT,
  text,
  tuple,
  type Variant,
} from "./variant.ts";

const MAGIC = "SKEINGST";
const VERSION = 1;
const HEADER_BYTES = 16;

/** Start-up, or the call that is under way, with the address of its result. */
export type Work = { readonly call: string | undefined; readonly result: number };

export interface Saved {
  work: Work | undefined;
  draws: number;
  unweighed: number;
  registered: [string, Registered][];
  scoped: Variant[];
  permanent: Variant[];
  node: [string, Variant][];
  machine: Uint8Array;
}

/** Containers are listed once and named by their place, so that sharing and cycles survive, at any depth. */
type Flat = null | boolean | string | number | readonly Flat[];

export function writeSaved({
  work,
  draws,
  unweighed,
  registered,
  scoped,
  permanent,
  node,
  machine,
}: Saved): Uint8Array {
  const places = new Map<Variant, number>(
    [scoped, permanent, node.flat()].map((items, place) => [array(items), place]),
  );
  const flatten = (value: Variant): Flat => {
    if (typeof value === "number") return [FLOAT, exactly(value)];
    if (typeof value === "bigint") return [INT, `${value}`];
    if (typeof value !== "object" || value === null) return value;
    if (isTuple(value)) return [value.type, ...value.parts.map(exactly)];
    if (isObject(value)) return [OBJECT, value.id];
    if (!isList(value) && !isDictionary(value)) return [value.type, value.text];
    if (!places.has(value)) places.set(value, places.size);
    return places.get(value)!;
  };
  const containers: Flat[] = [];
  for (const value of places.keys()) {
    const items = isDictionary(value) ? [...value.entries.values()].flat() : (value as List).items;
    containers.push([(value as List).type, ...items.map(flatten)]);
  }
  const body = joinParts([
    toUtf8(JSON.stringify({ work, draws, unweighed, registered, containers })),
    machine,
  ]);
  const bytes = concat([toUtf8(MAGIC.padEnd(HEADER_BYTES)), body]);
  const view = new DataView(bytes.buffer);
  view.setUint32(8, VERSION, true);
  view.setInt32(12, crc32(body), true);
  return bytes;
}

export const checksumIn = (snapshot: Uint8Array): number =>
  new DataView(snapshot.buffer, snapshot.byteOffset).getUint32(12, true);

/** JSON has no NaN, no infinity and no -0. */
const exactly = (value: number) =>
  Object.is(value, -0) ? "-0" : Number.isFinite(value) ? value : `${value}`;

export function readSaved(bytes: Uint8Array): Saved {
  if (
    !(bytes instanceof Uint8Array) ||
    bytes.length < HEADER_BYTES ||
    fromUtf8(bytes.subarray(0, 8)) !== MAGIC
  )
    throw new SkeinError("bad-file", "This is not a guest's snapshot.", "Give what snapshot() returned.");
  const version = new DataView(bytes.buffer, bytes.byteOffset).getUint32(8, true);
  if (version !== VERSION)
    throw new SkeinError(
      "unknown-version",
      `The guest's snapshot is of version ${version}, and this Skein reads ${VERSION}.`,
      "Update Skein.",
    );
  try {
    const body = bytes.subarray(HEADER_BYTES);
    if (crc32(body) >>> 0 !== checksumIn(bytes)) throw damagedSnapshot();
    const [json, machine] = splitParts(body, 2);
    const { work, draws, unweighed, registered, containers } = parseJson(fromUtf8(json!));
    const [scoped, permanent, node] = inflate(containers).map((list) => (list as List).items);
    const isSound =
      [draws, unweighed, work === undefined ? 0 : work.result].every(Number.isSafeInteger) &&
      machine &&
      scoped &&
      permanent;
    if (!isSound) throw damagedSnapshot();
    return {
      work:
        work === undefined
          ? undefined
          : { call: work.call === undefined ? undefined : String(work.call), result: work.result },
      draws,
      unweighed,
      registered: (registered as Saved["registered"]).map(([name, { address, parameters }]) => [
        String(name),
        { address: Number(address), parameters: String(parameters) },
      ]),
      scoped,
      permanent,
      node: pairs(node!).map(([name, value]) => [String(name), value]),
      machine,
    };
  } catch {
    throw damagedSnapshot();
  }
}

function inflate(flat: [number, ...Flat[]][]): Variant[] {
  const containers = flat.map(([type]): Variant => {
    if (type === DICTIONARY) return dictionary();
    if (type === ARRAY || Object.hasOwn(ITEM_TYPES, type)) return { type: Number(type), items: [] };
    throw damagedSnapshot();
  });
  const revive = (value: Flat): Variant => {
    if (value === null || typeof value === "boolean" || typeof value === "string") return value;
    if (typeof value === "number" && value in containers) return containers[value] as Variant;
    const [type, ...content] = value as [number, ...Flat[]];
    if (type === INT) return BigInt.asIntN(64, BigInt(String(content[0]).slice(0, 20)));
    if (type === FLOAT) return Number(content[0]);
    if (type === OBJECT) return { type, id: Number(content[0]) };
    if (isTextType(type)) return text(type, String(content[0]));
    if (typeof type === "number" && FIELDS[type]?.length === content.length)
      return tuple(type, content.map(Number));
    throw damagedSnapshot();
  };
  const meter = allowance(4 * MOST_HELD);
  const contents = flat.map((row) => row.slice(1).map(revive));
  for (const [place, container] of containers.entries())
    if (isList(container)) container.items = contents[place]!.map((item) => asItem(item, container.type));
  const unfilled = new Map(containers.map((container, place) => [container, contents[place]!]));
  // A key may hold dictionaries, which must be whole before it is read. Only keys nest here, and they are shallow.
  const fill = (value: Variant, isInKey: boolean): void => {
    const items = unfilled.get(value);
    if (!items || !(isInKey || isDictionary(value))) return;
    if (isInKey) unfilled.delete(value);
    for (const [index, item] of items.entries()) if (isInKey || index % 2 === 0) fill(item, true);
    if (isDictionary(value))
      for (const entry of pairs(items)) value.entries.set(keyOf(entry[0], meter), entry);
  };
  for (const container of containers) fill(container, false);
  return containers.slice(0, 3);
}

function pairs(items: Variant[]): [Variant, Variant][] {
  return Array.from(
    { length: items.length >> 1 },
    (_, index) => items.slice(2 * index, 2 * index + 2) as [Variant, Variant],
  );
}
