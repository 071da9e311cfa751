import { wrap } from "comlink";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import type { ImporterApi, ImportNews, ModelFacts } from "../../shared/models/contract.ts";
import type { Part } from "../../shared/models/parts.ts";
import { concat } from "../../shared/parts.ts";
import type { Format, Job, Parsed } from "./format.ts";
import { boundsOf, countTriangles } from "./measure.ts";
import { packModel } from "./pack-model.ts";
import { SideFiles } from "./side-files.ts";

/** The page takes in a message, and makes its objects, in one task. */
const PARTS_A_MESSAGE = 200;
const MOST_WARNINGS = 100;
/** What three.js leaves undone, and the FBX importer does. */
const NEEDLESS_WARNING = /Z-UP coordinate system|^(ShininessExponent|ReflectionFactor) map/;

/** The methods of an importer's worker. */
export function importerOf(format: Format): ImporterApi<MessagePort> {
  let opened: { name: string; base: string; parse(job: Job): Promise<Parsed> } | undefined;
  let unsent: { page: MessagePort; parts: Part[] } | undefined;

  return {
    open({ name, base, chunks }, available) {
      try {
        const { decoders, parse } = format.open(concat(chunks), name, available);
        opened = { name, base, parse };
        return decoders;
      } catch (cause) {
        throw invalid(name, format, cause);
      }
    },

    async parse(page, ports) {
      const { name, base, parse } = opened!;
      opened = undefined;
      const warnings = new Set<string>();
      const job: Job = {
        name,
        files: new SideFiles(base, (progress) => page.postMessage(progress satisfies ImportNews)),
        decoders: Object.fromEntries(Object.entries(ports).map(([kind, port]) => [kind, wrap(port)])),
        warn: (text) => void (warnings.size < MOST_WARNINGS && warnings.add(`${name}: ${text}.`)),
      };
      try {
        const parsed = await hearingWarnings(job, () => parse(job));
        const facts = factsOf(parsed);
        unsent = { page, parts: packModel(parsed) };
        return { ...facts, warnings: [...warnings] };
      } catch (cause) {
        throw invalid(name, format, cause);
      } finally {
        for (const port of Object.values(ports)) port.close();
      }
    },

    sendParts() {
      const parts = unsent!.parts.splice(0, PARTS_A_MESSAGE);
      unsent!.page.postMessage({ parts } satisfies ImportNews, parts.flatMap(transferablesOf));
      if (unsent!.parts.length === 0) unsent = undefined;
      return unsent !== undefined;
    },
  };
}

/** three.js's loaders tell only the console what they have left out. */
async function hearingWarnings({ warn }: Job, parse: () => Promise<Parsed>): Promise<Parsed> {
  const original = console.warn;
  console.warn = (text, detail) => {
    const said = withoutSender(String(text).replace("%s", detail));
    if (!NEEDLESS_WARNING.test(said)) warn(said);
  };
  try {
    return await parse();
  } finally {
    console.warn = original;
  }
}

function factsOf({ scene, unit, materialNames, extensions }: Parsed): Omit<ModelFacts, "warnings"> {
  scene.updateMatrixWorld(true);
  const { min, max } = boundsOf(scene);
  const triangles = countTriangles(scene);
  return { triangles, min: min.toArray(), max: max.toArray(), unit, materialNames, extensions };
}

function transferablesOf(part: Part): Transferable[] {
  if (part.kind === "attribute") return [part.array.buffer];
  if (part.kind === "track") return [part.times.buffer, part.values.buffer];
  if (part.kind !== "image") return [];
  return part.levels ? [...new Set(part.levels.mipmaps.map(({ data }) => data.buffer))] : [part.bitmap!];
}

function withoutSender(text: string): string {
  return text.replace(/^(THREE\.)?\w+Loader:\s*/, "").replace(/\.$/, "");
}

function invalid(name: string, { title }: Format, cause: unknown): SkeinError {
  if (cause instanceof SkeinError) return cause;
  const said = withoutSender(messageOf(cause));
  const reason =
    cause instanceof TypeError ? `something that it needs is missing or damaged (${said})` : said;
  const problem = `${name} is not valid ${title}: ${reason}.`;
  return new SkeinError("bad-file", problem, "Copy or export it again.", { cause });
}
