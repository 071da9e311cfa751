import { type NavFile, WALKABLE_FLAG } from "../../../shared/nav/nav-contents.ts";
import type { RawMesh } from "./add-tiles.ts";
import type { Saved } from "./saved.ts";
import type { Surface } from "./surface.ts";

export const CLOSED_FLAG = 2;
const FIRST_AREA_FLAG = 4;

/** Which polygons are closed, and which lie in areas that someone keeps out of: Detour's flags, and a copy. */
export class Routes {
  /** Rises with each change of a route group. */
  revision = 0;
  /** The revision at which one last opened. Only that can make a better path than an open one. */
  lastOpening = 0;
  readonly flags: Uint16Array;
  /** The polygons of each group. */
  readonly members: number[][];
  private readonly isEnabled: boolean[];
  /** How many of each polygon's groups are disabled. */
  private readonly closers: Int32Array;
  private readonly areaFlags = new Map<number, number>();

  constructor(
    { groups, links }: NavFile,
    private readonly surface: Surface,
    private readonly mesh: RawMesh,
  ) {
    this.flags = new Uint16Array(surface.count).fill(WALKABLE_FLAG);
    this.closers = new Int32Array(surface.count);
    const linksById = new Map(links.map((link) => [link.id, link]));
    this.members = groups.map(({ polygons, linkIds }) =>
      [...polygons, ...linkIds.map((id) => linksById.get(id)!)].map((place) => surface.polygonAt(place)),
    );
    this.isEnabled = groups.map(() => true);
    for (const [group, { enabledByDefault }] of groups.entries()) this.setEnabled(group, enabledByDefault);
    this.revision = 0;
  }

  setEnabled(group: number, enabled: boolean): void {
    if (this.isEnabled[group] === enabled) return;
    this.isEnabled[group] = enabled;
    this.revision++;
    if (enabled) this.lastOpening = this.revision;
    for (const polygon of this.members[group]!) {
      this.closers[polygon]! += enabled ? -1 : 1;
      const others = this.flags[polygon]! & ~CLOSED_FLAG;
      this.setFlags(polygon, this.closers[polygon] === 0 ? others : others | CLOSED_FLAG);
    }
  }

  /** There are too few flags for every area, so each gets its own when it is first forbidden. */
  flagOf(area: number): number {
    const known = this.areaFlags.get(area);
    if (known !== undefined) return known;
    const flag = FIRST_AREA_FLAG << this.areaFlags.size;
    this.areaFlags.set(area, flag);
    for (let polygon = 0; polygon < this.surface.count; polygon++) {
      if (this.surface.areas[polygon] === area) this.setFlags(polygon, this.flags[polygon]! | flag);
    }
    return flag;
  }

  save() {
    const { isEnabled, revision, lastOpening } = this;
    return { isEnabled, revision, lastOpening };
  }

  restore({ isEnabled, revision, lastOpening }: Saved<Routes>): void {
    for (const [group, enabled] of isEnabled.entries()) this.setEnabled(group, enabled);
    this.revision = revision;
    this.lastOpening = lastOpening;
  }

  private setFlags(polygon: number, flags: number): void {
    this.flags[polygon] = flags;
    this.mesh.setPolyFlags(this.surface.references[polygon]!, flags);
  }
}
