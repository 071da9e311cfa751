import { SkeinError } from "../../../shared/errors.ts";
import type { NavFile } from "../../../shared/nav/nav-contents.ts";
import { type Arena, type Detour, FAILURE } from "./detour.ts";
import type { Join, JoinedTile } from "./surface.ts";

export type RawMesh = InstanceType<Detour["NavMesh"]>;

/** The bytes of Detour's `dtPoly`, which starts with its first link, and of its `dtLink`. */
const POLYGON_BYTES = 32;
const LINK = { bytes: 12, next: 4, edge: 8, side: 9, from: 10, to: 11 } as const;
const NO_LINK = 0xffffffff;
const INSIDE_TILE = 0xff;

/** Gives Detour a file's tiles. What comes back views the heap, so it is good until the next allocation. */
export function addTiles(arena: Arena, mesh: RawMesh, file: NavFile, name: string): JoinedTile[] {
  const { detour } = arena;
  const refusal = () =>
    new SkeinError("bad-file", `${name} has tiles that Detour refuses.`, "Bake it again.");
  const grid = arena.own(new detour.dtNavMeshParams());
  for (const [axis, value] of file.origin.entries()) grid.set_orig(axis, value);
  grid.tileWidth = grid.tileHeight = file.tileSize;
  grid.maxTiles = file.maxTiles;
  grid.maxPolys = file.maxPolys;
  if (!mesh.initTiled(grid)) throw refusal();

  const reference = arena.own(new detour.UnsignedIntRef());
  const added = file.tiles.map((bytes) => {
    const array = arena.own(new detour.UnsignedCharArray());
    array.resize(bytes.length);
    const address: number = array.getDataPointer();
    detour.HEAPU8.set(bytes, address);
    if (mesh.addTile(array, 0, 0, reference) & FAILURE) throw refusal();
    return { address, length: bytes.length, base: reference.value };
  });

  return added.map(({ address, length, base }) => {
    const tile = mesh.getTileByRef(base);
    const [polygons, links] = [detour.getPointer(tile.get_polys(0)), detour.getPointer(tile.get_links(0))];
    return {
      data: detour.HEAPU8.subarray(address, address + length),
      base,
      joinsOf: (polygon) => readJoins(arena, links, arena.follow(polygons + POLYGON_BYTES * polygon)),
    };
  });
}

function readJoins(arena: Arena, links: number, first: number): Join[] {
  const bytes = arena.detour.HEAPU8;
  const joins: Join[] = [];
  for (let link = first; link !== NO_LINK; ) {
    const at = links + LINK.bytes * link;
    const isWhole = bytes[at + LINK.side] === INSIDE_TILE;
    joins.push({
      reference: arena.follow(at),
      edge: bytes[at + LINK.edge]!,
      from: isWhole ? 0 : bytes[at + LINK.from]! / 255,
      to: isWhole ? 1 : bytes[at + LINK.to]! / 255,
    });
    link = arena.follow(at + LINK.next);
  }
  return joins;
}
