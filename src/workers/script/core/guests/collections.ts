// What arrays and dictionaries do, whether a guest asks by a call's number or by a method's name.

import { compare, indexIn } from "./operators.ts";
import {
  array,
  asDictionary,
  asInt,
  asItem,
  asList,
  badCall,
  type Dictionary,
  deeper,
  FIELDS,
  FLOAT,
  ITEM_BYTES,
  ITEM_TYPES,
  isDictionary,
  isList,
  keyOf,
  type List,
  type Meter,
  STRING,
  textIn,
  tuple,
  typeOf,
  UNMETERED,
  type Variant,
} from "./variant.ts";

/** An argument that was not given is nil. */
export type Method<Self> = (self: Self, meter: Meter, a: Variant, b: Variant) => Variant | undefined;

/** Negative ones count from the end. `room` is 1 where the place after the last item will do. */
function placeIn({ items }: List, index: Variant, room = 0): number {
  const given = Number(asInt(index));
  const place = given < 0 ? given + items.length : given;
  if (place >= 0 && place < items.length + room) return place;
  throw badCall(`used index ${given} of an array of ${items.length}`);
}

export function shallowCopy(value: Variant, meter: Meter): Variant {
  meter.spend(
    ITEM_BYTES * (isList(value) ? value.items.length : isDictionary(value) ? 3 * value.entries.size : 1),
  );
  if (isList(value)) return { type: value.type, items: [...value.items] };
  return isDictionary(value) ? { type: value.type, entries: new Map(value.entries) } : value;
}

function splice(list: List, meter: Meter, place: number, removed: number, ...added: Variant[]): Variant {
  meter.spend(ITEM_BYTES + list.items.length - place);
  return list.items.splice(place, removed, ...added.map((item) => asItem(item, list.type)))[0] ?? null;
}

function emptyItem({ type }: List): Variant {
  const itemType = ITEM_TYPES[type];
  if (itemType === undefined) return null;
  return itemType === STRING
    ? ""
    : asItem(
        itemType in FIELDS
          ? tuple(
              itemType,
              FIELDS[itemType]!.map(() => 0),
            )
          : 0,
        type,
      );
}

/** Values that have no order go last. */
const UNORDERED = 100;

/** Whatever the engine's own way of sorting, the result and the charge must be the same: so the order is total. */
function sort(list: List, meter: Meter): undefined {
  const { items } = list;
  const bytes = items.reduce(
    (sum: number, item) => sum + ITEM_BYTES + (typeof item === "string" ? item.length : 0),
    0,
  );
  meter.spend(bytes + items.length * (32 - Math.clz32(items.length)));
  const isMixed = items.some((item) => typeof item === "number");
  const ranked = items.map((item) => ({
    item,
    rank: compare(item, item, UNMETERED) !== 0 ? UNORDERED : typeof item === "bigint" ? FLOAT : typeOf(item),
    key: isMixed && typeof item === "bigint" ? Number(item) : (textIn(item) ?? item),
  }));
  ranked.sort((a, b) => {
    if (a.rank !== b.rank || a.rank === UNORDERED) return a.rank - b.rank;
    return typeof a.key === "object"
      ? compare(a.key, b.key, UNMETERED)!
      : a.key < b.key!
        ? -1
        : a.key > b.key!
          ? 1
          : 0;
  });
  list.items = ranked.map(({ item }) => item);
}

const append: Method<List> = (list, meter, item) => void splice(list, meter, list.items.length, 0, item);

