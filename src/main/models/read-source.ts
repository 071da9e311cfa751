import { messageOf, SkeinError } from "../../shared/errors.ts";
import { MAX_MODEL_BYTES, type ModelFile } from "../../shared/models/contract.ts";
import type { Pacer } from "../pacer.ts";

/** A model's address, or its bytes. */
export type ModelSource = string | URL | Blob | ArrayBuffer | Uint8Array;

export interface Origin {
  name: string;
  from: URL | Blob | Uint8Array;
}

const COPY_BYTES = 2 ** 21;
const MOST_NAMED = 200;

export function originOf(source: ModelSource, name: string | undefined): Origin {
  if (source instanceof ArrayBuffer) return originOf(new Uint8Array(source), name);
  if (source instanceof Blob || source instanceof Uint8Array) {
    return { name: name ?? (source as File).name ?? "The model", from: source };
  }
  const isAddress = (typeof source === "string" && source !== "") || source instanceof URL;
  if (!isAddress || !URL.canParse(source, document.baseURI)) {
    const given = typeof source === "string" ? `"${source}"` : `${source}`;
    throw new SkeinError("bad-argument", `${given} is not a model.`, "Give its address, or its bytes.");
  }
  // A query may hold a token.
  const shown = `${source}`.replace(/\?.*/, "").slice(0, MOST_NAMED);
  return { name: name ?? shown, from: new URL(source, document.baseURI) };
}

/** The chunks stay apart, and are the caller's to hand over. `total` is 0 where it is not known. */
export async function readSource(
  { name, from }: Origin,
  pacer: Pacer,
  onBytes: (bytes: number, total: number) => void,
): Promise<ModelFile> {
  const chunks: Uint8Array[] = [];
  try {
    const { stream, total, base = document.baseURI } = await open(from, pacer.signal);
    const reader = stream.getReader();
    for (let bytes = 0; ; await pacer.step()) {
      if (Math.max(bytes, total) > MAX_MODEL_BYTES) {
        void reader.cancel();
        throw tooLarge(name);
      }
      const { done, value } = await reader.read();
      if (done) return { name, base, chunks };
      chunks.push(value);
      bytes += value.length;
      onBytes(bytes, total);
    }
  } catch (cause) {
    pacer.signal.throwIfAborted();
    if (cause instanceof SkeinError) throw cause;
    const fault = chunks.length > 0 ? "was cut short on its way" : "cannot be fetched";
    const fix = "Check its address. Another site must allow it with an Access-Control-Allow-Origin header.";
    throw new SkeinError("fetch-failed", `${name} ${fault}: ${messageOf(cause)}.`, fix, { cause });
  }
}

function tooLarge(name: string): SkeinError {
  const problem = `${name} is larger than the limit of ${MAX_MODEL_BYTES / 2 ** 20} MiB.`;
  return new SkeinError("bad-file", problem, "Split it, or compress its meshes and textures.");
}

async function open(
  from: Origin["from"],
  signal: AbortSignal,
): Promise<{ stream: ReadableStream<Uint8Array>; total: number; base?: string }> {
  if (from instanceof Blob) return { stream: from.stream(), total: from.size };
  if (from instanceof Uint8Array) return { stream: copiesOf(from), total: from.length };
  const { ok, status, headers, body, url } = await fetch(from, { signal });
  if (!ok) {
    void body?.cancel();
    throw new Error(`the server answered ${status}`);
  }
  const total = headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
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
