import { entity } from "skein3d";
import type { Zone } from "skein3d/net";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import {
  color,
  hash,
  mix,
  normalView,
  positionGeometry,
  positionLocal,
  positionViewDirection,
  sin,
  smoothstep,
  time,
  vec3,
  vec4,
} from "three/tsl";
import * as THREE from "three/webgpu";
import { FULL, jellyfishGeometry, jellyfishMaterial, PLAIN, SPECK } from "./jellyfish.ts";
import { clarity } from "./water.ts";

const id = entity.data.x;
const rim = normalView.dot(positionViewDirection).abs().oneMinus();

/** One draw for each class. */
export function addCreatures(zone: Zone): void {
  const glowing = { receiveShadow: false };
  zone.draw("npc", {
    geometry: jellyfishGeometry(FULL),
    levels: [
      { belowPixels: 60, geometry: jellyfishGeometry(PLAIN) },
      { belowPixels: 16, geometry: jellyfishGeometry(SPECK) },
    ],
    radius: 3,
    material: jellyfishMaterial(),
    faceVelocity: true,
    ...glowing,
  });
  zone.draw("player", { ...manta(), faceVelocity: true });
  zone.draw("prop", anemone());
  zone.draw("effect", { ...bubble(), castShadow: false, ...glowing });
  zone.draw("bone", { ...pilotFish(), faceVelocity: true });
  zone.draw("asset", crystals());
}

function manta() {
  const geometry = new THREE.SphereGeometry(1, 20, 12).rotateX(Math.PI / 2);
  const positions = geometry.getAttribute("position");
  for (let vertex = 0; vertex < positions.count; vertex++) {
    const { x, y, z } = new THREE.Vector3().fromBufferAttribute(positions, vertex);
    const body = 1 - 0.85 * Math.abs(x);
    const tail = z > 0.99 ? 1.6 : 0;
    positions.setXYZ(vertex, 2.3 * x, 0.26 * y * body, 1.2 * z * body + 0.7 * x * x + tail);
  }
  geometry.computeVertexNormals();
  const material = new THREE.MeshStandardNodeMaterial({ color: 0x3d6390, roughness: 0.45 });
  const span = positionLocal.x.abs();
  const flap = sin(time.mul(2).sub(span.mul(0.9)).add(id))
    .mul(span.pow(2))
    .mul(0.16);
  material.positionNode = positionLocal.add(vec3(0, flap, 0));
  material.emissiveNode = color(0x7fe8ff).mul(
    rim
      .pow(4)
      .mul(0.35)
      .add(smoothstep(1.7, 2.3, positionGeometry.x.abs())),
  );
  return { geometry, material };
}

function anemone() {
  const fronds = Array.from({ length: 9 }, (_, index) => {
    const height = 0.9 + ((index * 5) % 7) * 0.17;
    const frond = new THREE.CylinderGeometry(0.02, 0.06, height, 4, 3, true).translate(0, height / 2, 0);
    return frond.rotateZ(0.1 + index * 0.075).rotateY(index * 2.4);
  });
  const material = new THREE.MeshStandardNodeMaterial({ color: 0x1d5a5e, roughness: 0.8 });
  const bend = sin(time.mul(0.9).add(id).add(positionLocal.y)).mul(positionLocal.y.pow(2)).mul(0.07);
  material.positionNode = positionLocal.add(vec3(bend, 0, bend.mul(0.5))).mul(hash(id).mul(0.8).add(0.6));
  const tips = mix(color(0x2bffb0), color(0xb46bff), hash(id.add(1)).round());
  material.emissiveNode = tips.mul(smoothstep(0.5, 1.9, positionGeometry.length()).mul(1.5));
  return { geometry: mergeGeometries(fronds), material };
}

function bubble() {
  const material = new THREE.MeshBasicNodeMaterial({
    transparent: true,
    blending: THREE.AdditiveBlending,
    depthWrite: false,
    fog: false,
  });
  material.positionNode = positionLocal.mul(hash(id).add(0.4));
  material.colorNode = vec4(color(0xbfe8ff).mul(rim.pow(2).mul(0.9).add(0.02)).mul(clarity), 1);
  return { geometry: new THREE.SphereGeometry(0.12, 10, 6), material };
}

function pilotFish() {
  const body = new THREE.OctahedronGeometry(0.3, 1).scale(0.22, 0.4, 1);
  const tail = new THREE.OctahedronGeometry(0.14).scale(0.1, 1, 0.7).translate(0, 0, 0.34);
  const material = new THREE.MeshStandardMaterial({
    color: 0xffd98a,
    emissive: 0xffb347,
    emissiveIntensity: 0.9,
  });
  return { geometry: mergeGeometries([body, tail]), material };
}

function crystals() {
  const shards = [1.5, 1, 0.8, 0.6].map((height, index) =>
    new THREE.OctahedronGeometry(1)
      .scale(0.25, height, 0.25)
      .translate(0, height * 0.6, 0)
      .rotateZ(0.24 * index)
      .rotateY(2.2 * index),
  );
  const material = new THREE.MeshStandardMaterial({
    color: 0x9fe6ff,
    emissive: 0x1f8fff,
    emissiveIntensity: 0.8,
    roughness: 0.2,
  });
  return { geometry: mergeGeometries(shards), material };
}
