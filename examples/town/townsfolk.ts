import { entity } from "skein3d";
import type { Crowd, NavMesh } from "skein3d/nav";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { attribute, color, mix, positionLocal, sin, time, vec3 } from "three/tsl";
import * as THREE from "three/webgpu";
import { LAND, MARKET, RAMPARTS } from "./layout.ts";

const CLOTHES = [0xe63946, 0xff8c1a, 0xffd23f, 0x1fb5a3, 0x2f7bff, 0x8e4dff, 0xff5fa8, 0xf5f1e6];

/** Each gets a round of four stops, in the fields, the streets and perhaps the market. Main does no more. */
export async function addTownsfolk(mesh: NavMesh, count: number): Promise<Crowd> {
  const crowd = await mesh.createCrowd({ maxAgents: Math.max(1, count), arriveWithin: 1 });
  crowd.draw(0, {
    geometry: figure(6),
    levels: [{ belowPixels: 14, geometry: figure(4) }],
    material: clothing(),
  });

  const points = await mesh.randomPoints(20_000, { seed: 1 });
  const all = Array.from({ length: points.length / 3 }, (_, index) =>
    new THREE.Vector3().fromArray(points, 3 * index),
  );
  const between = (least: number, most: number) =>
    all.filter(
      ({ x, z }) => Math.max(Math.abs(x), Math.abs(z)) > least && Math.max(Math.abs(x), Math.abs(z)) < most,
    );
  const streets = between(MARKET, RAMPARTS);
  const [fields, market] = [between(RAMPARTS + 4, LAND - 5), between(0, MARKET)];

  for (let index = 0; index < count; index++) {
    const quarters = [fields, streets, index % 5 < 2 ? market : streets, streets];
    const stops = quarters.map((_, stop) => {
      const quarter = quarters[(index + stop) % quarters.length]!;
      return quarter[(quarters.length * index + stop * 1009) % quarter.length]!;
    });
    const walker = crowd.add(stops.at(-1)!, {
      speed: 1.6 + ((index * 37) % 100) / 100,
      data: new THREE.Vector3().setFromColor(
        new THREE.Color(CLOTHES[(index >> 2) % CLOTHES.length]).offsetHSL(0, 0, (index % 7) / 200),
      ),
    });
    crowd.patrol(walker, stops, { pauseSeconds: index % 3 });
  }
  return crowd;
}

/** `part` says how much of a vertex is clothes, how much is skin, and how far it swings with each stride. */
function figure(sides: number): THREE.BufferGeometry {
  const part = (shape: THREE.BufferGeometry, clothes: number, skin: number, swing = (_: number) => 0) => {
    const positions = shape.getAttribute("position");
    const values = Array.from({ length: positions.count }, (_, vertex) => [
      clothes,
      skin,
      swing(positions.getY(vertex)),
    ]);
    return shape.setAttribute("part", new THREE.Float32BufferAttribute(values.flat(), 3));
  };
  const limb = (x: number, y: number, length: number) =>
    new THREE.CylinderGeometry(0.09, 0.07, length, 3, 1, true).translate(x, y - length / 2, 0);
  return mergeGeometries([
    part(new THREE.CylinderGeometry(0.2, 0.31, 0.85, sides).translate(0, 0.95, 0), 1, 0),
    part(new THREE.SphereGeometry(0.19, sides, sides - 2).translate(0, 1.55, 0), 0, 1),
    part(new THREE.ConeGeometry(0.27, 0.22, sides, 1, true).translate(0, 1.76, 0), 1, 0),
    ...[-1, 1].flatMap((side) => [
      part(limb(0.11 * side, 0.6, 0.65), 0, 0, (y) => side * (0.6 - y)),
      ...(sides > 4 ? [part(limb(0.32 * side, 1.3, 0.6), 1, 0, (y) => side * (y - 1.3))] : []),
    ]),
  ]);
}

/** A walker's data is the colour of its clothes, which also sets it out of step with the others. */
function clothing(): THREE.Material {
  const part = attribute<"vec3">("part", "vec3");
  const effort = entity.velocity.length().div(2).min(1);
  const stride = sin(time.mul(9).add(entity.data.dot(vec3(911, 577, 313)))).mul(effort);
  const material = new THREE.MeshLambertNodeMaterial();
  material.positionNode = positionLocal.add(vec3(0, stride.abs().mul(0.04), stride.mul(part.z).mul(0.55)));
  material.colorNode = mix(mix(color(0x3a2f2a), color(0xe9b48a), part.y), entity.data, part.x);
  return material;
}
