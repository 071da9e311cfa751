import {
  atan,
  color,
  materialOpacity,
  mix,
  normalView,
  positionLocal,
  smoothstep,
  userData,
  uv,
} from "three/tsl";
import * as THREE from "three/webgpu";
import type { Tint } from "./shapes.ts";

const ADDED = { blending: THREE.AdditiveBlending, transparent: true, depthWrite: false, fog: false };

const disc = new THREE.RingGeometry(0.45, 1, 40).rotateX(-Math.PI / 2);
const ringMaterial = new THREE.MeshBasicNodeMaterial({
  ...ADDED,
  side: THREE.DoubleSide,
  forceSinglePass: true,
});
{
  const radius = positionLocal.xz.length();
  const rim = smoothstep(0.45, 0.97, radius)
    .pow(4)
    .mul(smoothstep(0.96, 0.995, radius).oneMinus());
  const comet = atan(positionLocal.x.negate(), positionLocal.z.negate())
    .div(2 * Math.PI)
    .fract()
    .pow(3);
  const own = <Type extends string>(name: string, type: Type) =>
    userData(name, type) as unknown as THREE.Node<Type>;
  ringMaterial.colorNode = own("tint", "color");
  ringMaterial.opacityNode = rim.mul(mix(1, comet, own("isTrail", "float"))).mul(own("strength", "float"));
}

/** A flat ring of light. As a trail, it is brightest along its own -Z and fades clockwise from there. */
export class Ring extends THREE.Mesh {
  constructor(tint: Tint, brightness: number, isTrail = false) {
    super(disc, ringMaterial);
    this.userData = {
      tint: new THREE.Color(tint).multiplyScalar(brightness),
      isTrail: Number(isTrail),
      strength: 0,
    };
    this.visible = false;
  }

  show(radius: number, strength: number): void {
    this.visible = strength > 0;
    this.userData.strength = strength;
    this.scale.setScalar(radius);
  }
}

/** The haze in a spot light's beam, from its pool on the floor up to `height`. */
export function shaft(radius: number, height: number, tint: number) {
  const material = new THREE.MeshBasicNodeMaterial({ ...ADDED, colorNode: color(tint) });
  const along = uv().y;
  material.opacityNode = normalView.z
    .abs()
    .pow(4)
    .mul(along.oneMinus())
    .mul(smoothstep(0, 0.15, along))
    .mul(materialOpacity.mul(0.45));
  const geometry = new THREE.CylinderGeometry(0.15 * radius, radius, height, 24, 1, true);
  return new THREE.Mesh(geometry.translate(0, height / 2, 0), material);
}
