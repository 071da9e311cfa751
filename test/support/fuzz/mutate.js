// Small changes to good input. `random(n)` is a whole number below `n`.

import { concat, fromUtf8, joinParts, toUtf8 } from "../../../src/shared/parts.ts";

export const pick = (list, random) => list[random(list.length)];

const WHOLES = [
  0, 1, 2, 3, 7, 8, 16, 60, 63, 64, 100, 127, 128, 255, 256, 4095, 4096, 32767, 32768, 65535, 65536,
];
const LARGE = [2 ** 21, 2 ** 24, 2 ** 28, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1];
const FRACTIONS = [-0, -1, 0.5, -2.5, 1e-7, 1e-40, 5e-324, 1e7, 1.3e8, -1.3e8, 2 ** 53, 3e38, -3e38, 1e308];
const NUMBERS = [...WHOLES, ...LARGE, ...FRACTIONS];
const FLOATS = [...FRACTIONS, 0, 1, 65504, Number.NaN, Infinity, -Infinity];
/** Names that mean something to JavaScript, and text that is hard to print. */
const WORDS = [
  "",
  " ",
  "__proto__",
  "constructor",
  "toString",
  "length",
  "0",
  "-1",
  "\0",
  "\ud800",
  "é".repeat(300),
];
const PUNCTUATION = [...'{}[]",:/\\#.-+e09 \t\r\n\0~', "\r\n", "\\\n", "/*", "//", "\ufeff", "1e999", "NaN"];

const editCount = (random) => pick([1, 1, 1, 2, 2, 3, 6], random);

/** Each writes over the bytes at `at`, and may move back to its own alignment. */
const OVERWRITES = [
  [1, (view, at, random) => view.setUint8(at, view.getUint8(at) ^ (1 << random(8)))],
  [1, (view, at, random) => view.setUint8(at, random(256))],
  [1, (view, at, random) => view.setUint8(at, view.getUint8(at) + random(9) - 4)],
  [2, (view, at, random) => view.setUint16(at, pick(WHOLES, random), true)],
  [4, (view, at, random) => view.setUint32(at, pick(random(2) ? WHOLES : LARGE, random), true)],
  [4, (view, at, random) => view.setFloat32(at, pick(FLOATS, random), true)],
  [8, (view, at, random) => view.setFloat64(at, pick(FLOATS, random), true)],
];

/** `places` are the ranges, as `[start, end]`, that are worth changing. */
export function mutateBytes(seed, random, places) {
  let bytes = new Uint8Array(seed);
  for (let left = editCount(random); left > 0 && bytes.length > 0; left--) {
    const [start, end] = places ? pick(places, random) : [0, bytes.length];
    const at = (start + random(end - start)) % bytes.length;
    const [size, overwrite] = pick(OVERWRITES, random);
    const aligned = random(4) ? at - (at % Math.min(size, 4)) : at;
    if (random(12) === 0) bytes = reshape(bytes, at, random);
    else if (aligned + size <= bytes.length) overwrite(new DataView(bytes.buffer), aligned, random);
    else bytes[at] ^= 1 + random(255);
  }
  return bytes;
}

/** Cuts it short, or drops, repeats or overwrites a run. */
function reshape(bytes, at, random) {
  const [length, from] = [pick([1, 2, 4, 8, 32, 100], random), random(bytes.length)];
  const [before, run] = [bytes.subarray(0, at), bytes.subarray(from, from + length)];
  const rest = [
    [],
    [bytes.subarray(at + length)],
    [run, bytes.subarray(at)],
    [run, bytes.subarray(at + run.length)],
  ];
  return concat([before, ...pick(rest, random)]);
}

