import { extname } from "node:path";
import { SkeinError } from "../../shared/errors.ts";
import { decodeText } from "../../shared/text.ts";
import { readLimited } from "../read-input.ts";
import type { Triangles } from "./level.ts";
import { readObj } from "./read-obj.ts";

export const MAX_LEVEL_BYTES = 500 * 2 ** 20;
const WHAT_TO_GIVE = "Give the level as OBJ, glTF or GLB.";
const OTHER_MODELS = /^\.(fbx|blend|dae|stl|ply|usd[acz]?|3ds|max|mtl|nav|zip)$/i;

export const nameOfInput = (path: string): string => (path === "-" ? "standard input" : path);

/** Reads an OBJ, glTF or GLB file for `bakeNavMesh`. Its contents say which it is. */
export async function readLevel(path: string): Promise<Triangles[]> {
  const name = nameOfInput(path);
  const bytes = await readLimited(path, name, MAX_LEVEL_BYTES, WHAT_TO_GIVE);
  const start = decodeText(bytes.subarray(0, 4096));
  if (/^(glTF|\s*\{)/.test(start)) return (await import("./read-gltf.ts")).readGltf(bytes, path, name);
  const extension = extname(path);
  if (OTHER_MODELS.test(extension)) {
    throw new SkeinError("bad-file", `${name}: the baker does not read ${extension} files.`, WHAT_TO_GIVE);
  }
  // ZBrush ends its text with a zero byte, so only one in the middle means a binary file.
  if (/\0[^\0\s]/.test(start) || /^\.gl(b|tf)$/i.test(extension)) {
    throw new SkeinError("bad-file", `${name}: it does not begin as OBJ, glTF or GLB does.`, WHAT_TO_GIVE);
  }
  return readObj(decodeText(bytes), { name, code: "bad-file" });
}
