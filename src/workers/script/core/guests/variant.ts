// Godot's values as the host holds them: plain data, tagged with Godot's own type numbers.

import { Trap } from "../riscv/index.ts";

// biome-ignore format: a table.
export const TYPE_NAMES = [
  "Nil", "bool", "int", "float", "String", "Vector2", "Vector2i", "Rect2", "Rect2i", "Vector3",
  "Vector3i", "Transform2D", "Vector4", "Vector4i", "Plane", "Quaternion", "AABB", "Basis", "Transform3D", "Projection",
  "Color", "StringName", "NodePath", "RID", "Object", "Callable", "Signal", "Dictionary", "Array", "PackedByteArray",
  "PackedInt32Array", "PackedInt64Array", "PackedFloat32Array", "PackedFloat64Array", "PackedStringArray",
  "PackedVector2Array", "PackedVector3Array", "PackedColorArray", "PackedVector4Array",
];
export const [NIL, BOOL, INT, FLOAT, STRING] = [0, 1, 2, 3, 4];
export const [VECTOR2, VECTOR2I, RECT2, RECT2I, VECTOR3, VECTOR3I, VECTOR4, VECTOR4I] = [
  5, 6, 7, 8, 9, 10, 12, 13,
];
export const [PLANE, QUATERNION, COLOR, STRING_NAME, NODE_PATH, OBJECT, DICTIONARY, ARRAY] = [
  14, 15, 20, 21, 22, 24, 27, 28,
];
export const [BYTES, INT32S, INT64S, FLOAT32S, FLOAT64S, STRINGS, COLORS] = [29, 30, 31, 32, 33, 34, 37];

/** An int is a bigint, and a float a number. */
export type Variant =
  null | boolean | bigint | number | string | Name | Tuple | List | Dictionary | ObjectRef;
type Name = { readonly type: number; readonly text: string };
export type Tuple = { readonly type: number; readonly parts: readonly number[] };
/** An Array, or a packed one. */
export type List = { readonly type: number; items: Variant[] };
/** By `keyOf` each key. */
export type Dictionary = {
  readonly type: number;
  readonly entries: Map<string, [key: Variant, value: Variant]>;
};
export type ObjectRef = { readonly type: number; readonly id: number };

/** Whatever counts the memory and the work that a guest's values cost. It traps past a limit. */
export interface Meter {
  spend(bytes: number): void;
}
export const UNMETERED: Meter = { spend() {} };

export function allowance(bytes: number): Meter {
  let left = bytes;
  return {
    spend(spent) {
      left -= spent;
      if (left < 0) throw new Trap("out-of-memory", "has too large a value");
    },
  };
}

export const ITEM_BYTES = 24;
export const MOST_DEPTH = 64;

const XYZW = ["x", "y", "z", "w"];
const AREA = ["x", "y", "width", "height"];
export const FIELDS: Readonly<Record<number, readonly string[]>> = {
  [VECTOR2]: XYZW.slice(0, 2),
  [VECTOR2I]: XYZW.slice(0, 2),
  [RECT2]: AREA,
  [RECT2I]: AREA,
  [VECTOR3]: XYZW.slice(0, 3),
  [VECTOR3I]: XYZW.slice(0, 3),
  [VECTOR4]: XYZW,
  [VECTOR4I]: XYZW,
  [PLANE]: ["x", "y", "z", "d"],
  [QUATERNION]: XYZW,
  [COLOR]: ["r", "g", "b", "a"],
};
/** The type of a packed array's items. */
export const ITEM_TYPES: Readonly<Record<number, number>> = {
  [BYTES]: INT,
  [INT32S]: INT,
  [INT64S]: INT,
  [FLOAT32S]: FLOAT,
  [FLOAT64S]: FLOAT,
  [STRINGS]: STRING,
  35: VECTOR2,
  36: VECTOR3,
  [COLORS]: COLOR,
  38: VECTOR4,
};

export const isWholeTuple = (type: number): boolean =>
  type === VECTOR2I || type === RECT2I || type === VECTOR3I || type === VECTOR4I;
export const isTextType = (type: number): boolean =>
  type === STRING || type === STRING_NAME || type === NODE_PATH;

