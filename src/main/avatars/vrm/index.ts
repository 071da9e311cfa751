// `skein3d/avatars/vrm`: a VRM file is a glTF that names its own humanoid bones.

import type { Object3D } from "three/webgpu";
import { SkeinError } from "../../../shared/errors.ts";
import { HUMANOID_BONES } from "../../../shared/humanoid/bones.ts";
import { type BoneMap, withFingerThumbs } from "../bone-map.ts";
import type { Humanoid } from "../humanoid.ts";

type Extensions = Readonly<Record<string, unknown>>;

/** What `loadModel` gives, or three.js's `GLTFLoader`. */
export type LoadedVrm = { scene: Object3D } & (
  | { extensions: Extensions; node(index: number): Object3D | undefined }
  | {
      parser: {
        json: { extensions?: Extensions };
        getDependency(type: "node", index: number): Promise<Object3D>;
      };
    }
);

interface VrmExtension {
  humanoid?: { humanBones?: unknown };
}

/** The humanoid of a VRM 0.x or 1.0 file, for `drawAvatars`, whatever its nodes are called. */
export async function humanoidFromVrm(file: LoadedVrm): Promise<Humanoid> {
  if (!file?.scene?.isObject3D)
    throw new SkeinError(
      "bad-argument",
      "The VRM has no scene.",
      "Give what loadModel or GLTFLoader returned.",
    );
  const extensions = ("parser" in file ? file.parser.json.extensions : file.extensions) ?? {};
  const indices = nodeIndices(extensions);
  const bones: BoneMap = {};
  for (const name of HUMANOID_BONES) {
    const own = name[0]!.toLowerCase() + name.slice(1);
    const index = indices.get(extensions.VRMC_vrm ? own : withFingerThumbs(own));
    if (index === undefined) continue;
    const node = Number.isInteger(index)
      ? await nodeAt(file, index as number).catch(() => undefined)
      : undefined;
    if (!node) throw badVrm(`The VRM gives ${own} as node ${JSON.stringify(index)}, which it does not have.`);
    bones[name] = node;
  }
  return { scene: file.scene, bones };
}

async function nodeAt(file: LoadedVrm, index: number): Promise<Object3D | undefined> {
  return "parser" in file ? file.parser.getDependency("node", index) : file.node(index);
}

/** Version 1 has an object by bone, and version 0 a list. */
function nodeIndices({ VRMC_vrm, VRM }: Extensions): Map<unknown, unknown> {
  const bones = ((VRMC_vrm || VRM) as VrmExtension | undefined)?.humanoid?.humanBones;
  if (typeof bones !== "object" || bones === null) throw badVrm("The file has no VRM humanoid.");
  return new Map(
    Object.entries(bones).map(([key, entry]) => [Array.isArray(bones) ? entry?.bone : key, entry?.node]),
  );
}

function badVrm(problem: string): SkeinError {
  return new SkeinError(
    "bad-file",
    problem,
    "Export it again as VRM, or give drawAvatars { scene, bones } yourself.",
  );
}
