import { Box3, Sphere, type Texture, Vector3 } from "three/webgpu";
import type { Extent, Fields } from "../../shared/models/parts.ts";

export function applyFields<Target extends object>(
  target: Target,
  fields: Fields,
  textures: Texture[] = [],
): Target {
  const slots = target as Record<string, unknown>;
  for (const [key, value] of Object.entries(fields.plain)) {
    slots[key] = typeof value === "object" ? structuredClone(value) : value;
  }
  for (const [key, numbers] of Object.entries(fields.numbers)) {
    // Only a node's pivot starts as null.
    slots[key] ??= new Vector3();
    (slots[key] as Vector3).fromArray(numbers);
  }
  for (const [key, place] of Object.entries(fields.textures)) slots[key] = textures[place];
  return target;
}

export function applyExtent(target: object, { min, max, center, radius }: Extent): void {
  Object.assign(target, {
    boundingBox: new Box3(new Vector3(...min), new Vector3(...max)),
    boundingSphere: new Sphere(new Vector3(...center), radius),
  });
}
