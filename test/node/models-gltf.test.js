import fc from "fast-check";
import { AnimationMixer, Box3, DoubleSide, MeshBasicMaterial, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { banner, Gltf } from "../support/models/gltf.js";
import { png, quarters } from "../support/models/images.js";
import { boxOf, read, refusalOf, rounded, serve } from "./support/models.js";

function poseAt(instance, clip, time) {
  const mixer = new AnimationMixer(instance.scene);
  mixer.clipAction(instance.clip(clip)).play();
  mixer.update(time);
  instance.scene.updateMatrixWorld();
  return boxOf(new Box3().setFromObject(instance.scene, true));
}

/** The banner as one JSON file, after `edit`. */
async function edited(edit) {
  const { json, resources } = await banner().apart();
  json.buffers[0].uri = `data:;base64,${Buffer.from(resources["data.bin"]).toString("base64")}`;
  edit(json);
  return json;
}

describe("what survives", () => {
  test("the hierarchy, shared meshes, extras, and interleaved attributes as plain arrays", async () => {
    const file = new Gltf();
    const sheet = file.sheet().setAttribute("TEXCOORD_1", file.accessor("VEC2", [1, 2, 3, 4, 5, 6, 7, 8]));
    sheet.setAttribute("TANGENT", file.accessor("VEC4", Array(4).fill([1, 0, 0, -1]).flat()));
    const first = file
      .node("First", sheet)
      .setTranslation([10, 0, 0])
      .setExtras({ loot: ["key"] });
    first.addChild(
      file.node("Second").setMesh(first.getMesh()).setTranslation([0, 5, 0]).setScale([2, 2, 2]),
    );
    const model = await read(await file.glb());

    expect([model.triangles, boxOf(model.bounds)]).toEqual([
      4,
      [
        [8, -1, 0],
        [12, 7, 0],
      ],
    ]);
    const [one, other] = [model.node("First"), model.node("Second")];
    expect(other.parent).toBe(one);
    expect(other.geometry).toBe(one.geometry);
    const { position, uv1, tangent } = one.geometry.attributes;
    expect([...position.array]).toEqual([-1, 1, 0, 1, 1, 0, -1, -1, 0, 1, -1, 0]);
    expect([[...uv1.array], tangent.getW(3)]).toEqual([[1, 2, 3, 4, 5, 6, 7, 8], -1]);
    one.userData.loot.pop();
    expect(model.instantiate().node("First").userData.loot).toEqual(["key"]);
  });

  test("a material's exact factors, modes and extensions", async () => {
    const file = new Gltf();
    const coat = file.extension("KHR_materials_clearcoat").createClearcoat().setClearcoatFactor(0.7);
    const material = file.document.createMaterial("Lacquer").setExtension("KHR_materials_clearcoat", coat);
    material
      .setBaseColorFactor([0.0011, 0.2, 0.3, 0.5])
      .setAlphaMode("MASK")
      .setAlphaCutoff(0.3)
      .setDoubleSided(true);
    file.node("Box", file.sheet({ material }));
    const [loaded] = (await read(await file.glb())).materials;
    expect(loaded).toMatchObject({
      name: "Lacquer",
      clearcoat: 0.7,
      alphaTest: 0.3,
      opacity: 0.5,
      side: DoubleSide,
    });
    expect(loaded.color.toArray()).toEqual([0.0011, 0.2, 0.3]);
  });

  test("GPU instances, morph targets, cameras, and lights when asked for", async () => {
    const file = new Gltf();
    const places = file.extension("EXT_mesh_gpu_instancing").createInstancedMesh();
    places.setAttribute("TRANSLATION", file.accessor("VEC3", [0, 0, 0, 10, 0, 0, 20, 0, 0]));
    file.node("Row", file.sheet()).setExtension("EXT_mesh_gpu_instancing", places);
    const puff = file.document.createPrimitiveTarget("Puff");
    puff.setAttribute("POSITION", file.accessor("VEC3", Array(4).fill([0, 0, 4]).flat()));
    file.node("Face", file.sheet().addTarget(puff)).getMesh().setWeights([0.5]);
    file.node("Eye").setCamera(file.document.createCamera().setYFov(Math.PI / 4));
    const spot = file.extension("KHR_lights_punctual").createLight().setType("spot").setIntensity(9);
    file.node("Lamp").setTranslation([0, 3, 0]).setExtension("KHR_lights_punctual", spot);
    const model = await read(await file.glb());

    expect([model.triangles, boxOf(model.bounds)]).toEqual([
      8,
      [
        [-1, -1, 0],
        [21, 1, 2],
      ],
    ]);
    expect(model.node("Row").count).toBe(3);
    expect(model.node("Face")).toMatchObject({
      morphTargetInfluences: [0.5],
      morphTargetDictionary: { Puff: 0 },
    });
    expect(model.node("Eye").fov).toBeCloseTo(45);
    expect([model.node("Lamp").isLight, model.node("Lamp").position.y]).toEqual([undefined, 3]);
    const lamp = model.instantiate({ lights: true }).node("Lamp");
    expect([lamp.intensity, rounded(lamp.target.getWorldPosition(new Vector3()))]).toEqual([9, [0, 3, -1]]);
  });

  test("step and spline clips, on nodes that have no name", async () => {
    const file = new Gltf();
    const node = file.node("", file.sheet());
    file.clip("Step", { node, values: [0, 0, 0, 8, 0, 0], interpolation: "STEP" });
    file.clip("Ease", {
      node,
      values: [...Array(12).fill(0), 8, 0, 0, 0, 0, 0],
      interpolation: "CUBICSPLINE",
    });
    const model = await read(await file.glb());
    expect(poseAt(model.instantiate(), "Step", 0.9)[0]).toEqual([-1, -1, 0]);
    // 8 (3t^2 - 2t^3) at a quarter.
    expect(poseAt(model.instantiate(), "Ease", 0.25)[0]).toEqual([1.25 - 1, -1, 0]);
  });

  test("a VRM's own data, and the nodes that it names", async () => {
    const vrm = { humanoid: { humanBones: { head: { node: 2 } } } };
    const listed = { extensionsRequired: ["VRMC_vrm"], extensions: { VRMC_vrm: vrm } };
    const model = await read(await edited((json) => Object.assign(json, listed)));
    expect(model.extensions.VRMC_vrm).toEqual(vrm);
    expect(model.instantiate().node(2)).toMatchObject({ isBone: true, name: "TopL" });
  });

  test.for([
    ["no scene", (json) => delete json.scenes],
    ["its skeleton outside the scene", (json) => json.scenes[0].nodes.pop()],
    ["a second scene", (json) => json.scenes.push({ nodes: [1] })],
    ["Draco that it does not require", (json) => json.extensionsUsed.push("KHR_draco_mesh_compression")],
  ])("a file with %s", async ([, edit]) => {
    expect(poseAt(await read(await edited(edit)), "Lean", 0.5)).toEqual([
      [-1, -1, 0],
      [3, 1, 0],
    ]);
  });
});

describe("instances", () => {
  test("each has a skeleton of its own, starts at rest, and shares the rest", async () => {
    const model = await read(await banner().glb());
    expect(poseAt(model, "Lean", 0.5)[1]).toEqual([3, 1, 0]);
    const copy = model.instantiate();
    expect(copy.node("Top.L").position.x).toBe(0);
    copy.scene.position.y = 10;
    expect(poseAt(copy, "Lean", 0.25)).toEqual([
      [-1, 9, 0],
      [2, 11, 0],
    ]);
    expect(model.node("Top.L").position.x).toBe(2);
    expect(copy.node("Banner").geometry).toBe(model.node("Banner").geometry);
    expect(copy.node("Banner").material).toBe(model.materials[0]);
  });

  test("a material is replaced by index or name, in one copy, and in all its variants", async () => {
    const file = new Gltf();
    const [, iron, gold] = ["Unused", "Iron", "Gold"].map((name) => file.document.createMaterial(name));
    file.node("Smooth", file.sheet({ material: gold }));
    file.node("Flat", file.sheet({ material: gold }).setAttribute("NORMAL", null));
    file.node("Plain", file.sheet({ material: iron }));
    const model = await read(await file.glb());
    const red = new MeshBasicMaterial({ name: "Red" });
    const looks = (instance) => instance.scene.children.map(({ material }) => material.name);

    const copy = model.instantiate({ materials: { 2: red } });
    expect([looks(copy), looks(model)]).toEqual([
      ["Red", "Red", "Iron"],
      ["Gold", "Gold", "Iron"],
    ]);
    copy.setMaterial("Iron", red);
    copy.setMaterial(2, null);
    expect([looks(copy), copy.node("Flat").material.flatShading]).toEqual([["Gold", "Gold", "Red"], true]);
    expect(() => copy.setMaterial(3, red)).toThrow(
      "x has no material 3. It has 0 (Unused), 1 (Iron), 2 (Gold).",
    );
  });

  test("an unknown clip or bone lists those that exist, and a disposed model makes no more", async () => {
    const model = await read(await banner().glb(), { name: "flag.glb" });
    expect(() => model.clip("lean")).toThrow('flag.glb has no clip "lean". It has Lean.');
    expect(() => model.node("Hand")).toThrow(
      'flag.glb has no bone or node "Hand". It has Pole, TopL, Banner.',
    );
    const copy = model.instantiate();
    model.scene.add(copy.scene);
    model.dispose();
    expect(copy.scene.parent).toBe(null);
    expect(() => model.instantiate()).toThrow("flag.glb was disposed.");
  });
});

describe("files beside the model", () => {
  test.for([
    ["my data.bin", "my data.bin"],
    ["my%20data.bin", "my data.bin"],
    ["части\\Données.BIN", "части/Données.BIN"],
    ["50% #2.bin", "50% #2.bin"],
    ["C:\\Users\\art\\data.bin", "data.bin"],
  ])("%s", async ([uri, path]) => {
    const { json, resources } = await banner().apart();
    json.buffers[0].uri = uri;
    const base = await serve({ files: new Map([[path, resources["data.bin"]]]) });
    expect((await read(json, { base })).triangles).toBe(2);
  });

  test("a buffer that is missing, short or a web page is named", async () => {
    const { json, resources } = await banner().apart();
    const files = new Map();
    const options = { base: await serve({ files }) };
    expect(await refusalOf(json, options)).toMatch(
      'x needs the buffer "data.bin", which cannot be read: it is not there.',
    );
    files.set("data.bin", resources["data.bin"].subarray(0, 50));
    expect(await refusalOf(json, options)).toMatch('the buffer "data.bin" is cut short at 50 bytes');
    files.set("data.bin", "<!DOCTYPE html>".padEnd(5000));
    expect(await refusalOf(json, options)).toMatch("the server sent an HTML page in its place");
  });

  test("a missing colour map becomes a checker, and any other has no effect", async () => {
    const file = new Gltf();
    const [skin, glow] = ["skin.png", "glow.png"].map((uri) => file.texture(png(2, 2, quarters)).setURI(uri));
    const material = file.document.createMaterial().setBaseColorTexture(skin).setEmissiveTexture(glow);
    material.setEmissiveFactor([1, 1, 1]);
    file.node("Box", file.sheet({ material }));
    const { json, resources } = await file.apart();
    const model = await read(json, {
      base: await serve({ files: new Map([["data.bin", resources["data.bin"]]]) }),
    });

    expect(model.warnings.toSorted()).toEqual(
      ["glow", "skin"].map(
        (name) => `x: the texture "${name}.png" cannot be read (it is not there), so a placeholder is drawn.`,
      ),
    );
    const { map, emissiveMap, emissive } = model.materials[0];
    expect([[...map.image.data.subarray(0, 4)], emissiveMap, emissive.getHex()]).toEqual([
      [255, 0, 255, 255],
      null,
      0,
    ]);
  });
});

describe("bad input", () => {
  test.for([
    ["", "bad-file: x is empty."],
    ["\ufeff\n<!DOCTYPE html><title>404</title>", "bad-file: x is an HTML page, not a model."],
    ["version https://git-lfs.github.com/spec/v1\n", "x is a Git LFS pointer"],
    ["PK\x03\x04", "x is a ZIP archive"],
    ["v 0 0 0\nv 1 0 0\n", "x is neither glTF, GLB nor FBX."],
    ['{"error": "Not found"}', 'x is not valid glTF: it has no "asset" with a version.'],
    ['{"asset": {"version": "1.0"}}', "unknown-version: x is glTF 1.0"],
    ['{"asset": {"version": "2.0"}, "nod', "x is not valid glTF: it is cut short."],
    ['{"asset": {"version": "2.0",}}', "x is not valid glTF: its JSON is broken"],
  ])("%j", async ([text, expected]) => {
    expect(await refusalOf(text)).toContain(expected);
  });

  const requiring =
    (...extensionsRequired) =>
    (json) =>
      Object.assign(json, { extensionsRequired });
  test.for([
    ["unsupported-feature: x requires the glTF extension EXT_holograms,", requiring("EXT_holograms")],
    [
      'no-importer: x has meshes compressed with Draco, and loadModel was given no decoder for that. Add import { draco } from "skein3d/models/draco", and pass decoders: [draco].',
      requiring("KHR_draco_mesh_compression"),
    ],
    ["pass decoders: [meshopt, ktx2].", requiring("EXT_meshopt_compression", "KHR_texture_basisu")],
    ["nodes[1] is its own ancestor", (json) => Object.assign(json.nodes[2], { children: [1] })],
    ["nodes[2] has two parents", (json) => Object.assign(json.nodes[0], { children: [2] })],
    ["skins[0] has joint 9, which is not there", (json) => json.skins[0].joints.push(9)],
    [
      "accessors[0] runs past the end of bufferViews[0]",
      (json) => Object.assign(json.accessors[0], { count: 1000 }),
    ],
    [
      "its accessors hold over 1 GiB",
      (json) => json.accessors.push({ type: "MAT4", componentType: 5126, count: 1e9 }),
    ],
    ["uses vertex 3, and has only 3", (json) => Object.assign(json.accessors[1], { count: 3 })],
    [
      "nested over 500 deep",
      (json) => json.nodes.push(...Array.from({ length: 600 }, (_, at) => ({ children: [at + 4] })), {}),
    ],
  ])("%s", async ([expected, edit]) => {
    expect(await refusalOf(await edited(edit))).toContain(expected);
  });

  test("a GLB that ends anywhere is cut short", async () => {
    const bytes = await banner().glb();
    for (let length = 4; length < bytes.length; length += 7) {
      expect(await refusalOf(bytes.subarray(0, length))).toMatch(
        `bad-file: x is not valid glTF: it is cut short at ${length} `,
      );
    }
  });

  test("a GLB with any byte changed loads, or is refused by name", async () => {
    const bytes = await banner().glb();
    const damage = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
      expect(await refusalOf(bytes.with(at, value))).toMatch(
        /^(accepted$|(bad-file|unknown-version|unsupported-feature): x )/,
      );
    });
    await fc.assert(damage, { seed: 7, numRuns: 400 });
  });
});
