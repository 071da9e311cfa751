import { Box3, type Light, type PointLight, Sphere, type SpotLight, Vector3 } from "three/webgpu";
import type { View } from "../frozen-view.ts";

/** A chosen light keeps its place until a rival is this much stronger, so that near equals do not take turns. */
const LOYALTY = 1.3;
/** How much less a light at the screen's edge counts than one in the middle. */
const EDGE_DISCOUNT = 4;
/** A light fades out over this many metres beyond its bounds, so that it ends inside a wall with no seam. */
export const BOUNDS_FADE = 0.5;
const scratch = { room: new Box3(), reach: new Sphere(), axis: new Vector3(), seen: new Vector3() };

export class Candidate<Kind extends Light> {
  /** How much of the light is shown, from 0 to 1. */
  weight = 0;
  isChosen = false;
  priority = 0;
  influence = 0;
  /** The last round in which it lit something in view. */
  round = -1;

  constructor(readonly light: Kind) {}
}

/** Chooses among the lights of one kind, and fades those that gain or lose a place. */
export class LightChoice<Kind extends Light> {
  /** The best first. */
  readonly chosen: Candidate<Kind>[] = [];
  /** The chosen, then as many again at most that are fading out. */
  readonly shown: Candidate<Kind>[] = [];
  private readonly known = new WeakMap<Kind, Candidate<Kind>>();
  private readonly offered: Candidate<Kind>[] = [];
  private offeredCount = 0;
  private round = 1;
  private chosenCount = 0;

  constructor(private readonly places: number) {}

  /** Call it for each light in the scene, and then `settle`. */
  offer(light: Kind, view: View): void {
    let candidate = this.known.get(light);
    if (candidate === undefined) {
      candidate = new Candidate(light);
      this.known.set(light, candidate);
    }
    if (!measure(candidate, view)) return;
    // It lit nothing in view a frame ago, so there is nothing to fade from: a flash is seen at once.
    if (candidate.round !== this.round - 1) {
      candidate.weight = -1;
      candidate.isChosen = false;
    }
    candidate.round = this.round;
    if (candidate.isChosen) candidate.influence *= LOYALTY;
    candidate.isChosen = false;

    const { chosen, places } = this;
    let place = this.chosenCount;
    for (; place > 0 && beats(candidate, chosen[place - 1]!); place--) {
      if (place < places) chosen[place] = chosen[place - 1]!;
    }
    if (place < places) chosen[place] = candidate;
    this.chosenCount = Math.min(places, this.chosenCount + 1);
    this.offered[this.offeredCount++] = candidate;
  }

  /** `step` is how far a fade goes on this frame, from 0 to 1. */
  settle(step: number): void {
    const { chosen, shown, offered } = this;
    chosen.length = this.chosenCount;
    offered.length = this.offeredCount;
    let count = 0;
    for (let i = 0; i < chosen.length; i++) {
      const candidate = chosen[i]!;
      candidate.isChosen = true;
      candidate.weight = candidate.weight < 0 ? 1 : Math.min(1, candidate.weight + step);
      shown[count++] = candidate;
    }
    for (let i = 0; i < offered.length; i++) {
      const candidate = offered[i]!;
      if (candidate.isChosen) continue;
      candidate.weight = count < 2 * this.places ? Math.max(0, candidate.weight - step) : 0;
      if (candidate.weight > 0) shown[count++] = candidate;
    }
    shown.length = count;
    this.chosenCount = this.offeredCount = 0;
    this.round++;
  }
}

function beats(a: Candidate<Light>, b: Candidate<Light>): boolean {
  return a.priority === b.priority ? a.influence > b.influence : a.priority > b.priority;
}

/** Influence is roughly how much light it puts on the screen. False if it can put none there. */
function measure(candidate: Candidate<Light>, view: View): boolean {
  const { light } = candidate;
  const { color, intensity, userData } = light;
  const brightness = Math.abs(intensity) * (0.2126 * color.r + 0.7152 * color.g + 0.0722 * color.b);
  candidate.priority = typeof userData.priority === "number" ? userData.priority || 0 : 0;
  candidate.influence = brightness;
  if (!(brightness > 0)) return false;
  if ("isDirectionalLight" in light) return true;
  if (!reachesView(light as PointLight, view)) return false;

  const seen = scratch.seen.setFromMatrixPosition(light.matrixWorld).applyMatrix4(view.viewMatrix);
  const { elements } = view.projectionMatrix;
  const distanceSquared = view.isPerspective ? 1 + seen.lengthSq() : 1;
  const x = seen.x * elements[0] + elements[12];
  const y = seen.y * elements[5] + elements[13];
  candidate.influence = brightness / (distanceSquared + EDGE_DISCOUNT * (x * x + y * y));
  return candidate.influence > 0;
}

function reachesView(light: PointLight | SpotLight, view: View): boolean {
  const { room, reach, axis } = scratch;
  const bounds = boundsOf(light);
  if (bounds !== undefined) {
    if (bounds.isEmpty()) return false;
    room.copy(bounds).translate(axis.copy(view.origin).negate()).expandByScalar(BOUNDS_FADE);
    if (!view.frustum.intersectsBox(room)) return false;
  }
  if (!(light.distance > 0)) return true;
  reach.center.setFromMatrixPosition(light.matrixWorld);
  reach.radius = light.distance;
  // A narrow cone fits in the sphere through its tip and its rim.
  if ("isSpotLight" in light && light.angle < Math.PI / 3) {
    reach.radius /= 2 * Math.cos(light.angle);
    reach.center.addScaledVector(aimOf(light, axis), reach.radius);
  }
  return view.frustum.intersectsSphere(reach);
}

/** The box in the world that a light keeps to, if it has one. */
export function boundsOf({ userData }: Light): Box3 | undefined {
  return userData.bounds?.isBox3 ? userData.bounds : undefined;
}

/** The way that a light shines, as three.js takes it: towards its target's world matrix. */
export function aimOf(light: Pick<SpotLight, "matrixWorld" | "target">, out: Vector3): Vector3 {
  const from = light.matrixWorld.elements;
  out.setFromMatrixPosition(light.target.matrixWorld);
  out.x -= from[12];
  out.y -= from[13];
  out.z -= from[14];
  return out.normalize();
}
