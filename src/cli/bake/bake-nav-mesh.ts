import { SkeinError } from "../../shared/errors.ts";
import { quote } from "../../shared/wording.ts";
import { type BakeOptions, type BakeResult, bakeLevel } from "./bake.ts";
import { gatherLevel, type Source, type Triangles } from "./level.ts";
import { readObj } from "./read-obj.ts";
import { readThree, type ThreeObject } from "./read-three.ts";
import { checkSidecar, type Sidecar } from "./sidecar.ts";

/** The text of an OBJ file, triangles, or a three.js object. */
export type LevelPart = string | Triangles | ThreeObject;

const GIVEN: Source = { name: "The level", code: "bad-argument" };

/** Bakes a level, or a list of its parts, into a nav file. */
export async function bakeNavMesh(
  level: LevelPart | readonly LevelPart[],
  sidecar: Sidecar = {},
  options: BakeOptions = {},
): Promise<BakeResult> {
  const settings = checkSidecar(sidecar);
  const parts = ([level].flat() as LevelPart[]).flatMap(toTriangles);
  return bakeLevel(gatherLevel(parts, settings, GIVEN), settings, options);
}

function toTriangles(part: LevelPart): Triangles[] {
  if (typeof part === "string" && part.includes("\n")) return readObj(part, GIVEN);
  if (typeof part === "object" && part !== null) {
    if ("traverse" in part) return readThree(part);
    if (part.positions?.length >= 0) return [part];
  }
  throw new SkeinError(
    "bad-argument",
    `The level is ${quote(part)}.`,
    "Give OBJ text, { positions, indices }, a three.js mesh or scene, or what readLevel(path) returns.",
  );
}
