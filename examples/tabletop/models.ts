// Every model is made here. A `marking` is paint that keeps its own colour, whatever the thing's is.

import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries, mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import * as THREE from "three/webgpu";
import { TURN } from "./rules/table.ts";
import { BALL_RADIUS, BLOCK_SIZE, CHIP, DIE_SIZE, DOMINO_SIZE, GEM_POINTS } from "./rules/things.ts";

type Geometry = THREE.BufferGeometry;

const [IVORY, INK] = [0xfff6e4, 0x1a1512];
/** How far paint stands off its surface. */
const COAT = 0.003;
/** For one to six, the places in a grid of three by three. */
const PIPS = [[4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

function assemble(plain: Geometry[], painted: Geometry[] = [], paint = IVORY): Geometry {
  const parts = [...plain, ...painted].map((part, index) => {
    const loose = (part.index ? part.toNonIndexed() : part).deleteAttribute("uv");
    const marking = [...new THREE.Color(paint).toArray(), index < plain.length ? 0 : 1];
    const values = Array.from({ length: loose.getAttribute("position").count }, () => marking).flat();
    return loose.setAttribute("marking", new THREE.Float32BufferAttribute(values, 4));
  });
  return mergeVertices(mergeGeometries(parts));
}

/** Facing +Z, on a square of this size. */
function pips(count: number, size: number, z: number): Geometry {
  const gap = 0.25 * size;
  return mergeGeometries(
    PIPS[count - 1]!.map((place) =>
      new THREE.CircleGeometry(0.09 * size, 10).translate(
        gap * ((place % 3) - 1),
        gap * (Math.floor(place / 3) - 1),
        z + COAT,
      ),
    ),
  );
}

export function die(): Geometry {
  const face = (count: number) => pips(count, DIE_SIZE, DIE_SIZE / 2);
  const sides = [1, 2, 6, 5].map((count, side) => face(count).rotateY((side * TURN) / 4));
  const ends = [face(3).rotateX(TURN / 4), face(4).rotateX(-TURN / 4)];
  return assemble([new RoundedBoxGeometry(DIE_SIZE, DIE_SIZE, DIE_SIZE, 2, 0.07)], [...sides, ...ends]);
}

export function ball(): Geometry {
  const cap = 0.9;
  const band = (from: number, span: number, rows: number) =>
    new THREE.SphereGeometry(BALL_RADIUS, 20, rows, 0, TURN, from, span);
  return assemble([band(cap, Math.PI - 2 * cap, 6)], [band(0, cap, 4), band(Math.PI - cap, cap, 4)]);
}

export function chip(): Geometry {
  const { radius, height } = CHIP;
  const edge = radius + COAT;
  const ring = (inner: number, outer: number, segments: number, from?: number, span?: number) =>
    [1, -1].map((side) =>
      new THREE.RingGeometry(inner, outer, segments, 1, from, span)
        .translate(0, 0, height / 2 + COAT)
        .rotateX((side * TURN) / 4),
    );
  const span = TURN / 18;
  const spots = Array.from({ length: 6 }, (_, spot) =>
    [
      new THREE.CylinderGeometry(edge, edge, height, 1, 1, true, TURN / 4 - span / 2, span).scale(
        1.015,
        1,
        1,
      ),
      ...ring(0.76 * radius, edge, 1, -span / 2, span),
    ].map((part) => part.rotateY((spot * TURN) / 6)),
  );
  const body = new THREE.CylinderGeometry(radius, radius, height, 24);
  return assemble([body], [...spots.flat(), ...ring(0.5 * radius, 0.58 * radius, 18)]);
}

export function domino(): Geometry {
  const [width, height, depth] = DOMINO_SIZE;
  const face = (top: number, bottom: number) =>
    mergeGeometries([
      pips(top, width, depth / 2).translate(0, height / 4, 0),
      pips(bottom, width, depth / 2).translate(0, -height / 4, 0),
      new THREE.PlaneGeometry(0.75 * width, 0.025).translate(0, 0, depth / 2 + COAT),
    ]);
  const body = new RoundedBoxGeometry(width, height, depth, 1, 0.04);
  return assemble([body], [face(5, 2), face(3, 6).rotateY(TURN / 2)], INK);
}

export function gem(): Geometry {
  return new ConvexGeometry(GEM_POINTS.map((point) => new THREE.Vector3(...point)));
}

export function block(): Geometry {
  return assemble([new RoundedBoxGeometry(...BLOCK_SIZE, 1, 0.035)]);
}

/** A glove, palm down, that reaches along -Z over what it holds. `curl` is each knuckle's bend. */
export function hand(curl: number): Geometry {
  const joint = (radius: number, length: number) =>
    new THREE.CapsuleGeometry(radius, length, 3, 8).rotateX(TURN / 4).translate(0, 0, -length / 2);
  const finger = (length: number) =>
    mergeGeometries([joint(0.1, length), joint(0.1, length).rotateX(-curl).translate(0, 0, -length)]).rotateX(
      -0.7 * curl,
    );
  const fingers = [0.27, 0.31, 0.28, 0.22].map((length, index) =>
    finger(length)
      .rotateY((1.5 - index) * 0.14)
      .translate((index - 1.5) * 0.19, 0, -0.28),
  );
  const thumb = finger(0.22).rotateY(1).translate(-0.3, -0.04, 0.1);
  const palm = new RoundedBoxGeometry(0.8, 0.27, 0.78, 2, 0.13);
  const cuff = new THREE.CapsuleGeometry(0.17, 0.46, 4, 10).rotateZ(TURN / 4).translate(0, 0, 0.46);
  return assemble([palm, thumb, ...fingers], [cuff])
    .rotateX(0.15)
    .translate(0, 0.52, 0.2);
}
