// Gives the frames of a profile the names and places that they have in the source.

import { AnyMap, type TraceMap, traceSegment } from "@jridgewell/trace-mapping";
import { fetchText } from "../fetch-text.ts";
import type { CallFrame, CpuProfile } from "./cpu-profile.ts";

interface Script {
  lines: string[];
  map: TraceMap;
}

type ScriptLoader = (url: string) => Promise<Script | undefined>;

const FETCH_TIMEOUT_MS = 15_000;
/** V8 points at a function's parameters. Its name stands no further before them than this. */
const NAME_REACH = 40;

export function readScript(code: string, map: string): Script {
  return { lines: code.split(/\r\n?|\n/), map: new AnyMap(map) };
}

/** Fetches each script and its source map once. One that has none, or a broken one, keeps its own names. */
export function scriptFetcher(): ScriptLoader {
  const scripts = new Map<string, Promise<Script | undefined>>();
  return (url) => {
    if (/^https?:/.test(url) && !scripts.has(url))
      scripts.set(
        url,
        fetchScript(url).catch(() => undefined),
      );
    return scripts.get(url) ?? Promise.resolve(undefined);
  };
}

async function fetchScript(url: string): Promise<Script | undefined> {
  const { text: code, headers } = await fetchText(url, FETCH_TIMEOUT_MS);
  const link = headers.get("SourceMap") ?? [...code.matchAll(/\/\/[#@] sourceMappingURL=(\S+)/g)].at(-1)?.[1];
  if (link === undefined) return undefined;
  return readScript(code, (await fetchText(new URL(link, url), FETCH_TIMEOUT_MS)).text);
}

export async function withSourceNames(profile: CpuProfile, load: ScriptLoader): Promise<CpuProfile> {
  const nodes = profile.nodes.map(async (node) => {
    const script = await load(node.callFrame.url);
    // Its ticks count the lines of the bundle.
    return script ? { ...node, callFrame: inSource(node.callFrame, script), positionTicks: undefined } : node;
  });
  return { ...profile, nodes: await Promise.all(nodes) };
}

function inSource(frame: CallFrame, script: Script): CallFrame {
  if (frame.lineNumber < 0) return frame;
  const place = traceSegment(script.map, frame.lineNumber, frame.columnNumber);
  if (place === null || place.length === 1) return frame;
  const [, source, lineNumber, columnNumber] = place;
  const url = script.map.resolvedSources[source]!.replace(/^(\.\.?\/)+/, "");
  return { ...frame, functionName: sourceName(frame, script), url, lineNumber, columnNumber };
}

function sourceName({ functionName, lineNumber, columnNumber }: CallFrame, { lines, map }: Script): string {
  const given = functionName.split(/[. ]/).at(-1)!;
  const from = Math.max(0, columnNumber - NAME_REACH - given.length);
  const words = (lines[lineNumber] ?? "").slice(from, columnNumber).matchAll(/[\w$#]+/g);
  const word = [...words].findLast(([text]) => text === given);
  if (word === undefined) return functionName;
  const segment = traceSegment(map, lineNumber, from + word.index);
  return segment?.length === 5 && segment[0] === from + word.index ? map.names[segment[4]]! : functionName;
}
