import { SkeinError } from "../../shared/errors.ts";
import type {
  DecoderApi,
  DecoderName,
  ImporterApi,
  ImportNews,
  ModelFacts,
  ModelFile,
} from "../../shared/models/contract.ts";
import type { Part } from "../../shared/models/parts.ts";
import { HEAD_BYTES, recognise } from "../../shared/models/recognise.ts";
import type { Pacer } from "../pacer.ts";
import type { Methods, WorkerHandle } from "../workers/start-worker.ts";
import { Asset } from "./asset.ts";
import type { Decoder, Importer } from "./importer.ts";
import type { WorkerPool } from "./worker-pool.ts";

export interface Importing {
  importers: readonly Importer[];
  decoders: readonly Decoder[];
  gpuFeatures: string[];
  pacer: Pacer;
  poolOf<Api extends Methods<Api>>(name: string, create: () => Worker): WorkerPool<Api>;
  onFiles(progress: Extract<ImportNews, { files: number }>): void;
}

type Reader = WorkerHandle<ImporterApi<MessagePort>>;
type DecoderPorts = Partial<Record<DecoderName, MessagePort>>;

/** Has a worker parse `file`, and makes three.js objects of what comes back, a few at a time. */
export function importFile(file: ModelFile, importing: Importing): Promise<Asset> {
  const { importers, decoders, pacer, poolOf } = importing;
  const { format, worker } = importerFor(file, importers);
  return poolOf<ImporterApi<MessagePort>>(format, worker).use(pacer.signal, async (reader) => {
    const buffers = [...new Set(file.chunks.map(({ buffer }) => buffer))];
    const wanted = await reader.call("open", [file, decoders.map(({ decodes }) => decodes)], buffers);
    const needed = [...new Set(wanted)]
      .sort()
      .map((name) => decoders.find(({ decodes }) => decodes === name)!);

    const { port1: news, port2 } = new MessageChannel();
    let onParts = (_: Part[]) => {};
    news.onmessage = ({ data }: MessageEvent<ImportNews>) =>
      "parts" in data ? onParts(data.parts) : importing.onFiles(data);
    let asset: Asset | undefined;
    try {
      asset = new Asset(file.name, await parse(reader, port2, needed, {}, importing));
      for (let hasMore = true; hasMore; ) {
        const arrival = new Promise<Part[]>((resolve) => {
          onParts = resolve;
        });
        hasMore = await reader.call("sendParts", []);
        for (const part of await arrival) {
          asset.add(part);
          await pacer.step();
        }
      }
      return asset;
    } catch (error) {
      asset?.dispose();
      throw error;
    } finally {
      news.close();
    }
  });
}

function importerFor({ name, chunks }: ModelFile, importers: readonly Importer[]): Importer {
  const head: number[] = [];
  for (const chunk of chunks) head.push(...chunk.subarray(0, HEAD_BYTES - head.length));
  const format = recognise(name, Uint8Array.from(head));
  const importer = importers.find((each) => each.format === format);
  if (importer !== undefined) return importer;
  throw new SkeinError(
    "no-importer",
    `${name} is ${format === "gltf" ? "glTF" : "FBX"}, and loadModel was given no importer for that.`,
    `Add import { ${format} } from "skein3d/models/${format}", and pass importers: [${format}].`,
  );
}

/** Holds a worker of each decoder, joined to `reader`, until that has parsed its file. */
function parse(
  reader: Reader,
  news: MessagePort,
  [decoder, ...others]: Decoder[],
  ports: DecoderPorts,
  importing: Importing,
): Promise<ModelFacts> {
  if (decoder === undefined) return reader.call("parse", [news, ports], [news, ...Object.values(ports)]);
  const { pacer, poolOf, gpuFeatures } = importing;
  return poolOf<DecoderApi<MessagePort>>(decoder.decodes, decoder.worker).use(
    pacer.signal,
    async (worker) => {
      const { port1, port2 } = new MessageChannel();
      await worker.call("connect", [port1, gpuFeatures], [port1]);
      return parse(reader, news, others, { ...ports, [decoder.decodes]: port2 }, importing);
    },
  );
}
