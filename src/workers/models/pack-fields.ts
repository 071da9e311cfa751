import type { Texture } from "three";
import type { Fields } from "../../shared/models/parts.ts";

/** Identity, links that parts of their own carry, and what is worked out from the rest. */
const NOT_FIELDS =
  /^(uuid|version|children|material|animations|mipmaps|attributes|morphAttributes|matrixWorld.*)$/;

/** Unlike `toJSON`, it keeps colours exact and leaves arrays and images where they are. */
export function packFields(
  object: object,
  fresh: object,
  packTexture?: (texture: Texture) => number,
): Fields {
  const fields: Fields = { plain: {}, numbers: {}, textures: {} };
  for (const [key, usual] of Object.entries(fresh)) {
    const value = (object as Record<string, typeof usual>)[key];
    if (value === usual || value === undefined || NOT_FIELDS.test(key)) continue;
    if ("isObject3D" in object && (key === "matrix" || key === "rotation")) continue;
    if (value?.isTexture) {
      fields.textures[key] = packTexture!(value);
    } else if (value?.fromArray) {
      if (!usual || !value.equals(usual)) fields.numbers[key] = value.toArray();
    } else if (isPlain(value) && JSON.stringify(value) !== JSON.stringify(usual)) {
      fields.plain[key] = value;
    }
  }
  return fields;
}

function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function";
  return Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
}
