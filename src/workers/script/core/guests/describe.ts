// Values as text, the way Godot's `str` and `print` write them.

import {
  asDictionary,
  deeper,
  ITEM_BYTES,
  isList,
  isObject,
  isTuple,
  isWholeTuple,
  type Meter,
  textIn,
  type Variant,
} from "./variant.ts";

export function describe(value: Variant, meter: Meter, depth = 0): string {
  const content = textIn(value);
  meter.spend(ITEM_BYTES + (content?.length ?? 0));
  if (content !== undefined) return depth === 0 ? content : JSON.stringify(content);
  if (value === null) return "<null>";
  if (typeof value === "number") return describeFloat(value, 14);
  if (typeof value !== "object") return String(value);
  if (isObject(value)) return `<Node3D#${value.id}>`;
  if (isTuple(value))
    return `(${value.parts.map((part) => (isWholeTuple(value.type) ? part : describeFloat(part, 6))).join(", ")})`;
  const inner = (item: Variant) => describe(item, meter, deeper(depth));
  if (isList(value)) return `[${value.items.map(inner).join(", ")}]`;
  return `{ ${[...asDictionary(value).entries.values()].map((entry) => entry.map(inner).join(": ")).join(", ")} }`;
}

function describeFloat(value: number, decimals: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Number.isInteger(value)) return `${BigInt(value)}.0`;
  const wholeDigits = String(Math.trunc(Math.abs(value))).length;
  return value.toFixed(Math.max(1, decimals + 1 - wholeDigits)).replace(/(?<=\.\d+?)0+$/, "");
}
