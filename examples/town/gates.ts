import type { Runtime } from "skein3d";
import type { NavMesh } from "skein3d/nav";
import { createLabels } from "skein3d/scene";
import * as THREE from "three/webgpu";
import { onClick } from "../shared/click.ts";
import { onKeys } from "../shared/keys.ts";
import { GATE_WIDTH, type Gate, gates } from "./layout.ts";
import { Shapes } from "./shapes.ts";

const OPEN_ANGLE = 1.52;
const SWING_SPEED = 5;
const [OPEN, SHUT] = [0x3ddc6e, 0xff3b30];

/** The mesh knows whether a gate is open. The doors and their marker only follow it. */
export function addGates(runtime: Runtime, mesh: NavMesh): void {
  const targets = gates.map((gate) => addGate(runtime, mesh, gate));
  const { canvas } = runtime;
  const raycaster = new THREE.Raycaster();
  const gateAt = ({ offsetX, offsetY }: MouseEvent) => {
    const pointer = new THREE.Vector2(
      (2 * offsetX) / canvas.clientWidth - 1,
      1 - (2 * offsetY) / canvas.clientHeight,
    );
    raycaster.setFromCamera(pointer, runtime.camera);
    return raycaster.intersectObjects(targets)[0]?.object.name;
  };

  const swing = (name: string | undefined) => name && mesh.setRouteEnabled(name, !mesh.isRouteEnabled(name));
  canvas.addEventListener("pointermove", (event) => {
    canvas.style.cursor = gateAt(event) ? "pointer" : "";
  });
  onClick(canvas, (event) => swing(gateAt(event)));

  const labels = createLabels(runtime);
  for (const [index, { name, x, z, height }] of gates.entries()) {
    labels.add({ x, y: 2 * height + 2.5, z }, `${index + 1}`, { className: "gate-key" });
    onKeys({ [`Digit${index + 1}`]: () => swing(name) });
  }
}

/** Returns the unseen box that takes the clicks. */
function addGate(runtime: Runtime, mesh: NavMesh, { name, x, z, turns, height }: Gate): THREE.Object3D {
  const doors = [-1, 1].map((side) => door(side, height));
  const marker = new THREE.Mesh(
    new THREE.OctahedronGeometry(0.75).scale(1, 1.4, 1),
    new THREE.MeshLambertMaterial(),
  );
  const target = new THREE.Mesh(
    new THREE.BoxGeometry(GATE_WIDTH + 3, 2 * height + 3, 4).translate(0, height + 1.5, 0),
  );
  Object.assign(target, { name, visible: false });
  const group = new THREE.Group().add(...doors, marker, target).rotateY((turns * Math.PI) / 2);
  group.position.set(x, 0, z);
  runtime.scene.add(group);

  let angle = OPEN_ANGLE;
  runtime.on("frame", ({ time, delta }) => {
    const isOpen = mesh.isRouteEnabled(name);
    angle = THREE.MathUtils.damp(angle, isOpen ? OPEN_ANGLE : 0, SWING_SPEED, delta);
    doors[0]!.rotation.y = -angle;
    doors[1]!.rotation.y = angle;
    marker.position.y = 2 * height + 1 + 0.25 * Math.sin(time / 400);
    marker.rotation.y = time / 900;
    marker.material.emissive.copy(marker.material.color.set(isOpen ? OPEN : SHUT)).multiplyScalar(0.35);
  });
  return target;
}

/** It turns about its hinges, on that side of the gateway. */
function door(side: number, height: number): THREE.Mesh {
  const shapes = new Shapes();
  const [width, planks] = [GATE_WIDTH / 2, 5];
  for (let plank = 0; plank < planks; plank++) {
    const plot = { x: (-side * width * (plank + 0.5)) / planks, z: 0, width: width / planks, depth: 0.22 };
    shapes.box(plot, 0.05, height * (0.85 + 0.04 * plank), plank % 2 === 0 ? 0x8f5527 : 0x7a4620);
  }
  for (const share of [0.2, 0.65])
    shapes.box(
      { x: (-side * width) / 2, z: 0, width, depth: 0.3 },
      share * height,
      share * height + 0.2,
      0x2e2c30,
    );
  return shapes.toMesh().translateX(side * width);
}
