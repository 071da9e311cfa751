// Finds where each part of a frame lies. It allocates nothing by a count that the bytes have not borne out.

import { SkeinError } from "../errors.ts";
import { HAS_BLOOM, HAS_RESOURCES } from "./layouts.ts";
import { LIMITS, PASSES } from "./terms.ts";

const HEADER_BYTES = 20;
const VIEWPORT_BYTES = 144;
/** Of the resources, of a mesh and of a texture. */
export const RESOURCE_HEAD_BYTES = 12;
export const GROUP_HEAD_BYTES = 16;
export const TRANSFORM_BYTES = 64;
const BLOOM_BYTES = 16;

/** The sizes that are tried for a sender's lights and materials, and the work that this may take. */
const LARGEST_GUESS = 256;
const GUESSING_STEPS = 200_000;

interface RecordSizes {
  vertex: number;
  material: number;
  light: number;
}

/** The offset of each part. */
export interface Outline {
  viewports: number[];
  /** Where they are, or would be. */
  resourcesAt: number;
  resources?: { meshes: number[]; textures: number[]; materials: number[] };
  lights: number[];
  groups: number[];
  bloom?: number;
}

const END = "its end";
const FORMAT_FIX = "The frame is skipped. Check the sender against the format in docs/streaming.md.";

export function badFrame(section: string, offset: number, cause: string, fix = FORMAT_FIX): SkeinError {
  return new SkeinError(
    "bad-frame",
    `A scene frame was rejected in ${section}, at byte ${offset}: ${cause}.`,
    fix,
  );
}

/** By its header alone, for a frame that cannot be read. */
export const claimsResources = (bytes: Uint8Array): boolean => ((bytes[4] ?? 0) & HAS_RESOURCES) !== 0;

/** Thrown inside this file only: a guess that fails must cost less than an `Error` does. */
class Flaw {
  constructor(
    readonly section: string,
    readonly offset: number,
    readonly cause: string,
  ) {}
}

class Walk {
  at = 0;
  steps = 0;

  constructor(private readonly view: DataView) {}

  word(at: number): number {
    return this.view.getUint32(at, true);
  }

  /** Steps over `bytes`, and returns where they start. */
  pass(section: string, bytes: number, what: string): number {
    const { at } = this;
    const left = this.view.byteLength - at;
    if (bytes > left)
      throw new Flaw(section, at, `it is cut short, with ${left} bytes where ${what} ${bytes}`);
    this.at += bytes;
    this.steps++;
    return at;
  }

  /** The count at `at`, if that many things of at least `bytesEach` fit in what is left. */
  count(section: string, at: number, things: string, bytesEach: number, limit: number): number {
    const count = this.word(at);
    const left = this.view.byteLength - this.at;
    if (count * bytesEach > left) {
      const cause = `it is cut short, with ${left} bytes where its count of ${things}, ${count}, needs at least ${count * bytesEach}`;
      throw new Flaw(section, this.at, cause);
    }
    if (count > limit) throw new Flaw(section, at, `it has ${count} ${things}, and the limit is ${limit}`);
    return count;
  }

  /** Steps over records of one size, whose count is at `countAt`. */
  records(things: string, countAt: number, bytesEach: number, limit: number): number[] {
    const count = this.count(`the ${things}`, countAt, things, bytesEach, limit);
    const first = this.at;
    this.at += count * bytesEach;
    this.steps += count;
    return Array.from({ length: count }, (_, index) => first + index * bytesEach);
  }

  /** From the start to the end of the textures: what no size of a light or a material can move. */
  head(vertexBytes: number) {
    this.pass("the header", HEADER_BYTES, "a header needs");
    const viewports = this.records("viewports", 8, VIEWPORT_BYTES, LIMITS.viewports);
    if (!(this.word(4) & HAS_RESOURCES)) return { viewports };

    const at = this.pass("the resources", RESOURCE_HEAD_BYTES, "their counts need");
    const list = (
      kind: string,
      things: string,
      countAt: number,
      bytesOf: (a: number, b: number) => number,
    ) => {
      const length = this.count("the resources", countAt, things, RESOURCE_HEAD_BYTES, LIMITS.resources);
      return Array.from({ length }, (_, index) => {
        const start = this.pass(`the resources' ${kind} ${index}`, RESOURCE_HEAD_BYTES, "its counts need");
        const bytes = bytesOf(this.word(start + 4), this.word(start + 8));
        this.pass(`the resources' ${kind} ${index}`, bytes, "its data needs");
        return start;
      });
    };
    const meshes = list("mesh", "meshes", at, (vertices, indices) => vertices * vertexBytes + 4 * indices);
    const textures = list("texture", "textures", at + 4, (width, height) => 4 * width * height);
    return { viewports, resources: { meshes, textures }, materialCountAt: at + 8 };
  }

