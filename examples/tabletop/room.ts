import type { Runtime } from "skein3d";
import { color, hash, mix, positionWorld, sin, smoothstep } from "three/tsl";
import * as THREE from "three/webgpu";
import { TABLE } from "./rules/table.ts";

const DARKNESS = 0x241c19;
const SIDES = 72;
const fromMiddle = positionWorld.xz.length();

/** A round card table under one warm lamp. */
export function addRoom({ scene, renderer }: Runtime): void {
  renderer.toneMapping = THREE.NeutralToneMapping;
  scene.background = new THREE.Color(DARKNESS);
  const moonlight = new THREE.DirectionalLight(0xc4d6ff, 0.85);
  moonlight.position.set(7, 4, 8);
  scene.add(lamp(), moonlight, new THREE.HemisphereLight(0xffe2c0, 0x31402c, 0.75));
  scene.add(felt(), woodwork(), floor());
}

function lamp(): THREE.SpotLight {
  const light = new THREE.SpotLight(0xffe6c6, 800, 0, 0.62, 0.8);
  light.position.set(-5, 13, 4);
  light.castShadow = true;
  Object.assign(light.shadow.camera, { near: 5, far: 24 });
  Object.assign(light.shadow, { normalBias: 0.04, radius: 3.5, intensity: 0.9 });
  light.shadow.mapSize.setScalar(1024);
  return light;
}

function felt(): THREE.Mesh {
  const cell = positionWorld.xz.add(TABLE.radius).mul(60).floor();
  const nap = hash(cell.x.add(cell.y.mul(1021)))
    .mul(0.12)
    .add(0.94);
  const line = (radius: number, width: number) =>
    smoothstep(width, width + 0.015, fromMiddle.sub(radius).abs()).oneMinus();
  const lines = line(3.5, 0.02).add(line(3.64, 0.004)).add(line(5.55, 0.008));
  const underRim = smoothstep(TABLE.radius - 0.5, TABLE.radius, fromMiddle).mul(0.45);

  const material = new THREE.MeshLambertNodeMaterial();
  material.colorNode = mix(color(0x24705c), color(0xd9b564), lines.mul(0.55)).mul(nap.sub(underRim));
  const mesh = new THREE.Mesh(new THREE.CircleGeometry(TABLE.radius, SIDES).rotateX(-Math.PI / 2), material);
  mesh.receiveShadow = true;
  return mesh;
}

/** The pedestal and the rim, turned as one piece. */
function woodwork(): THREE.Mesh {
  const { radius, rimWidth, rimHeight, thickness, floor } = TABLE;
  const [outer, bevel] = [radius + rimWidth, 0.16];
  const profile = new THREE.Path()
    .moveTo(3, floor)
    .quadraticCurveTo(0.6, floor + 0.5, 1.2, -thickness)
    .lineTo(outer - bevel, -thickness)
    .quadraticCurveTo(outer, -thickness, outer, bevel - thickness)
    .lineTo(outer, rimHeight - bevel)
    .quadraticCurveTo(outer, rimHeight, outer - bevel, rimHeight)
    .lineTo(radius + bevel, rimHeight)
    .quadraticCurveTo(radius, rimHeight, radius, rimHeight - bevel)
    .lineTo(radius - 0.02, -0.02);

  const { x, y, z } = positionWorld;
  const rings = fromMiddle
    .add(y)
    .mul(34)
    .add(
      sin(x.mul(0.9))
        .add(sin(z.mul(1.3)))
        .mul(3),
    );
  const grain = sin(rings)
    .add(sin(rings.mul(0.37)))
    .mul(0.25)
    .add(0.5);
  const material = new THREE.MeshStandardNodeMaterial({ roughness: 0.36 });
  material.colorNode = mix(color(0x4f3020), color(0x7a4e33), grain);
  const mesh = new THREE.Mesh(new THREE.LatheGeometry(profile.getPoints(4), SIDES), material);
  mesh.receiveShadow = true;
  return mesh;
}

/** Its pool of light and the table's shadow are painted on, which costs far less than lighting it. */
function floor(): THREE.Mesh {
  const plank = positionWorld.x.add(positionWorld.z.mul(0.5)).div(1.9).add(100);
  const seam = smoothstep(0, 0.04, plank.fract()).mul(0.35).add(0.65);
  const boards = color(0x4d3b30).mul(hash(plank.floor()).mul(0.3).add(0.7)).mul(seam);
  const light = smoothstep(7, 24, fromMiddle)
    .oneMinus()
    .pow(2)
    .mul(smoothstep(4, 10, fromMiddle));
  const material = new THREE.MeshBasicNodeMaterial();
  material.colorNode = mix(color(DARKNESS), boards, light);
  const geometry = new THREE.CircleGeometry(25, 24).rotateX(-Math.PI / 2).translate(0, TABLE.floor, 0);
  return new THREE.Mesh(geometry, material);
}