/** `words` are those of the format. */
export function mutateText(seed, random, words = WORDS) {
  let text = seed;
  for (let left = editCount(random); left > 0; left--) {
    const [at, from] = [random(text.length + 1), random(text.length + 1)];
    const tokenLength = /^[\w.-]*/.exec(text.slice(at, at + 24))[0].length;
    const [dropped, added] = pick(
      [
        () => [random(2), pick(PUNCTUATION, random)],
        () => [tokenLength, pick(NUMBERS, random)],
        () => [tokenLength, random(24) - 12],
        () => [tokenLength, pick(words, random)],
        () => [random(8) ? 1 + random(12) : text.length, ""],
        () => [0, text.slice(from, from + random(60))],
      ],
      random,
    )();
    text = text.slice(0, at) + added + text.slice(at + dropped);
  }
  return text;
}

/** What `JSON.stringify` cannot write goes through it as a marked string. */
const verbatim = (text) => `\x01${text}\x01`;
const ODD_VALUES = [
  ...[null, true, false, [], {}, [[]], [null], { length: 2 ** 32 - 1 }, { toString: null, valueOf: null }],
  ...["1e999", "-1e999", "-0", "2.0", "9223372036854775808", "[".repeat(200) + "]".repeat(200)].map(verbatim),
];

/** Gives a function that writes `seed` as JSON, with a few of its values changed. One text in ten is broken instead. */
export function jsonMutator(seed, words = []) {
  const text = JSON.stringify(seed);
  const nodes = nodesOf(JSON.parse(text));
  const names = nodes
    .flatMap(({ path, value }) => [path.at(-1), value])
    .filter((each) => typeof each === "string");
  const vocabulary = [...new Set([...names, ...words])];
  const word = (random) => pick(random(4) ? vocabulary : WORDS, random) ?? "";

  function alike(value, random) {
    if (typeof value === "number") return random(2) ? pick(NUMBERS, random) : value + random(9) - 4;
    if (typeof value === "string") return random(3) ? word(random) : mutateText(value, random);
    if (typeof value !== "object" || value === null) return !value;
    const entries = Object.entries(value);
    const at = random(entries.length + 1);
    const copied = entries.length > 0 && random(2) ? pick(entries, random)[1] : pick(nodes, random).value;
    entries.splice(at, random(2), ...(random(3) ? [[word(random), copied]] : []));
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  function other(value, random) {
    if (random(3)) return alike(value, random);
    return pick(
      [pick(ODD_VALUES, random), pick(nodes, random).value, pick(NUMBERS, random), word(random)],
      random,
    );
  }

  return (random) => {
    if (random(10) === 0) return mutateText(text, random);
    let root = nodes[0].value;
    for (let left = editCount(random); left > 0; left--)
      root = changedAt(root, pick(nodes, random).path, (value) => other(value, random));
    return JSON.stringify(root).replace(/"\\u0001([^"\\]*)\\u0001"/g, "$1");
  };
}

function nodesOf(value, path = []) {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  const keyOf = (key) => (Array.isArray(value) ? Number(key) : key);
  return [{ path, value }, ...entries.flatMap(([key, item]) => nodesOf(item, [...path, keyOf(key)]))];
}

function changedAt(value, [key, ...rest], change) {
  if (key === undefined || typeof value !== "object" || value === null) return change(value);
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = changedAt(value[key] ?? null, rest, change);
  return copy;
}

/** For Skein's parts, of which the first is JSON. `mutateOther(random)` gives the rest, with a change. */
export function partsMutator([json, ...others], mutateOther = (random) => mutateOne(others, random)) {
  const mutateJson = jsonMutator(JSON.parse(fromUtf8(json)));
  return (random) => {
    if (random(20) === 0) return mutateBytes(joinParts([json, ...others]), random);
    if (others.length > 0 && random(3) === 0) return joinParts([json, ...mutateOther(random)]);
    return joinParts([toUtf8(mutateJson(random)), ...others]);
  };
}

export function mutateOne(list, random, mutate = mutateBytes) {
  const at = random(list.length);
  return list.with(at, mutate(list[at], random));
}

/** Most cases get a right checksum and length, so that they reach what lies behind those. One in twenty does not. */
export const damageEnvelope = (sealed, random) =>
  random(20) ? sealed : mutateBytes(sealed, random, [[0, 24]]);