export const LIST_METHODS = {
  size: ({ items }) => BigInt(items.length),
  is_empty: ({ items }) => items.length === 0,
  get: (list, _, index) => list.items[placeIn(list, index)] as Variant,
  set: (list, meter, index, item): undefined => {
    meter.spend(ITEM_BYTES);
    list.items[placeIn(list, index)] = asItem(item, list.type);
  },
  front: ({ items }) => items[0] ?? null,
  back: ({ items }) => items.at(-1) ?? null,
  append,
  push_back: append,
  push_front: (list, meter, item) => void splice(list, meter, 0, 0, item),
  insert: (list, meter, index, item) => void splice(list, meter, placeIn(list, index, 1), 0, item),
  append_array: (list, meter, other): undefined => {
    meter.spend(ITEM_BYTES * asList(other).items.length + list.items.length);
    list.items = list.items.concat(asList(other).items.map((item) => asItem(item, list.type)));
  },
  pop_back: ({ items }) => items.pop() ?? null,
  pop_front: (list, meter) => splice(list, meter, 0, 1),
  pop_at: (list, meter, index) => splice(list, meter, placeIn(list, index), 1),
  remove_at: (list, meter, index) => void splice(list, meter, placeIn(list, index), 1),
  erase: (list, meter, item): undefined => {
    const place = indexIn(list.items, item, meter);
    if (place >= 0) splice(list, meter, place, 1);
  },
  clear: (list): undefined => {
    list.items = [];
  },
  resize: (list, meter, size): undefined => {
    const length = Number(asInt(size));
    if (length < 0) throw badCall(`asked for an array of ${length}`);
    meter.spend(ITEM_BYTES * length);
    const [{ items }, filler] = [list, emptyItem(list)];
    list.items = Array.from({ length }, (_, index) =>
      index < items.length ? (items[index] as Variant) : filler,
    );
  },
  has: (list, meter, item) => indexIn(list.items, asItem(item, list.type), meter) >= 0,
  find: ({ type, items }, meter, item, from) => {
    const start = Number(asInt(from ?? 0n));
    return BigInt(
      indexIn(items, asItem(item, type), meter, start < 0 ? Math.max(0, items.length + start) : start),
    );
  },
  sort,
  reverse: ({ items }, meter): undefined => {
    meter.spend(items.length);
    items.reverse();
  },
  slice: ({ type, items }, meter, from, to) => {
    const part = items.slice(Number(asInt(from)), to === null ? undefined : Number(asInt(to)));
    meter.spend(ITEM_BYTES * part.length);
    return { type, items: part };
  },
  duplicate: (list, meter, isDeep) => duplicate(list, meter, isDeep),
} satisfies Record<string, Method<List>>;

function duplicate(value: Variant, meter: Meter, isDeep: Variant, depth = 0): Variant {
  const copy = shallowCopy(value, meter);
  if (!isDeep) return copy;
  const inner = (item: Variant) => duplicate(item, meter, true, deeper(depth));
  if (isList(copy)) copy.items = copy.items.map(inner);
  if (isDictionary(copy))
    for (const [name, [key, item]] of copy.entries) copy.entries.set(name, [key, inner(item)]);
  return copy;
}

/** A key is copied on its way in and out: one that changed would no longer match its place. */
const column =
  (side: 0 | 1): Method<Dictionary> =>
  ({ entries }, meter) => {
    meter.spend(ITEM_BYTES * entries.size);
    return array(
      [...entries.values()].map(([key, value]) => (side === 0 ? duplicate(key, meter, true) : value)),
    );
  };

export const DICTIONARY_METHODS = {
  size: ({ entries }) => BigInt(entries.size),
  is_empty: ({ entries }) => entries.size === 0,
  has: ({ entries }, meter, key) => entries.has(keyOf(key, meter)),
  get: ({ entries }, meter, key, otherwise) =>
    (entries.get(keyOf(key, meter)) ?? [key, otherwise])[1] as Variant,
  set: ({ entries }, meter, key, value): undefined => {
    meter.spend(2 * ITEM_BYTES);
    entries.set(keyOf(key, meter), [duplicate(key, meter, true), value]);
  },
  get_or_add: (self, meter, key, otherwise): Variant => {
    if (!DICTIONARY_METHODS.has(self, meter, key)) DICTIONARY_METHODS.set(self, meter, key, otherwise);
    return DICTIONARY_METHODS.get(self, meter, key, null);
  },
  erase: ({ entries }, meter, key) => entries.delete(keyOf(key, meter)),
  keys: column(0),
  values: column(1),
  clear: ({ entries }) => void entries.clear(),
  merge: ({ entries }, meter, other, overwrites): undefined => {
    meter.spend(3 * ITEM_BYTES * asDictionary(other).entries.size);
    for (const [name, entry] of asDictionary(other).entries)
      if (overwrites || !entries.has(name)) entries.set(name, entry);
  },
  duplicate: (self, meter, isDeep) => duplicate(self, meter, isDeep),
} satisfies Record<string, Method<Dictionary>>;
