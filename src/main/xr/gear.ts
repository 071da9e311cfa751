// What a VR player looks like: a head in a headset, and two hands. All face -Z.

import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { vertexColor } from "three/tsl";
import {
  BufferGeometry,
  CapsuleGeometry,
  Color,
  Float32BufferAttribute,
  Line,
  LineBasicNodeMaterial,
  type Material,
  Mesh,
  MeshStandardNodeMaterial,
  SphereGeometry,
  Vector3,
} from "three/webgpu";
import type { Zone } from "../net/zone.ts";
import type { XrHand } from "./hand.ts";

const [SHELL, VISOR] = [0xe8edf2, 0x19b9ff];
const POINTER_METRES = 4;

/** Draws the heads and hands of a zone's other VR players. For a look of your own, draw those three classes yourself. */
export function drawHeadsAndHands(zone: Zone): void {
  const material = gearMaterial();
  const shapes = { head: headGeometry(), leftHand: handGeometry("left"), rightHand: handGeometry("right") };
  for (const [part, geometry] of Object.entries(shapes)) {
    zone.draw(part as keyof typeof shapes, { geometry, material });
    zone.layer.draws.at(-1)!.owned.push(geometry, material);
  }
}

/** Gives the user's own hand a shape and a pointer. Returns what must be disposed. */
export function dress({ grip, ray, side }: XrHand): { dispose(): void }[] {
  const glove = new Mesh(handGeometry(side), gearMaterial());
  const pointer = new Line(
    new BufferGeometry().setFromPoints([new Vector3(0, 0, -0.08), new Vector3(0, 0, -POINTER_METRES)]),
    new LineBasicNodeMaterial({ color: VISOR, transparent: true, opacity: 0.5 }),
  );
  grip.add(glove);
  ray.add(pointer);
  return [glove.geometry, glove.material, pointer.geometry, pointer.material];
}

function gearMaterial(): Material {
  return new MeshStandardNodeMaterial({
    vertexColors: true,
    emissiveNode: vertexColor().rgb.mul(0.3),
    roughness: 0.4,
  });
}

/** Its origin is between the eyes. */
function headGeometry(): BufferGeometry {
  const skull = new SphereGeometry(1, 20, 14).scale(0.088, 0.115, 0.1).translate(0, -0.005, 0.07);
  const visor = new CapsuleGeometry(0.046, 0.1, 6, 14).rotateZ(Math.PI / 2).translate(0, 0, -0.015);
  return mergeGeometries([painted(skull, SHELL), painted(visor, VISOR)]);
}

/** A fist round the grip's Z axis, with the thumb ahead. The back of a right hand faces +X. */
function handGeometry(side: XrHand["side"]): BufferGeometry {
  const out = side === "right" ? 1 : -1;
  const palm = new SphereGeometry(1, 14, 10).scale(0.022, 0.055, 0.047).translate(0.026 * out, 0.018, 0);
  const fingers = [-0.031, -0.011, 0.009, 0.028].map((z) =>
    new CapsuleGeometry(0.0105, 0.04, 3, 8).rotateZ(Math.PI / 2).translate(0.002 * out, -0.028, z),
  );
  const thumb = new CapsuleGeometry(0.012, 0.045, 3, 8).rotateX(0.9).translate(0.004 * out, 0.008, -0.05);
  const cuff = new CapsuleGeometry(0.025, 0.012, 4, 12).translate(0.024 * out, 0.07, 0.012);
  return mergeGeometries([
    ...[palm, ...fingers, thumb].map((part) => painted(part, SHELL)),
    painted(cuff, VISOR),
  ]);
}

function painted(geometry: BufferGeometry, hex: number): BufferGeometry {
  const channels = new Color(hex).toArray();
  const values = Array.from(geometry.attributes.position!.array, (_, at) => channels[at % 3]!);
  return geometry.setAttribute("color", new Float32BufferAttribute(values, 3));
}
