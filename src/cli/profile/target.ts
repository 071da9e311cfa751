// What the first argument of `skein profile` stands for.

import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { packageFile } from "../../server/package-files.ts";
import { isCapture } from "../../shared/capture/capture-file.ts";
import { SkeinError } from "../../shared/errors.ts";
import { type Entry, exampleNames, findEntry } from "../dev/entry.ts";

export type Target =
  | { kind: "url"; url: string }
  | { kind: "entry"; entry: Entry; query: string }
  | { kind: "capture"; file: string };

export function findTarget(given: string): Target {
  if (/^https?:\/\//i.test(given) && URL.canParse(given)) return { kind: "url", url: given };
  if (isFile(given) && !/\.(html?|[cm]?[jt]s|[jt]sx)$/i.test(given)) {
    if (isCapture(firstBytes(given))) return { kind: "capture", file: given };
    throw refusal(`${given} is neither a page, a script nor a capture.`);
  }
  const path = given.replace(/\?.*/s, "");
  const query = given.slice(path.length);
  if (existsSync(path)) return { kind: "entry", entry: findEntry(path), query };
  if (exampleNames().includes(path))
    return { kind: "entry", entry: findEntry(packageFile(`examples/${path}`)), query };
  throw refusal(`${path}: there is no such file, folder or example.`);
}

function refusal(problem: string): SkeinError {
  const examples = exampleNames().join(", ");
  const fix = `Give a page's URL, what skein dev serves, or a capture${examples && `, or one of ${examples}`}.`;
  return new SkeinError("bad-file", problem, fix);
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

function firstBytes(file: string): Uint8Array {
  const bytes = new Uint8Array(16);
  const descriptor = openSync(file, "r");
  readSync(descriptor, bytes);
  closeSync(descriptor);
  return bytes;
}
