import { concat } from "./parts.ts";

/** As much of a `ReadableStream` as is needed, since this folder has no host's types. */
interface ByteStream {
  getReader(): {
    read(): Promise<{ value?: Uint8Array | undefined }>;
    cancel(): Promise<void>;
  };
}

/** `onBytes` hears the size so far after each chunk, and is awaited. If it throws, the stream is cancelled. */
export async function readChunks(
  stream: ByteStream,
  onBytes: (bytes: number) => unknown,
): Promise<Uint8Array[]> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  try {
    for (let bytes = 0; ; ) {
      const { value } = await reader.read();
      if (value === undefined) return chunks;
      chunks.push(value);
      bytes += value.length;
      await onBytes(bytes);
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** A response's body. It stops reading, and throws, as soon as that is over `maxBytes`. */
export async function readBody(
  { body }: { body: ByteStream | null },
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  const check = (bytes: number) => {
    if (bytes > maxBytes) throw new Error(`it is ${overLimit(maxBytes)}`);
  };
  return concat(body ? await readChunks(body, check) : []);
}

export function overLimit(maxBytes: number): string {
  return `larger than the limit of ${maxBytes % 2 ** 20 ? `${maxBytes} bytes` : `${maxBytes / 2 ** 20} MiB`}`;
}
