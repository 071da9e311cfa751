// Between the game's values and Variants.

import { SkeinError } from "../../../../shared/errors.ts";
import type { GuestValue } from "../../../../shared/guests/terms.ts";
import { didYouMean, quote } from "../../../../shared/wording.ts";
import {
  ARRAY,
  asDictionary,
  asItem,
  BYTES,
  COLOR,
  deeper,
  dictionary,
  FIELDS,
  FLOAT,
  FLOAT32S,
  FLOAT64S,
  INT,
  INT32S,
  INT64S,
  ITEM_BYTES,
  ITEM_TYPES,
  isList,
  isObject,
  isTextType,
  isTuple,
  keyOf,
  type Meter,
  MOST_DEPTH,
  nameOfType,
  OBJECT,
  QUATERNION,
  STRING,
  type Tuple,
  TYPE_NAMES,
  text,
  textIn,
  tuple,
  typeOf,
  type Variant,
  VECTOR2,
  VECTOR3,
  VECTOR4,
} from "./variant.ts";

/** What values are converted for: a guest's account, and the names of the objects that it was given. */
export interface Scope extends Meter {
  idOf(name: string): number | undefined;
  nameOf(id: number): string;
  /** The value will go into a guest again, so a dictionary must not come to look like a vector. */
  readonly isProperty?: boolean;
}

type Fields = Readonly<Record<string, GuestValue>>;

const TYPED_ARRAYS = new Map<number, new (items: never) => ArrayLike<number | bigint>>([
  [BYTES, Uint8Array],
  [INT32S, Int32Array],
  [INT64S, BigInt64Array],
  [FLOAT32S, Float32Array],
  [FLOAT64S, Float64Array],
]);
const GUESSED_TUPLES = [VECTOR3, VECTOR2, VECTOR4, COLOR];

/** Throws `bad-argument` for what is no such value, or cannot be of the `wanted` type. */
export function toVariant(value: GuestValue | undefined, scope: Scope, wanted?: number, depth = 0): Variant {
  if (depth > MOST_DEPTH) throw refusal(`A value holds itself, or is nested over ${MOST_DEPTH} deep.`);
  scope.spend(ITEM_BYTES + (typeof value === "string" ? value.length : 0));
  const variant = convert(value ?? null, scope, wanted, depth + 1);
  if (wanted === undefined || typeOf(variant) === wanted || (wanted === OBJECT && variant === null))
    return variant;
  throw refusal(`A value of type ${nameOfType(wanted)} is needed, and ${quote(value)} is not one.`);
}

function convert(value: GuestValue, scope: Scope, wanted: number | undefined, depth: number): Variant {
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "bigint") {
    if (wanted === FLOAT) return Number(value);
    if (BigInt.asIntN(64, value) === value) return value;
    throw refusal(`${quote(value)} does not fit an int, which has 64 bits and a sign.`);
  }
  if (typeof value === "number")
    return wanted !== FLOAT && Number.isSafeInteger(value) && (wanted === INT || !Object.is(value, -0))
      ? BigInt(value)
      : value;
  if (typeof value === "string")
    return text(wanted !== undefined && isTextType(wanted) ? wanted : STRING, value);
  if (typeof value !== "object") throw refusal(`A ${typeof value} cannot go into a guest.`);
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value))
    return fromList(value as ArrayLike<GuestValue>, scope, wanted, depth);
  if (value instanceof Map) return fromEntries(value, scope, depth);

  const fields = value as Fields;
  const { x, y, z } = fields;
  if (wanted === VECTOR3 && typeof x === "number" && typeof y === "number" && typeof z === "number")
    return { type: VECTOR3, parts: [Math.fround(x), Math.fround(y), Math.fround(z)] };
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind !== "Object") throw refusal(`A value of the kind ${kind} cannot go into a guest.`);
  if (typeof fields.$type === "string") return toVariant(fields.value, scope, typeNamed(fields.$type), depth);
  if (typeof fields.$object === "string") {
    const id = scope.idOf(fields.$object);
    if (id === undefined) throw refusal(`The guest was given no object ${quote(fields.$object)}.`);
    return { type: OBJECT, id };
  }
  const type = wanted ?? guessTuple(fields);
  if (type !== undefined && hasNumbers(fields, type))
    return tuple(
      type,
      FIELDS[type]!.map((name) => fields[name] as number),
    );
  return fromEntries(Object.entries(fields), scope, depth);
}

