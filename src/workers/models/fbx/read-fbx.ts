import { type BufferGeometry, LoadingManager, type Mesh, type Object3D } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { SkeinError } from "../../../shared/errors.ts";
import { MAX_NODES } from "../../../shared/models/contract.ts";
import { headOf } from "../../../shared/models/recognise.ts";
import type { Format, Job, Parsed } from "../format.ts";
import { addBlenderSurfaces, preferSurfaceMaps } from "./blender-surfaces.ts";
import { convertMaterials } from "./materials.ts";
import { binaryVersion, childrenOf, type Entry, outlineBinary, outlineText } from "./outline.ts";
import { inMetres, placeGeometries } from "./placement.ts";
import { FbxTextures } from "./textures.ts";
import { weld } from "./weld.ts";

const OLDEST_VERSION = 7000;

export const fbxFormat: Format = {
  title: "FBX",
  open(bytes, name) {
    const { outline, data } = headOf(bytes).startsWith("Kaydara")
      ? openBinary(bytes, name)
      : openText(bytes, name);
    for (const section of ["Objects", "Connections"]) {
      if (childrenOf(outline, section).length === 0)
        throw new Error(`it has no ${section}, and may be cut short`);
    }
    const { length } = childrenOf(childrenOf(outline, "Objects")[0], "Model");
    if (length > MAX_NODES) throw new Error(`it has ${length} nodes, over the limit of ${MAX_NODES}`);
    return { decoders: [], parse: (job) => parse(data.buffer, outline, job) };
  },
};

function openBinary(data: Uint8Array<ArrayBuffer>, name: string) {
  checkVersion(binaryVersion(data), name);
  return { outline: outlineBinary(data), data };
}

function openText(bytes: Uint8Array, name: string) {
  const text = new TextDecoder().decode(bytes);
  const version = /FBXVersion: *(\d{4})/.exec(text)?.[1];
  if (version === undefined) throw new Error("it has no FBXVersion, and may be cut short");
  checkVersion(Number(version), name);
  const { outline, tidy } = outlineText(text);
  return { outline, data: new TextEncoder().encode(tidy) };
}

function checkVersion(version: number, name: string): void {
  if (version >= OLDEST_VERSION) return;
  throw new SkeinError(
    "unknown-version",
    `${name} is FBX version ${version / 1000} (${version}), which is too old to be read.`,
    "Export it as FBX 7 (2011 or later), or as glTF.",
  );
}

async function parse(data: ArrayBuffer, outline: Entry, job: Job): Promise<Parsed> {
  const textures = new FbxTextures(outline, job);
  const root = load(data, textures);
  // Exporters often add a take with nothing in it.
  const clips = root.animations.filter(({ tracks }) => tracks.length > 0);
  placeGeometries(root, outline);

  const geometries = new Set<BufferGeometry>();
  root.traverse((node) => {
    const { originalName } = node.userData;
    node.userData = originalName ? { name: originalName } : {};
    if ((node as Mesh).isMesh) geometries.add((node as Mesh).geometry);
  });
  for (const geometry of geometries) {
    weld(geometry);
    if (!geometry.hasAttribute("normal")) geometry.computeVertexNormals();
  }
  const materials = convertMaterials(root, textures);
  addBlenderSurfaces(materials, outline, textures, job);
  await textures.fill(materials.flatMap(Object.values).filter((value) => value?.isTexture));
  materials.forEach(preferSurfaceMaps);

  return {
    ...inMetres(root, outline),
    clips,
    materialNames: materials.map(({ name }) => name),
    extensions: {},
    indexOf: (material) => materials.indexOf(material),
  };
}

function load(data: ArrayBuffer, textures: FbxTextures): Object3D {
  const loader = new FBXLoader(new LoadingManager().addHandler(/./, textures));
  // Takes share one timeline in some files, and each should start at 0.
  loader.trimAnimationClips = true;
  // It asks the window for a camera's shape.
  Object.assign(globalThis, { window: { innerWidth: 16, innerHeight: 9 } });
  try {
    return loader.parse(data, "");
  } finally {
    Reflect.deleteProperty(globalThis, "window");
  }
}
