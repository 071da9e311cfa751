import type { Delivery } from "../../../../shared/stream/contract.ts";
import { firstAtLeast } from "../../../../shared/stream/deserialize.ts";
import {
  badFrame,
  GROUP_HEAD_BYTES,
  type Outline,
  TRANSFORM_BYTES,
} from "../../../../shared/stream/outline.ts";
import {
  MATERIAL_TEXELS,
  materialTexels,
  NO_TEXTURE,
  TEXEL_WORDS,
  wholeRows,
} from "../../../../shared/stream/packed-frame.ts";
import type { FrameMaterial, FrameMesh, FrameTexture, SceneFrame } from "../../../../shared/stream/terms.ts";

/** What a mesh or a texture costs however small it is, so that the limit holds their number too. */
const LEAST_BYTES = 4096;
const MATERIAL_WORDS = MATERIAL_TEXELS * TEXEL_WORDS;

/** Resources of one kind: what is known of those that the page has or will get, and those that it has yet to get. */
class Shelf<Item extends { id: number }> {
  readonly known = new Map<number, { bytes: number; indexCount: number }>();
  readonly changed = new Map<number, Item>();
  private readonly delivered = new Set<number>();

  constructor(
    /** Zero for one that removes its id. */
    private readonly bytesOf: (item: Item) => number,
  ) {}

  /** How many more bytes it would hold with these. */
  growth(items: Map<number, Item>): number {
    let growth = 0;
    for (const [id, item] of items) growth += this.charge(item) - (this.known.get(id)?.bytes ?? 0);
    return growth;
  }

  put(item: Item, indexCount = 0): void {
    const bytes = this.charge(item);
    if (bytes > 0) this.known.set(item.id, { bytes, indexCount });
    else this.known.delete(item.id);
    // What comes and goes while the page is not looking leaves nothing behind.
    if (bytes > 0 || this.delivered.has(item.id)) this.changed.set(item.id, item);
    else this.changed.delete(item.id);
  }

  take(): Item[] {
    const items = [...this.changed.values()];
    this.changed.clear();
    for (const { id } of items) {
      if (this.known.has(id)) this.delivered.add(id);
      else this.delivered.delete(id);
    }
    return items;
  }

  private charge(item: Item): number {
    const bytes = this.bytesOf(item);
    return bytes === 0 ? 0 : Math.max(LEAST_BYTES, bytes);
  }
}

/** The resources that one connection has sent. */
export class Inventory {
  bytes = 0;
  /** Why a frame with resources was rejected. Senders send them once, so it explains the faults that follow. */
  firstRefusal: string | undefined;
  private readonly meshes = new Shelf<FrameMesh>(
    ({ vertices, indices }) => vertices.byteLength + indices.byteLength,
  );
  private readonly textures = new Shelf<FrameTexture>(({ pixels }) => pixels.length);
  private materials: FrameMaterial[] = [];
  private hasNewMaterials = false;
  private isFresh = true;
  private textureIds: Uint32Array | undefined;

  constructor(private readonly maxBytes: number) {}

  get hasChanges(): boolean {
    return this.isFresh || this.hasNewMaterials || this.meshes.changed.size + this.textures.changed.size > 0;
  }

  /** The texture of each material, where it has arrived. Empty if there are no materials. */
  get textureOfMaterial(): Uint32Array {
    this.textureIds ??= Uint32Array.from(this.materials, ({ texture }) =>
      this.textures.known.has(texture) ? texture : NO_TEXTURE,
    );
    return this.textureIds;
  }

  /** Takes in the frame's resources. If it draws what is not there, it throws `bad-frame` and changes nothing. */
  admit(frame: SceneFrame, outline: Outline): void {
    const { resources } = frame;
    const [meshes, textures] = [byId(resources?.meshes), byId(resources?.textures)];
    const materials = resources?.materials.length ? resources.materials : this.materials;
    this.checkGroups(frame, outline, meshes, materials.length);
    if (resources === undefined) return;

    const moreMaterials = 4 * MATERIAL_WORDS * (materials.length - this.materials.length);
    const bytes = this.bytes + this.meshes.growth(meshes) + this.textures.growth(textures) + moreMaterials;
    if (bytes > this.maxBytes) {
      throw badFrame(
        "the resources",
        outline.resourcesAt,
        `they would take ${bytes} bytes with those sent before, and the limit is ${this.maxBytes}`,
        `Send smaller ones, reuse or remove the ids that are no longer drawn, or raise "maxResourceBytes".`,
      );
    }
    this.bytes = bytes;
    // Copies, or each would keep its whole frame alive, and take it along to the page.
    for (const { id, vertices, indices } of meshes.values())
      this.meshes.put({ id, vertices: vertices.slice(), indices: indices.slice() }, indices.length);
    for (const texture of textures.values())
      this.textures.put({ ...texture, pixels: new Uint8Array(texture.pixels) });
    this.hasNewMaterials ||= materials !== this.materials;
    this.materials = materials;
    this.textureIds = undefined;
  }

  takeChanges(): Omit<Delivery, "version" | "buffer"> {
    const { isFresh, hasNewMaterials } = this;
    this.isFresh = this.hasNewMaterials = false;
    const materials = hasNewMaterials ? materialTable(this.materials) : undefined;
    return { isFresh, meshes: this.meshes.take(), textures: this.textures.take(), materials };
  }

  private checkGroups(
    { groups }: SceneFrame,
    outline: Outline,
    sent: Map<number, FrameMesh>,
    materialCount: number,
  ) {
    const sendFirst =
      this.firstRefusal === undefined
        ? "Send resources to each new client, in or before the first frame that draws them."
        : `It may have been among the resources of an earlier frame: ${this.firstRefusal}`;
    for (const [index, { mesh, indexCount, materials }] of groups.entries()) {
      const at = outline.groups[index]!;
      const indices = sent.get(mesh)?.indices.length ?? this.meshes.known.get(mesh)?.indexCount;
      if (indices === undefined)
        throw badFrame(`draw group ${index}`, at, `mesh ${mesh} is unknown`, sendFirst);
      if (indexCount > indices) {
        const cause = `an index count of ${indexCount} is out of range, since mesh ${mesh} has ${indices}`;
        throw badFrame(`draw group ${index}`, at + 4, cause);
      }
      // A stream with no materials at all is drawn with a default.
      const wrong = materialCount === 0 ? -1 : firstAtLeast(materials, materialCount);
      if (wrong === -1) continue;
      const offset = at + GROUP_HEAD_BYTES + materials.length * TRANSFORM_BYTES + 4 * wrong;
      const cause = `material ${materials[wrong]} is unknown, since the table has ${materialCount}`;
      throw badFrame(`draw group ${index}`, offset, cause, sendFirst);
    }
  }
}

/** Of two with one id, the later counts. */
function byId<Item extends { id: number }>(items: Item[] = []): Map<number, Item> {
  return new Map(items.map((item) => [item.id, item]));
}

function materialTable(materials: FrameMaterial[]): Float32Array {
  const table = new Float32Array(wholeRows(materials.length * MATERIAL_WORDS));
  for (const [index, material] of materials.entries())
    table.set(materialTexels(material), index * MATERIAL_WORDS);
  return table;
}