  /** From the materials to the end. */
  tail(materialCountAt: number | undefined, sizes: Omit<RecordSizes, "vertex">) {
    const materials =
      materialCountAt === undefined
        ? []
        : this.records("materials", materialCountAt, sizes.material, LIMITS.materials);
    const lights = this.records("lights", 12, sizes.light, LIMITS.lights);
    const length = this.count("the draw groups", 16, "draw groups", GROUP_HEAD_BYTES, LIMITS.groups);
    const groups: number[] = [];
    for (let instances = 0; groups.length < length; ) {
      const section = `draw group ${groups.length}`;
      const at = this.pass(section, GROUP_HEAD_BYTES, "its counts need");
      instances += this.count(section, at + 8, "instances", TRANSFORM_BYTES + 4, LIMITS.instances);
      if (instances > LIMITS.instances)
        throw new Flaw(section, at + 8, `the frame has more instances than the limit of ${LIMITS.instances}`);
      if (this.word(at + 12) >= PASSES.length)
        throw new Flaw(section, at + 12, `pass ${this.word(at + 12)} is unknown: there are 0, 1 and 2`);
      this.at += this.word(at + 8) * (TRANSFORM_BYTES + 4);
      groups.push(at);
    }
    const hasBloom = this.word(4) & HAS_BLOOM;
    const bloom = hasBloom ? this.pass("the post-process settings", BLOOM_BYTES, "they need") : undefined;
    const extra = this.view.byteLength - this.at;
    if (extra > 0) throw new Flaw(END, this.at, `it has ${extra} trailing byte${extra === 1 ? "" : "s"}`);
    return { materials, lights, groups, bloom };
  }
}

/** Throws `bad-frame` unless the counts add up to the frame's length exactly. */
export function outlineOf(view: DataView, sizes: RecordSizes): Outline {
  const walk = new Walk(view);
  let suspect = (): string | undefined => undefined;
  try {
    const { viewports, resources, materialCountAt } = walk.head(sizes.vertex);
    const tailAt = walk.at;
    suspect = () => suspectSizes(walk, tailAt, materialCountAt, sizes);
    const { materials, ...rest } = walk.tail(materialCountAt, sizes);
    const resourcesAt = HEADER_BYTES + viewports.length * VIEWPORT_BYTES;
    return { viewports, resourcesAt, resources: resources && { ...resources, materials }, ...rest };
  } catch (flaw) {
    if (!(flaw instanceof Flaw)) throw flaw;
    throw badFrame(flaw.section, flaw.offset, flaw.cause, suspectFlags(walk, flaw) ?? suspect());
  }
}

/** The format has no version: a later sender would add a section, and a flag for it. */
function suspectFlags(walk: Walk, { section }: Flaw): string | undefined {
  const unknown = section === END ? (walk.word(4) & ~(HAS_RESOURCES | HAS_BLOOM)) >>> 0 : 0;
  if (unknown === 0) return undefined;
  return `It has flags that this Skein does not know (${unknown}), so its sender is probably newer. Update Skein.`;
}

/** Neither size is on the wire, and a wrong one shows only as nonsense further on. So others are tried. */
function suspectSizes(walk: Walk, tailAt: number, materialCountAt: number | undefined, sizes: RecordSizes) {
  const counts = { light: walk.word(12), material: materialCountAt ? walk.word(materialCountAt) : 0 };
  const kinds = (["light", "material"] as const).filter((kind) => counts[kind] > 0);
  if (kinds.length === 0) return undefined;

  walk.steps = 0;
  const fits = (guess: RecordSizes) => {
    if (walk.steps++ > GUESSING_STEPS) return false;
    walk.at = tailAt;
    try {
      return Boolean(walk.tail(materialCountAt, guess));
    } catch {
      return false;
    }
  };
  const guesses = Array.from({ length: LARGEST_GUESS / 4 }, (_, index) => 4 * (index + 1));
  const found = kinds.flatMap((kind) => {
    const bytes = guesses.find((each) => fits({ ...sizes, [kind]: each }));
    return bytes === undefined ? [] : `a ${kind} of ${bytes} bytes, not ${sizes[kind]}`;
  });
  const fix = `Give the sender's own layout in the "layouts" option.`;
  if (found.length > 0)
    return `The likely cause is a wrong size: the frame adds up with ${found.join(", or with ")}. ${fix}`;
  const expected = kinds.map((kind) => `${sizes[kind]} bytes for a ${kind}`).join(" and ");
  return `Unless the frame is damaged, the likely cause is a wrong size: Skein expects ${expected}. ${fix}`;
}
