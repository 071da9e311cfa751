// A skinned person as exporters leave one: in centimetres, in an A-pose, with bones whose axes point anywhere.

import { Matrix4, Quaternion, Vector3 } from "three/webgpu";
import { Gltf } from "./gltf.js";

/** Each has its parent, Mixamo's name for it, and its place in metres. The person faces +Z. */
const BONES = {
  Hips: [undefined, "Hips", [0, 1, 0]],
  Spine: ["Hips", "Spine", [0, 1.2, 0]],
  Head: ["Spine", "Head", [0, 1.6, 0]],
  Hair: ["Head", "Hair", [0, 1.8, 0]],
};
for (const [side, x] of Object.entries({ Left: 1, Right: -1 })) {
  Object.assign(BONES, {
    [`${side}UpperArm`]: ["Spine", `${side}Arm`, [0.2 * x, 1.5, 0]],
    [`${side}LowerArm`]: [`${side}UpperArm`, `${side}ForeArm`, [0.38 * x, 1.26, 0]],
    [`${side}Hand`]: [`${side}LowerArm`, `${side}Hand`, [0.56 * x, 1.02, 0]],
    [`${side}UpperLeg`]: ["Hips", `${side}UpLeg`, [0.1 * x, 0.9, 0]],
    [`${side}LowerLeg`]: [`${side}UpperLeg`, `${side}Leg`, [0.1 * x, 0.5, 0]],
    [`${side}Foot`]: [`${side}LowerLeg`, `${side}Foot`, [0.1 * x, 0.1, 0]],
  });
}
const NAMES = Object.keys(BONES);
const HUMANOID_NAMES = NAMES.filter((name) => name !== "Hair");

/** It is a square of 20 cm round each joint: red at the left hand, and green elsewhere. */
function person(nameOf, turn) {
  const file = new Gltf();
  const skin = file.document.createSkin();
  const armature = file.node("Armature").setScale([0.01, 0.01, 0.01]);
  const [red, green] = [
    [1, 0, 0, 1],
    [0, 1, 0, 1],
  ].map((color) => file.unlit().setBaseColorFactor(color).setDoubleSided(true));
  const [nodes, inverses, squares] = [{}, [], []];
  for (const [index, name] of NAMES.entries()) {
    const parent = nodes[BONES[name][0]] ?? armature;
    const place = new Vector3(...BONES[name][2]).applyAxisAngle(new Vector3(0, 1, 0), turn);
    const axes = new Quaternion(Math.sin(index), Math.cos(3 * index), 0.5, 0.3).normalize();
    const world = new Matrix4().compose(place, axes, new Vector3().setScalar(0.01));
    const local = new Matrix4().fromArray(parent.getWorldMatrix()).invert().multiply(world);
    nodes[name] = file.document.createNode(nameOf(name, index)).setMatrix(local.toArray());
    parent.addChild(nodes[name]);
    skin.addJoint(nodes[name]);
    inverses.push(...world.invert().elements);

    const square = file.sheet({ side: 0.2, material: name === "LeftHand" ? red : green, bones: 1 });
    const positions = square.getAttribute("POSITION").getArray();
    for (let at = 0; at < positions.length; at++) positions[at] += place.getComponent(at % 3);
    const joints = square.getAttribute("JOINTS_0").getArray();
    for (let at = 0; at < joints.length; at += 4) joints[at] = index;
    squares.push(square);
  }
  file.node("Body", ...squares).setSkin(skin.setInverseBindMatrices(file.accessor("MAT4", inverses)));
  return file;
}

export const mixamoPerson = () => person((name) => `mixamorig:${BONES[name][1]}`, 0).glb();

/** Its nodes' names say nothing. A VRM 0 faces -Z. `edit` may change the list of `[bone, node]`. */
export async function vrmPerson(version, edit = (bones) => bones) {
  const { json, resources } = await person((_, index) => `n${index}`, version === 0 ? Math.PI : 0).apart();
  const bones = edit(
    HUMANOID_NAMES.map((name) => [
      name[0].toLowerCase() + name.slice(1),
      json.nodes.findIndex((node) => node.name === `n${NAMES.indexOf(name)}`),
    ]),
  );
  const [extension, humanBones] =
    version === 0
      ? ["VRM", bones.map(([bone, node]) => ({ bone, node }))]
      : ["VRMC_vrm", Object.fromEntries(bones.map(([bone, node]) => [bone, { node }]))];
  json.extensionsUsed.push(extension);
  json.extensions = { [extension]: { humanoid: { humanBones } } };
  json.buffers[0].uri = `data:application/octet-stream;base64,${Buffer.from(resources["data.bin"]).toString("base64")}`;
  return Buffer.from(JSON.stringify(json));
}
