import type { BufferAttribute, InterleavedBufferAttribute, TypedArray } from "three";
import type { Attribute } from "../../shared/models/parts.ts";

/** With an array of its own, so that it can be handed over alone and holds on to nothing else. */
export function packAttribute(attribute: BufferAttribute | InterleavedBufferAttribute): Attribute {
  const { itemSize, normalized } = attribute;
  return {
    array: "data" in attribute ? pickedOut(attribute) : attribute.array.slice(),
    itemSize,
    normalized,
  };
}

function pickedOut({
  array,
  data: { stride },
  offset,
  itemSize,
  count,
}: InterleavedBufferAttribute): TypedArray {
  const own = array.slice(0, count * itemSize);
  for (let item = 0; item < count; item++) {
    for (let i = 0; i < itemSize; i++) own[item * itemSize + i] = array[item * stride + offset + i]!;
  }
  return own;
}
