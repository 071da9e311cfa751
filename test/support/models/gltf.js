// glTF files made by code.

import { Document, Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";

export class Gltf {
  document = new Document().setLogger(new Logger(Logger.Verbosity.SILENT));
  buffer = this.document.createBuffer().setURI("data.bin");
  scene = this.document.createScene();

  accessor(type, values) {
    const array = ArrayBuffer.isView(values) ? values : new Float32Array(values);
    return this.document.createAccessor().setType(type).setArray(array).setBuffer(this.buffer);
  }

  extension(name) {
    return this.document.createExtension(
      ALL_EXTENSIONS.find(({ EXTENSION_NAME }) => EXTENSION_NAME === name),
    );
  }

  texture(image, type = "image/png") {
    return this.document.createTexture().setImage(new Uint8Array(image)).setMimeType(type);
  }

  unlit(name) {
    const unlit = this.extension("KHR_materials_unlit").createUnlit();
    return this.document.createMaterial(name).setExtension("KHR_materials_unlit", unlit);
  }

  /** A square of `side` metres round the origin that faces +Z, cut into `cuts` by `cuts` and raised by `lift`. */
  sheet({ side = 2, cuts = 1, material = null, lift = () => 0, bones = 0 } = {}) {
    const [positions, normals, uvs, joints, weights, indices] = [[], [], [], [], [], []];
    for (let row = 0; row <= cuts; row++) {
      for (let column = 0; column <= cuts; column++) {
        const [u, v, at] = [column / cuts, row / cuts, row * (cuts + 1) + column];
        positions.push(side * (u - 0.5), side * (0.5 - v), lift(u, v));
        normals.push(0, 0, 1);
        uvs.push(u, v);
        joints.push(Math.round((1 - v) * (bones - 1)), 0, 0, 0);
        weights.push(1, 0, 0, 0);
        if (row < cuts && column < cuts)
          indices.push(at, at + cuts + 1, at + 1, at + 1, at + cuts + 1, at + cuts + 2);
      }
    }
    const primitive = this.document
      .createPrimitive()
      .setMaterial(material)
      .setIndices(this.accessor("SCALAR", new Uint32Array(indices)))
      .setAttribute("POSITION", this.accessor("VEC3", positions))
      .setAttribute("NORMAL", this.accessor("VEC3", normals))
      .setAttribute("TEXCOORD_0", this.accessor("VEC2", uvs));
    if (bones === 0) return primitive;
    return primitive
      .setAttribute("JOINTS_0", this.accessor("VEC4", new Uint16Array(joints)))
      .setAttribute("WEIGHTS_0", this.accessor("VEC4", weights));
  }

  node(name, ...primitives) {
    const node = this.document.createNode(name);
    if (primitives.length > 0) node.setMesh(this.document.createMesh());
    for (const primitive of primitives) node.getMesh().addPrimitive(primitive);
    this.scene.addChild(node);
    return node;
  }

  /** A chain of bones that all rest at the origin. */
  skin(node, names) {
    const bones = names.map((name) => this.node(name));
    const skin = this.document.createSkin();
    for (const [index, bone] of bones.entries()) {
      bones[index - 1]?.addChild(bone);
      skin.addJoint(bone);
    }
    node.setSkin(skin);
    return bones;
  }

  /** Each track is `{ node, path, times, values, interpolation }`. */
  clip(name, ...tracks) {
    const { document } = this;
    const animation = document.createAnimation(name);
    for (const { node, path = "translation", times = [0, 1], values, interpolation = "LINEAR" } of tracks) {
      const type = { rotation: "VEC4", weights: "SCALAR" }[path] ?? "VEC3";
      const sampler = document
        .createAnimationSampler()
        .setInterpolation(interpolation)
        .setInput(this.accessor("SCALAR", times))
        .setOutput(this.accessor(type, values));
      const channel = document.createAnimationChannel().setTargetNode(node).setTargetPath(path);
      animation.addSampler(sampler).addChannel(channel.setSampler(sampler));
    }
  }

  /** `encoders` are glTF-Transform's dependencies. */
  glb(encoders = {}) {
    return new NodeIO()
      .registerExtensions(ALL_EXTENSIONS)
      .registerDependencies(encoders)
      .writeBinary(this.document);
  }

  /** As `{ json, resources }`. */
  apart() {
    return new NodeIO().registerExtensions(ALL_EXTENSIONS).writeJSON(this.document);
  }
}

/** A skinned sheet of 2 x 2 m. Its clip "Lean" moves the top 4 m along X in a second. */
export function banner() {
  const file = new Gltf();
  const material = file.unlit("Cloth").setBaseColorFactor([0, 1, 0, 1]);
  const [, top] = file.skin(file.node("Banner", file.sheet({ material, bones: 2 })), ["Pole", "Top.L"]);
  file.clip("Lean", { node: top, values: [0, 0, 0, 4, 0, 0] });
  return file;
}