const hasNumbers = (fields: Fields, type: number) =>
  FIELDS[type]?.every((name) => typeof fields[name] === "number");
const guessTuple = (fields: Fields) =>
  GUESSED_TUPLES.find(
    (type) => hasNumbers(fields, type) && Object.keys(fields).length === FIELDS[type]!.length,
  );

function fromList(
  list: ArrayLike<GuestValue>,
  scope: Scope,
  wanted: number | undefined,
  depth: number,
): Variant {
  const convertAll = (itemType: number | undefined) =>
    Array.from(list, (item) => toVariant(item, scope, itemType, depth));
  if (wanted !== undefined && FIELDS[wanted]?.length === list.length)
    return tuple(wanted, convertAll(FLOAT) as number[]);
  const isListType = wanted === ARRAY || (wanted !== undefined && wanted in ITEM_TYPES);
  const type = isListType
    ? wanted
    : ([...TYPED_ARRAYS].find(([, kind]) => list instanceof kind)?.[0] ?? ARRAY);
  return { type, items: convertAll(ITEM_TYPES[type]).map((item) => asItem(item, type)) };
}

function fromEntries(
  entries: Iterable<readonly [GuestValue, GuestValue]>,
  scope: Scope,
  depth: number,
): Variant {
  const result = dictionary();
  for (const entry of entries) {
    const [key, value] = entry.map((part) => toVariant(part, scope, undefined, depth)) as [Variant, Variant];
    result.entries.set(keyOf(key, scope), [key, value]);
  }
  return result;
}

function typeNamed(name: string): number {
  if (TYPE_NAMES.includes(name)) return TYPE_NAMES.indexOf(name);
  throw new SkeinError("bad-argument", `There is no type ${quote(name)}.`, didYouMean(name, TYPE_NAMES));
}

const refusal = (problem: string) =>
  new SkeinError("bad-argument", problem, "See the table of values in docs/guests.md.");

/** Traps for one that holds itself, or is larger than the guest may make. */
export function toHost(value: Variant, scope: Scope, depth = 0): GuestValue {
  const content = textIn(value);
  scope.spend(ITEM_BYTES + (content?.length ?? 0));
  if (content !== undefined) return content;
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (isObject(value)) return { $object: scope.nameOf(value.id) };
  if (isTuple(value)) return fieldsOf(value);
  const inner = (item: Variant) => toHost(item, scope, deeper(depth));
  if (isList(value)) {
    const Typed = TYPED_ARRAYS.get(value.type);
    if (!Typed) return value.items.map(inner);
    scope.spend(8 * value.items.length);
    const items = value.type === INT64S ? value.items : value.items.map(Number);
    return new Typed(items as never) as GuestValue;
  }
  const entries = [...asDictionary(value).entries.values()].map(
    ([key, item]) => [inner(key), inner(item)] as const,
  );
  const isPlain = entries.every(([key]) => typeof key === "string" && key !== "$type" && key !== "$object");
  const fields: Fields | undefined = isPlain ? Object.fromEntries(entries) : undefined;
  return fields && !(scope.isProperty && guessTuple(fields)) ? fields : new Map(entries);
}

function fieldsOf({ type, parts }: Tuple): GuestValue {
  // Poses pass through here at every step, and a literal is much quicker to make.
  if (type === VECTOR3) return { x: parts[0]!, y: parts[1]!, z: parts[2]! };
  if (type === QUATERNION) return { x: parts[0]!, y: parts[1]!, z: parts[2]!, w: parts[3]! };
  return Object.fromEntries(FIELDS[type]!.map((name, index) => [name, parts[index]!]));
}
