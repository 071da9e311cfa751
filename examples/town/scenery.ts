import type { Runtime } from "skein3d";
import { color, floor, hash, mix, positionWorld, sin } from "three/tsl";
import * as THREE from "three/webgpu";
import { addFountain, addHouse, addStall, addTower, addTree, addWall } from "./buildings.ts";
import * as town from "./layout.ts";
import { Shapes } from "./shapes.ts";

const HAZE = 0xcfe0e6;
const FOREST_TREES = 420;

export function addScenery({ scene, renderer }: Runtime): void {
  const shapes = new Shapes();
  for (const house of town.houses) addHouse(shapes, house);
  for (const wall of town.walls) addWall(shapes, wall);
  for (const tower of town.towers) addTower(shapes, tower);
  for (const stall of town.stalls) addStall(shapes, stall);
  for (const tree of [...town.trees, ...forest()]) addTree(shapes, tree);
  addFountain(shapes, town.fountain);

  scene.add(shapes.toMesh(), ...ground(), sun(), new THREE.HemisphereLight(0xd3e2ff, 0xd8bf9a, 1.9));
  scene.background = new THREE.Color(HAZE);
  scene.fog = new THREE.Fog(HAZE, 170, 520);
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.NeutralToneMapping;
}

/** Beyond where anyone walks, on a sunflower's spiral. */
function forest(): town.Building[] {
  return Array.from({ length: FOREST_TREES }, (_, index) => {
    const [angle, distance, style] = [
      index * 2.4,
      Math.sqrt(town.LAND ** 2 + 24 * index),
      (index * 0.618) % 1,
    ];
    const [x, z] = [distance * Math.cos(angle) + 4 * style, distance * Math.sin(angle)];
    return { x, z, width: 0.6, depth: 0.6, height: 4 + 3 * style, style };
  }).filter(
    ({ x, z }) =>
      Math.max(Math.abs(x), Math.abs(z)) > town.LAND + 2 && Math.min(Math.abs(x), Math.abs(z)) > 7,
  );
}

function ground(): THREE.Mesh[] {
  const { x, z } = positionWorld;
  const patches = sin(x.mul(0.19).add(sin(z.mul(0.23)).mul(2))).mul(
    sin(z.mul(0.13).add(sin(x.mul(0.11)).mul(3))),
  );
  const grass = mix(color(0x6f9c45), color(0x8bb052), patches.mul(0.5).add(0.5));
  const row = floor(z.mul(1.4)).add(500);
  const stone = hash(floor(x.add(row.mul(0.5))).add(row.mul(1000)));
  const square = (side: number) => ({ x: 0, z: 0, width: side, depth: side });
  const highways = [
    { ...square(7), width: 1000 },
    { ...square(7), depth: 1000 },
  ];
  const layers: [town.Plot[], THREE.Node<"vec3">][] = [
    [[square(1000)], grass],
    [[...highways, ...town.roads], mix(color(0xc2a574), color(0xcdb283), patches)],
    [[town.streets], mix(color(0xa79f90), color(0xb7af9e), stone)],
    [[square(2 * town.MARKET)], mix(color(0xcdb68f), color(0xdcc8a3), stone)],
    [town.gardens, grass],
  ];
  return layers.map(([plots, colorNode], layer) => {
    const shapes = new Shapes();
    for (const { x, z, width, depth } of plots)
      shapes.add(
        new THREE.PlaneGeometry(width, depth).rotateX(-Math.PI / 2).translate(x, 0.015 * layer - 0.06, z),
        0xffffff,
      );
    return Object.assign(shapes.toMesh(), {
      material: new THREE.MeshLambertNodeMaterial({ colorNode }),
      castShadow: false,
    });
  });
}

function sun(): THREE.DirectionalLight {
  const light = new THREE.DirectionalLight(0xffe9c7, 2.5);
  light.position.set(-48, 110, 78);
  light.castShadow = true;
  Object.assign(light.shadow.camera, { left: -105, right: 105, top: 90, bottom: -90, near: 40, far: 260 });
  Object.assign(light.shadow, { normalBias: 0.07, radius: 1.5 });
  light.shadow.mapSize.setScalar(4096);
  return light;
}
