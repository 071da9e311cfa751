// FBX has no roughness or metalness, so Blender keeps them in Phong's shininess and reflection.
// three.js's loader skips the maps of both.

import type { Material, MeshStandardMaterial } from "three";
import type { Job } from "../format.ts";
import { childrenOf, type Entry, propertyOf } from "./outline.ts";
import type { FbxTextures } from "./textures.ts";

const SLOTS = { ShininessExponent: "roughnessMap", ReflectionFactor: "metalnessMap" } as const;

export function addBlenderSurfaces(materials: Material[], outline: Entry, textures: FbxTextures, job: Job) {
  const links = childrenOf(childrenOf(outline, "Connections")[0], "C")
    .map(({ values: [, texture, material, property] }) => ({ texture, material, property }))
    .filter(({ property }) => Object.hasOwn(SLOTS, `${property}`));
  const [creator] = childrenOf(childrenOf(outline, "FBXHeaderExtension")[0], "Creator");
  if (!`${creator?.values[0]}`.startsWith("Blender")) {
    for (const { property } of links) job.warn(`its ${property} map is left out`);
    return;
  }

  // The loader keeps no material's id, but Blender gives each a name of its own.
  const byName = new Map(materials.map((material) => [material.name, material as MeshStandardMaterial]));
  const byId = new Map<unknown, MeshStandardMaterial>();
  for (const entry of childrenOf(childrenOf(outline, "Objects")[0], "Material")) {
    const material = byName.get(`${entry.values[1]}`.split("\0")[0]!);
    if (material === undefined) continue;
    byId.set(entry.values[0], material);
    const [shininess] = propertyOf(entry, "Shininess") ?? [];
    if (shininess !== undefined) material.roughness = 1 - Math.sqrt(within(shininess / 100));
    material.metalness = within(propertyOf(entry, "ReflectionFactor")?.[0] ?? 0);
  }
  for (const { texture, material, property } of links) {
    const owner = byId.get(material);
    if (owner) owner[SLOTS[property as keyof typeof SLOTS]] = textures.withId(texture);
  }
}

/** A map that could be read stands in for its number, where three.js multiplies the two. */
export function preferSurfaceMaps(material: Material): void {
  const surface = material as MeshStandardMaterial;
  if (surface.roughnessMap?.image) surface.roughness = 1;
  if (surface.metalnessMap?.image) surface.metalness = 1;
}

const within = (share: number) => Math.min(1, Math.max(0, share)) || 0;
