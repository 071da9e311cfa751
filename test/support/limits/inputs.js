// What the cases of several areas build their input with.

import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { constants, deflateRawSync } from "node:zlib";

export const MIB = 2 ** 20;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

/** A raw deflate stream of that many mebibytes of zeros, at about a thousand to one. */
export function deflateBomb(mebibytes) {
  const piece = deflateRawSync(Buffer.alloc(MIB), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([...Array(mebibytes).fill(piece), deflateRawSync(Buffer.alloc(0))]);
}

/** `contents` may be a length, which takes no room on disk. `atEnd` is given what removes the file. */
export function fileOf(contents, atEnd) {
  const folder = mkdtempSync(join(tmpdir(), "skein-"));
  atEnd(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "input");
  writeFileSync(path, typeof contents === "number" ? "" : contents);
  if (typeof contents === "number") truncateSync(path, contents);
  return path;
}

/** What came of it, as "code: problem". A limit that throws nothing gives its own words. */
export async function outcomeOf(action) {
  try {
    const result = await action();
    return typeof result === "string" ? result : "accepted";
  } catch (error) {
    return `${error.code}: ${error.problem ?? error.message}`;
  }
}
