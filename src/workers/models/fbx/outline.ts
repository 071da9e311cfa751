// three.js's loader keeps its tree to itself, and reads on past the end of a file. So the file is walked
// here first, without its arrays: to check it, and for what the loader gets wrong or leaves out.

import { Unzlib } from "three/addons/libs/fflate.module.js";
import { MAX_UNPACKED_BYTES } from "../../../shared/models/contract.ts";

export interface Entry {
  name: string;
  values: (string | number)[];
  children: Entry[];
}

const MAX_DEPTH = 64;
const VERSION_AT = 23;
const FIRST_WIDE_VERSION = 7500;
/** Deflate can do no better. The loader would fill the rest of a longer array with zeros. */
const BEST_PACKING = 1032;
/** Short enough that a piece cannot unpack to more than a few megabytes. */
const PIECE_BYTES = 16_384;
const ELEMENT_BYTES: Record<string, number> = { b: 1, c: 1, i: 4, f: 4, l: 8, d: 8 };
const SCALARS: Record<string, [bytes: number, read: (view: DataView, at: number) => number]> = {
  C: [1, (view, at) => view.getUint8(at)],
  Y: [2, (view, at) => view.getInt16(at, true)],
  I: [4, (view, at) => view.getInt32(at, true)],
  F: [4, (view, at) => view.getFloat32(at, true)],
  D: [8, (view, at) => view.getFloat64(at, true)],
  L: [8, (view, at) => Number(view.getBigInt64(at, true))],
};
/** The loader takes text for binary if any of 20 places near its start holds a certain letter. */
const HARMLESS_START = ";".repeat(256);

export const childrenOf = (entry: Entry | undefined, name: string): Entry[] =>
  entry?.children.filter((child) => child.name === name) ?? [];

/** The numbers of a property such as `UnitScaleFactor`. */
export function propertyOf(entry: Entry | undefined, name: string): number[] | undefined {
  const [list] = childrenOf(entry, "Properties70");
  return list?.children
    .find(({ values }) => values[0] === name)
    ?.values.slice(4)
    .map(Number);
}

export function binaryVersion(bytes: Uint8Array): number {
  if (bytes.length < VERSION_AT + 4) throw cutShort(bytes);
  return new DataView(bytes.buffer).getUint32(VERSION_AT, true);
}

export function outlineBinary(bytes: Uint8Array): Entry {
  const view = new DataView(bytes.buffer);
  const text = new TextDecoder();
  const width = binaryVersion(bytes) >= FIRST_WIDE_VERSION ? 8 : 4;
  let at = VERSION_AT + 4;
  let unpacked = 0;

  function take(count: number): number {
    if (at + count > bytes.length) throw cutShort(bytes);
    at += count;
    return at - count;
  }
  const word = () => view.getUint32(take(4), true);
  const size = () => (width === 8 ? Number(view.getBigUint64(take(8), true)) : word());
  const string = (length: number) => text.decode(bytes.subarray(take(length), at));

  function value(): string | number {
    const type = String.fromCharCode(bytes[take(1)]!);
    const [scalar, elementBytes] = [SCALARS[type], ELEMENT_BYTES[type]];
    if (scalar) return scalar[1](view, take(scalar[0]));
    if (type === "S") return string(word());
    if (type !== "R" && elementBytes === undefined) throw new Error(`it is damaged at byte ${at - 1}`);
    let stored = word();
    if (elementBytes !== undefined) {
      const [plain, isDeflated, deflated] = [stored * elementBytes, word(), word()];
      if (isDeflated && plain > BEST_PACKING * deflated) throw new Error(`it is damaged near byte ${at}`);
      unpacked += plain;
      if (unpacked > MAX_UNPACKED_BYTES) throw new Error("its arrays hold over 1 GiB");
      if (isDeflated && unpacksPast(bytes.subarray(at, at + deflated), plain))
        throw new Error(`it is damaged near byte ${at}`);
      stored = isDeflated ? deflated : plain;
    }
    take(stored);
    return "";
  }

  /** Up to `limit`, or to the empty record that ends a list. */
  function entries(limit: number, depth: number): Entry[] {
    if (depth > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} deep`);
    const found: Entry[] = [];
    while (at < limit) {
      const [end, count] = [size(), size(), size()];
      const name = string(bytes[take(1)]!);
      if (end === 0) break;
      if (end > bytes.length) throw cutShort(bytes);
      const values: Entry["values"] = [];
      while (values.length < count) values.push(value());
      found.push({ name, values, children: entries(end, depth + 1) });
      if (at !== end) throw new Error(`it is damaged near byte ${at}`);
    }
    return found;
  }
  return { name: "", values: [], children: entries(Infinity, 0) };
}

/** The loader would unpack all of it, however little room it has made. */
function unpacksPast(deflated: Uint8Array, plainBytes: number): boolean {
  let length = 0;
  const stream = new Unzlib((piece) => {
    length += piece.length;
  });
  for (let at = 0; at < deflated.length && length <= plainBytes; at += PIECE_BYTES)
    stream.push(deflated.subarray(at, at + PIECE_BYTES));
  return length > plainBytes;
}

/** Also writes the text again as the loader needs it, which goes by the count of tabs. */
export function outlineText(text: string): { outline: Entry; tidy: string } {
  const outline: Entry = { name: "", values: [], children: [] };
  const open = [outline];
  const tidy = [HARMLESS_START];
  for (const [number, whole] of text.split(/\r\n?|\n/).entries()) {
    const line = whole.trim();
    const name = /^(\w+):/.exec(line)?.[1];
    const indent = "\t".repeat(open.length - 1);
    if (line === "" || line.startsWith(";")) continue;
    if (line === "}") {
      if (open.pop() === outline) throw new Error(`line ${number + 1} closes a block that is not open`);
      tidy.push(`${indent.slice(1)}}`);
    } else if (name === undefined) {
      // An array goes on at the margin; an embedded file is quoted, in pieces that must be one line.
      if (!line.startsWith('"')) tidy.push(line);
      else
        tidy.push(
          tidy.at(-1)!.startsWith(' "') ? tidy.pop() + line.replace(/,$/, "") : ` ${line.replace(/,$/, "")}`,
        );
    } else {
      const opens = line.endsWith("{");
      const entry = { name, values: name === "a" ? [] : valuesOf(line.slice(name.length + 1)), children: [] };
      open.at(-1)!.children.push(entry);
      if (opens && open.push(entry) > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} deep`);
      // The loader takes any brace for the start of a block, and a space among a property's numbers for a letter.
      const spelt = name === "P" ? line.replace(/, +(?=[-\d])/g, ",") : line;
      tidy.push(indent + (opens ? line : spelt.replaceAll("{", "(")));
    }
  }
  if (open.length > 1) throw new Error(`it is cut short, inside ${open[1]!.name}`);
  return { outline, tidy: tidy.join("\n") };
}

function valuesOf(text: string): Entry["values"] {
  return [...text.matchAll(/"([^"]*)"|[^\s,{]+/g)].map(([bare, quoted]) => quoted ?? Number(bare));
}

function cutShort({ length }: Uint8Array): Error {
  return new Error(`it is cut short at ${length} bytes`);
}