const isRecord = (value: Variant) => typeof value === "object" && value !== null;
export const isTuple = (value: Variant): value is Tuple => isRecord(value) && "parts" in value;
export const isList = (value: Variant): value is List => isRecord(value) && "items" in value;
export const isDictionary = (value: Variant): value is Dictionary => isRecord(value) && "entries" in value;
export const isObject = (value: Variant): value is ObjectRef => isRecord(value) && "id" in value;
export const isNumeric = (value: Variant): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

export function typeOf(value: Variant): number {
  if (typeof value === "object") return value === null ? NIL : value.type;
  return typeof value === "number"
    ? FLOAT
    : typeof value === "bigint"
      ? INT
      : typeof value === "string"
        ? STRING
        : BOOL;
}

export const nameOfType = (type: number): string => TYPE_NAMES[type] ?? `value of type ${type}`;
export const typeNameOf = (value: Variant): string => nameOfType(typeOf(value));

export const tuple = (type: number, parts: readonly number[]): Tuple => ({
  type,
  parts: parts.map(isWholeTuple(type) ? (part) => part | 0 : Math.fround),
});
export const text = (type: number, content: string): Variant =>
  type === STRING ? content : { type, text: content };
export const array = (items: Variant[]): List => ({ type: ARRAY, items });
export const dictionary = (): Dictionary => ({ type: DICTIONARY, entries: new Map() });

/** The text of a String, a StringName or a NodePath. */
export function textIn(value: Variant): string | undefined {
  return typeof value === "string" ? value : isRecord(value) && "text" in value ? value.text : undefined;
}

export function asText(value: Variant): string {
  return textIn(value) ?? wrongType(value, STRING);
}

export function asFloat(value: Variant): number {
  return isNumeric(value) || typeof value === "boolean" ? Number(value) : wrongType(value, FLOAT);
}

export function asInt(value: Variant): bigint {
  if (typeof value === "bigint") return value;
  const whole = Math.trunc(asFloat(value));
  return Math.abs(whole) < 2 ** 63 ? BigInt(whole) : -1n << 63n;
}

export function asTuple(value: Variant, type: number): Tuple {
  if (!isTuple(value) || FIELDS[value.type]!.length !== FIELDS[type]!.length) return wrongType(value, type);
  return value.type === type ? value : tuple(type, value.parts);
}

export const asList = (value: Variant): List => (isList(value) ? value : wrongType(value, ARRAY));
export const asDictionary = (value: Variant): Dictionary =>
  isDictionary(value) ? value : wrongType(value, DICTIONARY);

/** What a list of that type holds when it is given `value`. */
export function asItem(value: Variant, listType: number): Variant {
  const type = ITEM_TYPES[listType];
  if (type === undefined) return value;
  if (type === STRING) return asText(value);
  if (type === FLOAT) return listType === FLOAT32S ? Math.fround(asFloat(value)) : asFloat(value);
  if (type !== INT) return asTuple(value, type);
  return listType === BYTES
    ? asInt(value) & 255n
    : BigInt.asIntN(listType === INT32S ? 32 : 64, asInt(value));
}

export function isTrue(value: Variant): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  if (isTuple(value)) return value.parts.some((part) => part !== 0);
  if (isList(value)) return value.items.length > 0;
  return isDictionary(value) ? value.entries.size > 0 : textIn(value) !== "";
}

/** Text that two values share exactly when they are the same key. */
export function keyOf(value: Variant, meter: Meter, depth = 0): string {
  const content = textIn(value);
  meter.spend(ITEM_BYTES + (content?.length ?? 0));
  if (content !== undefined) return `s${content.length}:${content}`;
  if (typeof value !== "object" || value === null) return `${typeOf(value)}:${value}`;
  if (isTuple(value)) return `${value.type}(${value.parts})`;
  if (isObject(value)) return `@${value.id}`;
  const inner = (item: Variant) => keyOf(item, meter, deeper(depth));
  if (isList(value)) return `${value.type}[${value.items.map(inner)}]`;
  return `{${[...asDictionary(value).entries.values()].map((entry) => entry.map(inner).join("=")).sort()}}`;
}

export function deeper(depth: number): number {
  if (depth < MOST_DEPTH) return depth + 1;
  throw badCall(`has a value that holds itself, or is nested over ${MOST_DEPTH} deep`);
}

export const badCall = (problem: string): Trap => new Trap("bad-call", problem);

export function wrongType(value: Variant, wanted: number): never {
  throw badCall(`gave a value of type ${typeNameOf(value)} where ${nameOfType(wanted)} is needed`);
}
