import {
  Loader,
  type Material,
  type Mesh,
  type MeshPhongMaterial,
  MeshStandardMaterial,
  type Object3D,
} from "three";
import type { FbxTextures } from "./textures.ts";

const MATTE = 0.9;
/** So that holes in leaves and hair write no depth. */
const LEAST_ALPHA = 0.02;

/**
 * Gives every mesh metallic-roughness materials, as glTF has: the loader's Phong and Lambert ones take no light
 * from an environment. Returns them in the order of the file.
 */
export function convertMaterials(root: Object3D, textures: FbxTextures): Material[] {
  const converted = new Map<Material, Material>();
  const convert = (material: Material) => {
    const isLine = material.type === "LineBasicMaterial";
    if (!converted.has(material))
      converted.set(material, isLine ? material : standard(material as MeshPhongMaterial, textures));
    return converted.get(material)!;
  };
  root.traverse((node) => {
    const mesh = node as Mesh;
    if (mesh.material)
      mesh.material = Array.isArray(mesh.material) ? mesh.material.map(convert) : convert(mesh.material);
  });
  // The loader makes them in the file's order, and ids rise.
  const idOf = (material: Material) => (material as Material & { id: number }).id;
  return [...converted].sort(([a], [b]) => idOf(a) - idOf(b)).map(([, material]) => material);
}

function standard(from: MeshPhongMaterial, textures: FbxTextures): MeshStandardMaterial {
  const { name, map, emissiveMap, alphaMap, normalMap, bumpMap, bumpScale, aoMap, shininess } = from;
  const { opacity, transparent, vertexColors, emissiveIntensity } = from;
  return new MeshStandardMaterial({
    name: name === Loader.DEFAULT_MATERIAL_NAME ? "" : name,
    ...{
      map,
      emissiveMap,
      normalMap,
      bumpMap,
      bumpScale,
      aoMap,
      opacity,
      transparent,
      vertexColors,
      emissiveIntensity,
    },
    // In FBX a map stands in for its colour, where three.js multiplies the two.
    color: map ? 0xffffff : from.color,
    emissive: emissiveMap ? 0xffffff : from.emissive,
    // Named twice, an image's alpha is meant. three.js would take its green too.
    alphaMap: textures.areSameImage(alphaMap, map) ? null : alphaMap,
    alphaTest: alphaMap ? LEAST_ALPHA : 0,
    metalness: 0,
    roughness: shininess === undefined ? MATTE : (2 / (Math.max(0, shininess) + 2)) ** 0.25,
  });
}
