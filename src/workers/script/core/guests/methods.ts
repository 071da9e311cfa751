// The methods of Godot's own types that a guest can call by name.

import { toUtf8 } from "../../../../shared/parts.ts";
import { atan2 } from "../../../../shared/simulation/math.ts";
import { quote } from "../../../../shared/wording.ts";
import { DICTIONARY_METHODS, LIST_METHODS, type Method } from "./collections.ts";
import { describe } from "./describe.ts";
import { spendOnSearch } from "./operators.ts";
import { countLetters, detached, offsetOf } from "./text.ts";
import {
  asFloat,
  asInt,
  asList,
  asText,
  asTuple,
  BYTES,
  badCall,
  ITEM_BYTES,
  isDictionary,
  isList,
  isTuple,
  type Meter,
  STRINGS,
  type Tuple,
  textIn,
  tuple,
  typeNameOf,
  type Variant,
  VECTOR3,
} from "./variant.ts";
import {
  aboutAxis,
  angleBetween,
  cross,
  difference,
  dot,
  lengthOf,
  mix,
  normalized,
  type Parts,
  rotate,
  scaled,
  turned,
} from "./vectors.ts";

export function parseInteger(text: string): bigint {
  return BigInt.asIntN(64, BigInt(/^\s*\+?(-?\d{1,20})/.exec(text)?.[1] ?? 0));
}

export const parseFloatOrZero = (text: string): number => Number.parseFloat(text) || 0;

function pieces(text: string, meter: Meter, separator: Variant): string[] {
  const between = asText(separator);
  spendOnSearch(text, between, meter);
  let count = between === "" ? text.length : 1;
  if (between !== "")
    for (let at = text.indexOf(between); at >= 0; at = text.indexOf(between, at + between.length)) count++;
  meter.spend(ITEM_BYTES * count);
  return between === "" ? [...text] : text.split(between).map(detached);
}

function joined(parts: readonly string[], between: string, meter: Meter): string {
  meter.spend(parts.reduce((sum, part) => sum + part.length + between.length, 0));
  return parts.join(between);
}

function find(text: string, meter: Meter, wanted: Variant, from: Variant): bigint {
  spendOnSearch(text, asText(wanted), meter);
  const place = text.indexOf(asText(wanted), offsetOf(text, Number(asInt(from ?? 0n))));
  return BigInt(place < 0 ? place : countLetters(text.slice(0, place)));
}

function stripEdges(text: string, _: Meter, left: Variant, right: Variant): string {
  const SPACE = 32;
  let [start, end] = [0, text.length];
  while (left !== false && start < end && text.charCodeAt(start) <= SPACE) start++;
  while (right !== false && start < end && text.charCodeAt(end - 1) <= SPACE) end--;
  return detached(text.slice(start, end));
}

