import { entity } from "skein3d";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import {
  attribute,
  color,
  float,
  hash,
  mix,
  normalView,
  positionLocal,
  positionViewDirection,
  sin,
  smoothstep,
  time,
  uv,
  vec3,
  vec4,
} from "three/tsl";
import {
  AdditiveBlending,
  type BufferGeometry,
  DoubleSide,
  Float32BufferAttribute,
  LatheGeometry,
  MeshBasicNodeMaterial,
  type Node,
  PlaneGeometry,
  SplineCurve,
  Vector2,
  Vector3,
} from "three/webgpu";
import { clarity } from "./water.ts";

const TURN = 2 * Math.PI;
/** The bell leans from upright towards -Z, the way that it swims. */
const LEAN = -0.7;
const SCHOOL_SIZE = 300;
const BELL = new SplineCurve([
  new Vector2(0, 0.34),
  new Vector2(0.19, 0.31),
  new Vector2(0.34, 0.21),
  new Vector2(0.42, 0.06),
  new Vector2(0.39, -0.08),
]);

export const FULL = { sides: 20, rings: 8, tentacles: 10, arms: 3, joints: 14 };
export const PLAIN = { sides: 9, rings: 4, tentacles: 4, arms: 1, joints: 4 };
export const SPECK = { sides: 5, rings: 2, tentacles: 0, arms: 1, joints: 1 };

/** Each vertex has `reach`: 0 at the bell's top, 1 at its rim, 2 at a tentacle's tip. */
export function jellyfishGeometry({ sides, rings, tentacles, arms, joints }: typeof FULL): BufferGeometry {
  const strand = (turn: number, radius: number, width: number, length: number) => {
    const ribbon = new PlaneGeometry(width, length, 1, joints).translate(0, -0.04 - length / 2, radius);
    return withReach(ribbon.rotateY(turn * TURN), (v) => 2.001 - v, turn * TURN);
  };
  const parts = [withReach(new LatheGeometry(BELL.getPoints(rings), sides), (v) => v)];
  // Fewer tentacles are wider, so that every level gives the same light.
  for (let index = 0; index < tentacles; index++) {
    parts.push(strand(index / tentacles, 0.36, 0.15 / tentacles, 1.5 + 0.5 * (index % 2)));
  }
  for (let index = 0; index < arms; index++)
    parts.push(strand(index / (2 * arms), 0.03, 0.2 / Math.sqrt(arms), 1.15));
  return mergeGeometries(parts).rotateX(LEAN);
}

function withReach(part: BufferGeometry, reachOf: (v: number) => number, phase = 0): BufferGeometry {
  const uvs = part.getAttribute("uv");
  const values = Array.from({ length: uvs.count }, (_, vertex) => [reachOf(uvs.getY(vertex)), phase]);
  return part.setAttribute("reach", new Float32BufferAttribute(values.flat(), 2));
}

/** Without `ownTint`, each school has a colour. */
export function jellyfishMaterial(ownTint?: Node<"vec3">): MeshBasicNodeMaterial {
  const id = entity.data.x;
  const [reach, strandPhase] = [attribute("reach", "vec2").x, attribute("reach", "vec2").y];
  const beat = time.mul(mix(2.2, 3.4, hash(id))).add(hash(id.add(1)).mul(TURN));

  // A squeeze runs from the bell's top to its rim, and the tentacles trail it as a wave.
  const axis = vec3(new Vector3(0, 1, 0).applyAxisAngle(new Vector3(1, 0, 0), LEAN));
  const outwards = positionLocal.sub(axis.mul(positionLocal.dot(axis)));
  const trail = reach.sub(1).max(0);
  const squeeze = sin(beat.sub(reach.mul(1.6)))
    .mul(reach.min(1))
    .mul(0.17)
    .sub(trail.mul(0.35));
  const wave = beat.sub(trail.mul(5.5)).add(strandPhase);
  const sway = vec3(sin(wave), 0, sin(wave.mul(0.7).add(1)))
    .mul(trail)
    .mul(0.13);
  const size = hash(id.add(2)).pow(4).mul(0.95).add(0.42);

  const school = id.div(SCHOOL_SIZE).floor();
  const hue = school
    .mul(0.382)
    .add(hash(id.add(3)).mul(0.12))
    .fract();
  const cool = mix(color(0x12e0ff), color(0x3f5bff), smoothstep(0.1, 0.3, hue));
  const warm = mix(color(0xff3fb4), color(0xff8a3a), smoothstep(0.72, 0.9, hue));
  const tint = (ownTint ?? mix(cool, warm, smoothstep(0.35, 0.62, hue))).toVertexStage();

  const edge = normalView.dot(positionViewDirection).abs().oneMinus().pow(2);
  const ribs = sin(uv().x.mul(8 * TURN))
    .max(0)
    .pow(3)
    .mul(reach)
    .mul(0.22);
  const bellGlow = edge
    .mul(0.55)
    .add(ribs)
    .add(smoothstep(0.8, 1, reach).mul(0.6))
    .add(smoothstep(0.45, 0, reach).mul(0.3))
    .add(0.05);
  const strandGlow = float(2.05).sub(reach).pow(1.3).mul(0.42);
  const flash = sin(beat.sub(reach.mul(2)))
    .mul(0.3)
    .add(0.9);
  const glow = reach.greaterThan(1).select(strandGlow, bellGlow).mul(flash).mul(clarity);

  // Adding light needs no sorting.
  const material = new MeshBasicNodeMaterial({
    transparent: true,
    blending: AdditiveBlending,
    depthWrite: false,
  });
  Object.assign(material, { side: DoubleSide, forceSinglePass: true, fog: false });
  material.positionNode = positionLocal.add(outwards.mul(squeeze)).add(sway).mul(size);
  material.colorNode = vec4(tint.mul(glow), 1);
  return material;
}
