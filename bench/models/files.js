// The two files of the models benchmark.

import { Fbx } from "../../test/support/models/fbx.js";
import { Gltf } from "../../test/support/models/gltf.js";
import { png } from "../../test/support/models/images.js";

const BONES = Array.from({ length: 64 }, (_, index) => `Bone${index}`);
const KEYS = Array.from({ length: 120 }, (_, key) => key / 30);

const lift = (u, v) => 0.1 * Math.sin(19 * u + 7 * v * v) * Math.cos(23 * v);
const weave = (u, v) => Math.floor(100 + 90 * Math.sin(90 * u) * Math.sin(70 * v)) & 0xf8;
const dye = (shade) => [shade, 120, 200, shade + 60];
const cloth = (u, v) => dye(weave(u, v));

/** 16 meshes, one of them skinned; opaque, masked and blended materials; a 4096 and three 2048 textures; 4 clips. */
export function largeGlb() {
  const file = new Gltf();
  const material = (name) => file.document.createMaterial(name).setMetallicFactor(0);
  const [huge, large] = [4096, 2048].map((side) => png(side, side, cloth));
  const bumps = file.texture(png(2048, 2048, (u, v) => [weave(u, v), 128, 255]));
  const rough = file.texture(large);
  const materials = [
    material("Stone")
      .setBaseColorTexture(file.texture(huge))
      .setNormalTexture(bumps)
      .setMetallicRoughnessTexture(rough),
    material("Leaves").setBaseColorTexture(file.texture(large)).setAlphaMode("MASK").setDoubleSided(true),
    material("Glass").setBaseColorFactor([0.4, 0.7, 1, 0.5]).setAlphaMode("BLEND"),
    material("Paint").setBaseColorFactor([0.8, 0.2, 0.1, 1]),
  ];
  for (let index = 0; index < 15; index++) {
    const sheet = file.sheet({ cuts: index === 0 ? 300 : 100, lift, material: materials[index % 4] });
    file.node(`Prop${index}`, sheet).setTranslation([2 * (index % 5) - 4, 2 * Math.floor(index / 5) - 2, 0]);
  }
  const hero = file.node(
    "Hero",
    file.sheet({ cuts: 160, lift, material: materials[0], bones: BONES.length }),
  );
  const bones = file.skin(hero, BONES);
  bones[0].setTranslation([0, 0, 1]);
  for (const name of ["Idle", "Walk", "Run", "Jump"]) {
    const values = KEYS.flatMap((time) => [Math.sin(time) / 99, 0, 0]);
    file.clip(name, ...bones.map((node) => ({ node, times: KEYS, values })));
  }
  return file.glb();
}

/** Binary and deflated: a skinned mesh of 64 bones with an embedded 2048 texture, 3 props and 4 takes. */
export function largeFbx() {
  const file = new Fbx({ UnitScaleFactor: 100 });
  const skin = file.material("Skin", { DiffuseColor: { path: "skin.png", content: png(2048, 2048, cloth) } });
  const cuts = 264;
  const body = file.sheet({ side: 4, cuts, lift });
  file.model("Hero", { parts: [body, skin] });
  const bones = [];
  for (const name of BONES) bones.push(file.model(name, { type: "LimbNode", parent: bones.at(-1) }));
  file.skin(body, (cuts + 1) ** 2, bones);
  for (const x of [-4, 3, 5]) {
    file.model(`Prop${x}`, {
      parts: [file.sheet({ cuts: 110, lift }), file.material(`Paint${x}`)],
      "Lcl Translation": [x, 0, 0],
    });
  }
  for (const name of ["Idle", "Walk", "Run", "Jump"])
    file.take(
      name,
      bones,
      KEYS.map((time) => Math.sin(time) / 99),
      0,
      4,
    );
  return file.binary();
}
