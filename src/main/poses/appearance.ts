import {
  type BufferGeometry,
  Color,
  type Material,
  MeshStandardNodeMaterial,
  OctahedronGeometry,
} from "three/webgpu";
import { checkRange, SkeinError } from "../../shared/errors.ts";
import type { Deform } from "./entity-nodes.ts";

/** How one class of entities is drawn. Geometries and materials stay yours to change and dispose. */
export interface Appearance {
  geometry: BufferGeometry;
  /** Any mesh material. A node material's own `positionNode` works in the model's space. */
  material: Material | Material[];
  /** Up to three simpler shapes, for entities that are small on screen. */
  levels?: DetailLevel[];
  /** Entities further than this many metres from the camera are not drawn. */
  maxDistance?: number;
  /**
   * How far the model reaches from its origin, for culling. Default: what the geometry's bounds say,
   * doubled if the material moves vertices.
   */
  radius?: number;
  /** Default true. */
  castShadow?: boolean;
  /** Default true. */
  receiveShadow?: boolean;
  /** @internal */
  deform?: Deform;
}

/** A simpler shape, for entities that are small on screen. */
export interface DetailLevel {
  /** It is used while the entity is less than this many CSS pixels across. */
  belowPixels: number;
  geometry: BufferGeometry;
  /** Default: the appearance's own. */
  material?: Material | Material[];
}

/** The full model and three simpler ones. */
const MAX_LEVELS = 4;

/** Checks an appearance, and returns all its levels, the most detailed first. */
export function levelsOf(appearance: Appearance): Required<DetailLevel>[] {
  const { geometry, material, levels = [], maxDistance = 0, radius = 0 } = appearance ?? {};
  checkRange("maxDistance", maxDistance, 0, Number.POSITIVE_INFINITY);
  checkRange("radius", radius, 0, Number.POSITIVE_INFINITY);
  checkRange("The number of levels", levels.length, 0, MAX_LEVELS - 1);
  for (const level of levels) checkRange("A level's belowPixels", level?.belowPixels, 0, 100_000);

  const all = [{ belowPixels: Number.POSITIVE_INFINITY, geometry }, ...levels].map((level) => ({
    material,
    ...level,
  }));
  const isDrawable = (level: Required<DetailLevel>) =>
    level.geometry?.isBufferGeometry && [level.material].flat().every((each) => each?.isMaterial);
  if (all.every(isDrawable)) return all.sort((a, b) => b.belowPixels - a.belowPixels);
  throw new SkeinError(
    "bad-argument",
    "draw() needs a three.js geometry and material, also for each level.",
    "Call it as draw(class, { geometry, material }).",
  );
}

const GOLDEN_TURN = 0.381966;

/** Stands in for a class that the game has not described: a gem, in a colour of the class's own. */
export function defaultAppearance(kind: number): Appearance & { material: Material } {
  const color = new Color().setHSL((0.52 + kind * GOLDEN_TURN) % 1, 0.75, 0.5);
  // It glows a little, so that it shows in a scene with no lights.
  const material = new MeshStandardNodeMaterial({
    color,
    emissive: color,
    emissiveIntensity: 0.25,
    roughness: 0.5,
  });
  return { geometry: new OctahedronGeometry(0.35), material };
}
