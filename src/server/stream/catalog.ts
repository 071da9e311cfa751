import type { FrameMaterial, FrameMesh, FrameResources, FrameTexture } from "../../shared/stream/terms.ts";

/** A scene's resources at one moment. Nothing in it is ever changed, so what is the same object is the same. */
export class Catalog {
  constructor(
    private readonly meshes: ReadonlyMap<number, FrameMesh>,
    private readonly textures: ReadonlyMap<number, FrameTexture>,
    private readonly materials: FrameMaterial[],
  ) {}

  /** What a client that holds `held` lacks, however many frames it has missed, and what it can let go. */
  changesSince(held: Catalog | undefined): FrameResources | undefined {
    if (held === this) return undefined;
    const noMesh = { vertices: new Float32Array(0), indices: new Uint32Array(0) };
    const noTexture = { width: 0, height: 0, pixels: new Uint8Array(0) };
    return {
      meshes: changes(this.meshes, held?.meshes, (id) => ({ id, ...noMesh })),
      textures: changes(this.textures, held?.textures, (id) => ({ id, ...noTexture })),
      materials: held?.materials === this.materials ? [] : this.materials,
    };
  }
}

function changes<Item extends { id: number }>(
  now: ReadonlyMap<number, Item>,
  held: ReadonlyMap<number, Item> | undefined,
  removal: (id: number) => Item,
): Item[] {
  const gone = [...(held?.keys() ?? [])].filter((id) => !now.has(id));
  return [...gone.map(removal), ...[...now.values()].filter((item) => held?.get(item.id) !== item)];
}

/** How many frames a resource outlasts its last use, so that what blinks is not sent again and again. */
const KEPT_FRAMES = 120;

/** Gives ids to things of three.js's, and converts each again only when it has changed. */
export class Stock<Item extends { id: number }> {
  private readonly entries = new Map<string, { item: Item; stamp: unknown[]; usedAt: number }>();
  private items = new Map<number, Item>();
  private hasChanged = false;
  private nextId = 0;
  private frame = 0;

  /** `stamp` lists all that the result of `convert` depends on. */
  use(key: string, stamp: () => unknown[], convert: (id: number) => Item): Item {
    let entry = this.entries.get(key);
    if (entry?.usedAt === this.frame) return entry.item;
    const now = stamp();
    if (entry === undefined || !isSame(entry.stamp, now)) {
      entry = { item: convert(entry?.item.id ?? this.nextId++), stamp: now, usedAt: 0 };
      this.entries.set(key, entry);
      this.hasChanged = true;
    }
    entry.usedAt = this.frame;
    return entry.item;
  }

  /** All that it holds, by id: the same map as last time if nothing has changed. */
  endFrame(): ReadonlyMap<number, Item> {
    for (const [key, { usedAt }] of this.entries) {
      if (this.frame - usedAt < KEPT_FRAMES) continue;
      this.entries.delete(key);
      this.hasChanged = true;
    }
    if (this.hasChanged) this.items = new Map([...this.entries.values()].map(({ item }) => [item.id, item]));
    this.hasChanged = false;
    this.frame++;
    return this.items;
  }
}

export function isSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((value, at) => Object.is(value, b[at]));
}
