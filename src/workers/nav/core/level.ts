import type { NavFile } from "../../../shared/nav/nav-contents.ts";
import { decodeNavFile } from "../../../shared/nav/nav-file.ts";
import { addTiles, type RawMesh } from "./add-tiles.ts";
import { Arena, type Detour } from "./detour.ts";
import { Explorer } from "./explorer.ts";
import { Filter } from "./filter.ts";
import { Pathfinder } from "./pathfinder.ts";
import { Ray } from "./ray.ts";
import { Routes } from "./routes.ts";
import { Scatter } from "./scatter.ts";
import { Surface } from "./surface.ts";
import type { WorkMeter } from "./work-meter.ts";

/** One loaded nav file, and the tools that work on it. */
export class Level {
  readonly file: NavFile;
  readonly mesh: RawMesh;
  readonly surface: Surface;
  readonly routes: Routes;
  readonly pathfinder: Pathfinder;
  readonly explorer: Explorer;
  readonly ray: Ray;
  readonly scatter: Scatter;
  /** Passes closed ground too. */
  readonly anywhere: Filter;
  /** Queries take turns with this one. */
  readonly queryFilter: Filter;
  private readonly arena: Arena;

  /** Throws `bad-file` or `unknown-version`, with `name` in the message. */
  constructor(
    readonly detour: Detour,
    private readonly bytes: Uint8Array,
    private readonly name: string,
    meter: WorkMeter = { work: 0 },
  ) {
    this.file = decodeNavFile(bytes, name);
    this.arena = new Arena(detour);
    // The mesh reads its tiles as it goes, so they are freed after it.
    const tiles = new Arena(detour);
    this.arena.defer(() => tiles.dispose());
    this.mesh = this.arena.own(new detour.NavMesh());
    try {
      this.surface = new Surface(this.file, addTiles(tiles, this.mesh, this.file, name));
    } catch (error) {
      this.dispose();
      throw error;
    }
    this.routes = new Routes(this.file, this.surface, this.mesh);
    this.pathfinder = new Pathfinder(this.arena, this.mesh, this.surface, meter, this.file.tileSize);
    this.explorer = new Explorer(this.surface, meter);
    this.ray = new Ray(this.surface, meter);
    this.scatter = new Scatter(this.surface, this.explorer, this.pathfinder, meter);
    this.anywhere = this.newFilter(this.arena);
    this.queryFilter = this.newFilter(this.arena);
  }

  newFilter(arena: Arena): Filter {
    return new Filter(arena, this.routes, this.file.areas);
  }

  /** The tools keep nothing from one use to the next. */
  save() {
    return { bytes: this.bytes, name: this.name, routes: this.routes.save() };
  }

  dispose(): void {
    this.arena.dispose();
  }
}
