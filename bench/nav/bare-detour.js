// Detour without Skein, on the same tiles, costs and points.

import { init, NavMesh, NavMeshParams, NavMeshQuery, Raw, UnsignedCharArray } from "recast-navigation";
import { decodeNavFile } from "../../src/shared/nav/nav-file.ts";

const REACH = 2;
const MOST_POINTS = 256;

/** Each contestant finds a path for every six floats, and returns their total length. */
export async function bareDetour(bytes) {
  await init();
  const { origin, tileSize, maxTiles, maxPolys, tiles, areas } = decodeNavFile(bytes);
  const [x, y, z] = origin;
  const mesh = new NavMesh();
  mesh.initTiled(
    NavMeshParams.create({
      orig: { x, y, z },
      tileWidth: tileSize,
      tileHeight: tileSize,
      maxTiles,
      maxPolys,
    }),
  );
  for (const tile of tiles) {
    const data = new UnsignedCharArray();
    data.copy(tile);
    mesh.addTile(data, 0, 0);
  }
  const query = new NavMeshQuery(mesh);
  query.defaultQueryHalfExtents = { x: REACH, y: REACH, z: REACH };
  for (const [area, { cost }] of areas.entries()) query.defaultFilter.setAreaCost(area, cost);
  return { usual: (ends) => usual(query, ends), tuned: tuned(query) };
}

/** As the binding's manual has it. */
function usual(query, ends) {
  const pointAt = (at) => ({ x: ends[at], y: ends[at + 1], z: ends[at + 2] });
  let metres = 0;
  for (let at = 0; at < ends.length; at += 6) {
    const { path } = query.computePath(pointAt(at), pointAt(at + 3));
    for (let corner = 1; corner < path.length; corner++) {
      const [a, b] = [path[corner - 1], path[corner]];
      metres += Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);
    }
  }
  return metres;
}

/** The four calls that a path needs, by address, with nothing allocated and nothing copied out. */
function tuned({ raw, defaultFilter: { raw: filter } }) {
  const { Module } = Raw;
  const [from, to, extents, found, number, flag] = Array.from({ length: 6 }, () => Module._malloc(12));
  const corridor = new Raw.UnsignedIntArray();
  const [points, flags, polygons] = [
    new Raw.FloatArray(),
    new Raw.UnsignedCharArray(),
    new Raw.UnsignedIntArray(),
  ];
  for (const array of [points, flags, polygons]) array.resize(3 * MOST_POINTS);
  const first = points.getDataPointer() >> 2;

  function locate(ends, at, address) {
    for (let axis = 0; axis < 3; axis++) Module.HEAPF32[(address >> 2) + axis] = ends[at + axis];
    raw.findNearestPoly(address, extents, filter, number, found, flag);
    return Module.HEAPU32[number >> 2];
  }

  return (ends) => {
    Module.HEAPF32.fill(REACH, extents >> 2, (extents >> 2) + 3);
    let metres = 0;
    for (let at = 0; at < ends.length; at += 6) {
      raw.findPath(locate(ends, at, from), locate(ends, at + 3, to), from, to, filter, corridor, MOST_POINTS);
      raw.findStraightPath(from, to, corridor, points, flags, polygons, number, MOST_POINTS, 0);
      const heap = Module.HEAPF32;
      for (let b = first + 3, end = first + 3 * Module.HEAPU32[number >> 2]; b < end; b += 3)
        metres += Math.sqrt(
          (heap[b] - heap[b - 3]) ** 2 + (heap[b + 1] - heap[b - 2]) ** 2 + (heap[b + 2] - heap[b - 1]) ** 2,
        );
    }
    return metres;
  };
}
