// Every file that the page loads is read here: models, nav files, domains, guests, replays and captures.

import { messageOf, SkeinError } from "../shared/errors.ts";
import { concat } from "../shared/parts.ts";
import { overLimit, readChunks } from "../shared/read-stream.ts";

/** A file's address, or its bytes. */
export type FileSource = string | URL | Blob | ArrayBuffer | Uint8Array;

/** What every load of a file takes. */
export interface LoadOptions {
  /** Rejects the load with `cancelled`, and stops the download. */
  signal?: AbortSignal | undefined;
}

export interface FileKind {
  /** Such as "nav file". */
  noun: string;
  maxBytes: number;
}

export interface Origin {
  kind: FileKind;
  /** For messages. */
  name: string;
  from: URL | Blob | Uint8Array;
}

const COPY_BYTES = 2 ** 21;
const MOST_NAMED = 200;

/** The bytes are a copy, which can be handed to a worker. `name` is for messages. */
export async function readFile(
  source: FileSource,
  kind: FileKind,
  { signal }: LoadOptions = {},
): Promise<{ name: string; bytes: Uint8Array<ArrayBuffer> }> {
  const origin = originOf(source, kind);
  const { name, from } = origin;
  if (signal?.aborted) throw cancelled(name, signal);
  if (!(from instanceof Uint8Array)) return { name, bytes: concat((await download(origin, signal)).chunks) };
  checkSize(origin, from.length);
  return { name, bytes: new Uint8Array(from) };
}

export function originOf(source: FileSource, kind: FileKind, name?: string): Origin {
  if (source instanceof ArrayBuffer) return originOf(new Uint8Array(source), kind, name);
  if (source instanceof Blob || source instanceof Uint8Array)
    return { kind, name: name ?? (source as File).name ?? `The ${kind.noun}`, from: source };
  const isAddress = (typeof source === "string" && source !== "") || source instanceof URL;
  // A query may hold a token.
  const shown = `${source}`.replace(/\?.*/s, "").slice(0, MOST_NAMED);
  if (isAddress && URL.canParse(source, document.baseURI))
    return { kind, name: name ?? shown, from: new URL(source, document.baseURI) };
  const problem = `${typeof source === "string" ? `"${shown}"` : shown} is not a ${kind.noun}.`;
  throw new SkeinError("bad-argument", problem, "Give its address, a Blob, or its bytes.");
}

/**
 * The chunks are the caller's to hand over, and `base` is what paths in the file are relative to.
 * `onBytes` is awaited after each chunk; its `total` is 0 where that is not known.
 */
export async function download(
  origin: Origin,
  signal: AbortSignal | undefined,
  onBytes?: (bytes: number, total: number) => unknown,
): Promise<{ name: string; base: string; chunks: Uint8Array[] }> {
  const { name } = origin;
  let fault = "cannot be fetched";
  const stop = new AbortController();
  const abort = () => stop.abort();
  signal?.addEventListener("abort", abort);
  try {
    signal?.throwIfAborted();
    const { stream, total, base = document.baseURI } = await open(origin.from, stop.signal);
    checkSize(origin, total);
    const chunks = await readChunks(stream, (bytes) => {
      fault = "was cut short on its way";
      signal?.throwIfAborted();
      checkSize(origin, bytes);
      return onBytes?.(bytes, total);
    });
    return { name, base, chunks };
  } catch (cause) {
    abort();
    if (signal?.aborted) throw cancelled(name, signal);
    if (cause instanceof SkeinError) throw cause;
    const fix = "Check its address. Another site must allow it with an Access-Control-Allow-Origin header.";
    throw new SkeinError("fetch-failed", `${name} ${fault}: ${messageOf(cause)}.`, fix, { cause });
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

export function cancelled(name: string, { reason }: AbortSignal): SkeinError {
  const problem = `Loading ${name} was cancelled.`;
  return new SkeinError("cancelled", problem, "Load it again if it is needed.", { cause: reason });
}

function checkSize({ name, kind }: Origin, bytes: number): void {
  if (bytes <= kind.maxBytes) return;
  const fix = `Check that it is the ${kind.noun} that was meant, or make a smaller one.`;
  throw new SkeinError("bad-file", `${name} is ${overLimit(kind.maxBytes)}.`, fix);
}

async function open(
  from: Origin["from"],
  signal: AbortSignal,
): Promise<{ stream: ReadableStream<Uint8Array>; total: number; base?: string }> {
  if (from instanceof Blob) return { stream: from.stream(), total: from.size };
  if (from instanceof Uint8Array) return { stream: copiesOf(from), total: from.length };
  const { ok, status, headers, body, url } = await fetch(from, { signal });
  if (!ok) throw new Error(`the server answered ${status}`);
  const total = headers.has("content-encoding") ? 0 : Number(headers.get("content-length")) || 0;
  return { stream: body ?? new Blob().stream(), total, base: /^(data|blob):/.test(url) ? undefined : url };
}

function copiesOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  let at = 0;
  return new ReadableStream({
    pull(stream) {
      if (at >= bytes.length) return stream.close();
      stream.enqueue(new Uint8Array(bytes.subarray(at, at + COPY_BYTES)));
      at += COPY_BYTES;
    },
  });
}