// Case changes only in ASCII: browsers know different versions of Unicode.
const TEXT_METHODS: Record<string, Method<string>> = {
  length: (text) => BigInt(countLetters(text)),
  is_empty: (text) => text === "",
  to_upper: (text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  to_lower: (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  to_int: parseInteger,
  to_float: parseFloatOrZero,
  strip_edges: stripEdges,
  begins_with: (text, _, start) => text.startsWith(asText(start)),
  ends_with: (text, _, end) => text.endsWith(asText(end)),
  contains: (text, meter, wanted) => find(text, meter, wanted, null) >= 0n,
  find,
  substr: (text, _, from, length) => {
    const [start, count] = [Math.max(0, Number(asInt(from))), Number(asInt(length ?? -1n))];
    return detached(text.slice(offsetOf(text, start), count < 0 ? undefined : offsetOf(text, start + count)));
  },
  split: (text, meter, separator, keepsEmpty) => ({
    type: STRINGS,
    items: pieces(text, meter, separator ?? "").filter((part) => part !== "" || keepsEmpty !== false),
  }),
  join: (between, meter, parts) =>
    joined(
      asList(parts).items.map((part) => describe(part, meter)),
      between,
      meter,
    ),
  replace: (text, meter, old, fresh) =>
    old === "" ? text : joined(pieces(text, meter, old), asText(fresh), meter),
  repeat: (text, meter, times) => {
    const count = Math.max(0, Number(asInt(times)));
    meter.spend(count * text.length);
    return text.repeat(text === "" ? 0 : count);
  },
  to_utf8_buffer: (text, meter) => {
    meter.spend(ITEM_BYTES * text.length);
    return { type: BYTES, items: Array.from(toUtf8(text), BigInt) };
  },
};

type OnParts = (self: Parts, other: Parts, amount: Variant) => number | Parts;

const withOther =
  (method: OnParts): Method<Tuple> =>
  (self, _, other, amount) =>
    shaped(self, method(self.parts, asTuple(other, self.type).parts, amount));
const alone =
  (method: (self: Parts, a: Variant, b: Variant) => number | Parts): Method<Tuple> =>
  (self, _, a, b) =>
    shaped(self, method(self.parts, a, b));
const shaped = ({ type }: Tuple, result: number | Parts) =>
  typeof result === "number" ? Math.fround(result) : tuple(type, result);

const TUPLE_METHODS: Record<string, Method<Tuple>> = {
  length: alone(lengthOf),
  length_squared: alone((self) => dot(self, self)),
  normalized: alone(normalized),
  abs: alone((self) => self.map(Math.abs)),
  floor: alone((self) => self.map(Math.floor)),
  angle: alone(([x, y]) => atan2(y!, x!)),
  limit_length: alone((self, most) => scaled(self, Math.min(1, asFloat(most ?? 1) / lengthOf(self) || 0))),
  rotated: alone((self, first, angle) =>
    self.length === 2
      ? turned(self, asFloat(first))
      : rotate(aboutAxis(asTuple(first, VECTOR3).parts, asFloat(angle)), self),
  ),
  dot: withOther(dot),
  cross: withOther((self, other) => (self.length === 2 ? cross(self, other)[2]! : cross(self, other))),
  angle_to: withOther(angleBetween),
  distance_to: withOther((self, other) => lengthOf(difference(other, self))),
  distance_squared_to: withOther((self, other) => dot(difference(other, self), difference(other, self))),
  direction_to: withOther((self, other) => normalized(difference(other, self))),
  lerp: withOther((self, other, share) => mix(self, other, asFloat(share))),
  move_toward: withOther((self, other, step) => {
    const distance = lengthOf(difference(other, self));
    return distance <= asFloat(step) || distance === 0 ? other : mix(self, other, asFloat(step) / distance);
  }),
};
/** These have a meaning in two and three dimensions only. */
const FLAT_OR_SOLID = ["angle", "rotated", "cross", "angle_to"];

export function callMethod(self: Variant, name: string, values: Variant[], meter: Meter): Variant {
  if (values.length > 2)
    throw badCall(
      `called the method ${quote(name)} of ${typeNameOf(self)} with ${values.length} arguments, which needs Godot`,
    );
  const [a = null, b = null] = values;
  const from = <Self>(methods: Record<string, Method<Self>>, target: Self) =>
    Object.hasOwn(methods, name) ? (methods[name]!(target, meter, a, b) ?? null) : undefined;
  const text = textIn(self);
  meter.spend(ITEM_BYTES + (text?.length ?? 0));
  let result: Variant | undefined;
  if (text !== undefined) result = from(TEXT_METHODS, text);
  else if (isList(self)) result = from(LIST_METHODS, self);
  else if (isDictionary(self)) result = from(DICTIONARY_METHODS, self);
  else if (isTuple(self) && (self.parts.length < 4 || !FLAT_OR_SOLID.includes(name)))
    result = from(TUPLE_METHODS, self);
  if (result !== undefined) return result;
  throw badCall(`called the method ${quote(name)} of ${typeNameOf(self)}, which needs Godot`);
}
