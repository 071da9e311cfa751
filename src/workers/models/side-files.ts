import { messageOf } from "../../shared/errors.ts";
import { MAX_MODEL_BYTES } from "../../shared/models/contract.ts";
import { headOf, WEB_PAGE } from "../../shared/models/recognise.ts";
import { concat } from "../../shared/parts.ts";
import { overLimit, readChunks } from "../../shared/read-stream.ts";

/** Fetches the buffers and textures that a model names. */
export class SideFiles {
  private readonly progress = { filesRead: 0, files: 0, bytes: 0 };
  /** Also of those still on their way, or given up. */
  private received = 0;

  constructor(
    private readonly base: string,
    private readonly onProgress: (progress: SideFiles["progress"]) => void,
  ) {}

  /** The first of `paths` that is there. It rejects with what was wrong with the first. */
  async read(...paths: string[]): Promise<Uint8Array<ArrayBuffer>> {
    const faults: unknown[] = [];
    this.progress.files++;
    try {
      for (const address of new Set(paths.flatMap(spellingsOf))) {
        const bytes = await this.fetch(address).catch((fault) => void faults.push(fault));
        if (bytes === undefined) continue;
        if (!isEmbedded(address)) this.progress.bytes += bytes.length;
        return bytes;
      }
      throw faults[0];
    } finally {
      this.progress.filesRead++;
      this.onProgress(this.progress);
    }
  }

  private async fetch(address: string): Promise<Uint8Array<ArrayBuffer>> {
    this.count(0);
    const { ok, status, body } = await fetch(new URL(address, this.base)).catch((cause) => {
      throw new Error(
        isEmbedded(address) ? "its data is damaged" : `the request failed: ${messageOf(cause)}`,
      );
    });
    if (!ok) {
      void body?.cancel();
      throw new Error(status === 404 ? "it is not there" : `the server answered ${status}`);
    }
    let counted = 0;
    const chunks = await readChunks(body ?? new Blob().stream(), (size) => {
      this.count(size - counted);
      counted = size;
    });
    const bytes = concat(chunks);
    if (WEB_PAGE.test(headOf(bytes))) throw new Error("the server sent an HTML page in its place");
    return bytes;
  }

  private count(bytes: number): void {
    this.received += bytes;
    if (this.received > MAX_MODEL_BYTES)
      throw new Error(`the files that the model names are together ${overLimit(MAX_MODEL_BYTES)}`);
  }
}

export const isEmbedded = (path: string): boolean => /^(data|blob):/.test(path);

/** A path should be a URI, but exporters also write it as the file system has it. */
function spellingsOf(path: string): string[] {
  if (isEmbedded(path) || /^https?:/i.test(path)) return [path];
  const slashed = path.replace(/\\|%5c/gi, "/");
  // One on its author's disk can only be looked for beside the model.
  const near = /^([a-z]:|file:|\/\/)/i.test(slashed) ? slashed.split("/").at(-1)! : slashed;
  return [near, near.replace(/[%#?]/g, encodeURIComponent)];
}
