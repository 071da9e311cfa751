import type { BufferAttribute } from "three";
import type { FrameMaterial } from "../../shared/stream/terms.ts";
import { isSame } from "./catalog.ts";
import { type Surface, toMaterial } from "./convert.ts";

/** The rows of one material: one, or one for each different colour of its instances. */
export interface Palette {
  rows: FrameMaterial[];
  /** For each instance, its row. */
  rowOf: Uint32Array | undefined;
  stamp: unknown[];
  /** Where its rows start in this frame's table. */
  first: number;
  usedAt: number;
}

/** Numbers the materials that a frame uses. */
export class MaterialTable {
  private readonly palettes = new WeakMap<Surface, WeakMap<object, Palette>>();
  private used: Palette[] = [];
  private usedBefore: Palette[] = [];
  private rows: FrameMaterial[] = [];
  private length = 0;
  private frame = 0;

  constructor(private readonly textureOf: (material: Surface) => number) {}

  startFrame(): void {
    this.used = [];
    this.length = 0;
    this.frame++;
  }

  use(material: Surface, colors: BufferAttribute | null): Palette {
    if (!this.palettes.has(material)) this.palettes.set(material, new WeakMap());
    const byColors = this.palettes.get(material)!;
    let palette = byColors.get(colors ?? material);
    if (palette?.usedAt === this.frame) return palette;

    // three.js raises no version when a material's colour changes.
    const base = toMaterial(material, this.textureOf(material));
    const stamp = [...Object.values(base).flat(), colors?.version];
    if (palette === undefined || !isSame(palette.stamp, stamp)) {
      palette = {
        ...(colors ? tinted(base, colors) : { rows: [base], rowOf: undefined }),
        stamp,
        first: 0,
        usedAt: 0,
      };
      byColors.set(colors ?? material, palette);
    }
    palette.usedAt = this.frame;
    palette.first = this.length;
    this.length += palette.rows.length;
    this.used.push(palette);
    return palette;
  }

  /** The table: the same list as last time if nothing has changed. */
  endFrame(): FrameMaterial[] {
    if (!isSame(this.used, this.usedBefore)) this.rows = this.used.flatMap(({ rows }) => rows);
    this.usedBefore = this.used;
    return this.rows;
  }
}

function tinted(base: FrameMaterial, colors: BufferAttribute): Pick<Palette, "rows" | "rowOf"> {
  const rows: FrameMaterial[] = [];
  const rowOf = new Uint32Array(colors.count);
  const rowByHash = new Map<number, number>();
  for (let instance = 0; instance < colors.count; instance++) {
    const r = colors.getX(instance) * base.color[0];
    const g = colors.getY(instance) * base.color[1];
    const b = colors.getZ(instance) * base.color[2];
    const hash = r + Math.PI * g + Math.SQRT2 * b;
    const known = rows[rowByHash.get(hash) ?? rows.length]?.color;
    if (known?.[0] !== r || known[1] !== g || known[2] !== b)
      rowByHash.set(hash, rows.push({ ...base, color: [r, g, b] }) - 1);
    rowOf[instance] = rowByHash.get(hash)!;
  }
  return { rows, rowOf };
}
