import type { Object3D } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { type BoneName, boneNumber, HUMANOID_BONES } from "../../shared/humanoid/bones.ts";

/** Which of a model's nodes each humanoid bone is: the node, or its name. */
export type BoneMap = Partial<Record<BoneName, Object3D | string>>;

const REQUIRED = HUMANOID_BONES.filter((name) => /^(Hips|Head)$|(Upper|Lower)(Arm|Leg)$/.test(name));
const MOST_NAMES_SHOWN = 12;

const MIXAMO: Record<string, string> = {
  Chest: "Spine1",
  UpperChest: "Spine2",
  UpperArm: "Arm",
  LowerArm: "ForeArm",
  UpperLeg: "UpLeg",
  LowerLeg: "Leg",
  Toes: "ToeBase",
};

/** "IndexDistal" is "Index3". Undefined for what is not a finger's. */
function numberedFinger(part: string): string | undefined {
  const [, finger, segment] = part.match(/^(\w+)(Metacarpal|Proximal|Intermediate|Distal)$/) ?? [];
  const segments = finger === "Thumb" ? ["Metacarpal", "Proximal"] : ["Proximal", "Intermediate"];
  return finger && `${finger}${segments.indexOf(segment!) + 1 || 3}`;
}

/** VRM 0 and Unity name a thumb's bones as they do a finger's. */
export const withFingerThumbs = (name: string): string =>
  name.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");

/** What each way of naming calls a bone. `side` is "Left", "Right" or empty. */
const SCHEMES: ((side: string, part: string) => string)[] = [
  // Godot and VRM 1.
  (side, part) => side + part,
  (side, part) => side + withFingerThumbs(part),
  // The same after Blender, as in "UpperArm.L".
  (side, part) => part + side.charAt(0),
  function mixamo(side, part) {
    const finger = numberedFinger(part)?.replace("Little", "Pinky");
    return side + (finger === undefined ? (MIXAMO[part] ?? part) : `Hand${finger}`);
  },
  function vroid(side, part) {
    return `JBip${side.charAt(0) || "C"}${numberedFinger(part) ?? part.replace("Toes", "ToeBase")}`;
  },
];

/** Without case, punctuation, and the prefixes that exporters add. */
function plain(name: string): string {
  return name
    .replace(/^.*[:|]/, "")
    .toLowerCase()
    .replace(/[^a-z\d]/g, "")
    .replace(/^mixamorig\d*/, "");
}

export function nodesOf(scene: Object3D): Object3D[] {
  const nodes: Object3D[] = [];
  scene.traverse((node) => nodes.push(node));
  return nodes;
}

/** By bone number, the node that is each bone. Those that `given` leaves out are found by their names. */
export function findBones(nodes: readonly Object3D[], given: BoneMap = {}): (Object3D | undefined)[] {
  // A mesh often has the name of the bone that moves it, so bones come first.
  const candidates = [...nodes].sort((a, b) => Number("isBone" in b) - Number("isBone" in a));
  const byName = new Map(candidates.map((node) => [plain(node.name), node] as const).reverse());
  const countOf = (found: unknown[]) => found.filter(Boolean).length;
  const found = SCHEMES.map((scheme) =>
    HUMANOID_BONES.map((name) => {
      const [, side, part] = name.match(/^(Left|Right|)(.*)$/)!;
      return byName.get(plain(scheme(side!, part!)));
    }),
  ).reduce((best, next) => (countOf(next) > countOf(best) ? next : best));

  const stated = Object.entries(given ?? {}).filter(([, wanted]) => wanted !== undefined);
  const chosen = stated.map(([bone, wanted]) => {
    const node =
      typeof wanted === "string"
        ? (candidates.find(({ name }) => name === wanted) ?? (plain(wanted) && byName.get(plain(wanted))))
        : nodes.includes(wanted) && wanted;
    if (node) return [boneNumber(bone as BoneName), node] as const;
    const problem = `The bone map gives ${bone} as "${(wanted as Object3D)?.name ?? wanted}", which is not in the model.`;
    throw new SkeinError("bad-argument", problem, `Its nodes are ${listNames(candidates)}.`);
  });
  for (const [, node] of chosen) if (found.includes(node)) found[found.indexOf(node)] = undefined;
  for (const [number, node] of chosen) found[number] = node;

  const missing = REQUIRED.filter((name) => found[boneNumber(name)] === undefined);
  if (missing.length === 0) return found;
  throw new SkeinError(
    "bad-argument",
    `The model has no node that is named like ${missing.join(", ")}.`,
    `Name them in \`bones\`, as in { ${missing[0]}: "its name" }. Its nodes are ${listNames(candidates)}.`,
  );
}

function listNames(nodes: readonly Object3D[]): string {
  const names = nodes.flatMap(({ name }) => (name === "" ? [] : `"${name.slice(0, 40)}"`));
  const more = names.length - MOST_NAMES_SHOWN;
  return names.slice(0, MOST_NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "") || "unnamed";
}
