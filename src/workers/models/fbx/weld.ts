import { BufferAttribute, type BufferGeometry, type TypedArray } from "three";

/**
 * The loader gives every corner a vertex of its own, and every run of one material a draw. This joins equal
 * vertices, and leaves one group for each material. three.js's `mergeVertices` takes a string for each corner.
 */
export function weld(geometry: BufferGeometry): void {
  const attributes = [geometry.attributes, geometry.morphAttributes]
    .flatMap(Object.values)
    .flat() as BufferAttribute[];
  const corners = cornersByMaterial(geometry);
  const columns = attributes.map(({ array, itemSize }) => ({ bits: bitsOf(array), itemSize }));

  const mask = 2 ** Math.ceil(Math.log2(2 * corners.length + 1)) - 1;
  const table = new Int32Array(mask + 1).fill(-1);
  const kept: number[] = [];
  const index = corners.map((corner) => {
    let slot = hashOf(columns, corner) & mask;
    while (table[slot] !== -1 && !areEqual(columns, kept[table[slot]!]!, corner)) slot = (slot + 1) & mask;
    if (table[slot] === -1) table[slot] = kept.push(corner) - 1;
    return table[slot]!;
  });

  for (const attribute of attributes) {
    const { array, itemSize } = attribute;
    const welded = array.slice(0, kept.length * itemSize);
    for (let vertex = 0; vertex < kept.length; vertex++) {
      for (let i = 0; i < itemSize; i++) welded[vertex * itemSize + i] = array[kept[vertex]! * itemSize + i]!;
    }
    Object.assign(attribute, { array: welded, count: kept.length });
  }
  geometry.setIndex(new BufferAttribute(kept.length < 0xffff ? Uint16Array.from(index) : index, 1));
}

type Columns = { bits: TypedArray; itemSize: number }[];

function bitsOf(array: TypedArray): TypedArray {
  return array instanceof Float32Array ? new Int32Array(array.buffer, array.byteOffset, array.length) : array;
}

function hashOf(columns: Columns, corner: number): number {
  let hash = 0;
  for (const { bits, itemSize } of columns) {
    for (let i = 0; i < itemSize; i++) {
      hash = Math.imul(hash ^ bits[corner * itemSize + i]!, 0x9e3779b1);
      hash ^= hash >>> 15;
    }
  }
  return hash;
}

function areEqual(columns: Columns, one: number, other: number): boolean {
  for (const { bits, itemSize } of columns) {
    for (let i = 0; i < itemSize; i++)
      if (bits[one * itemSize + i] !== bits[other * itemSize + i]) return false;
  }
  return true;
}

function cornersByMaterial(geometry: BufferGeometry): Uint32Array {
  const { index, groups } = geometry;
  const all = { start: 0, count: geometry.getAttribute("position").count, materialIndex: 0 };
  const runs = groups.length > 0 ? groups.toSorted((a, b) => a.materialIndex! - b.materialIndex!) : [all];
  const corners = new Uint32Array(all.count);
  let filled = 0;
  geometry.clearGroups();
  for (const { start, count, materialIndex } of runs) {
    const last = geometry.groups.at(-1);
    if (last && last.materialIndex === materialIndex) last.count += count;
    else if (groups.length > 0) geometry.addGroup(filled, count, materialIndex);
    for (let at = start; at < start + count; at++) corners[filled++] = index ? index.getX(at) : at;
  }
  return corners;
}
