import fc from "fast-check";
import { AnimationMixer, Box3, Triangle, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { Fbx } from "../support/models/fbx.js";
import { boxOf, read, refusalOf, rounded } from "./support/models.js";

const Z_UP = { UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1, CoordAxis: 0 };

function withSheet(settings, side, placing) {
  const file = new Fbx(settings);
  file.model("Sheet", { parts: [file.sheet({ side })], ...placing });
  return file;
}

/** Its two takes share a timeline. Each moves the top edge along X. */
function flag() {
  const file = new Fbx({ UnitScaleFactor: 1 });
  const cloth = file.sheet({ side: 200 });
  file.model("Flag", { parts: [cloth, file.material("Cloth")] });
  const pole = file.model("Pole", { type: "LimbNode" });
  const top = file.model("rig:Top", { type: "LimbNode", parent: pole });
  file.skin(cloth, 4, [pole, top]);
  file.take("Lean", [top], [0, 400]);
  file.take("Fall", [top], [0, -800], 5, 7);
  return file;
}

describe.for(["binary", "text"])("as %s", (form) => {
  test.for([
    [1, 1000],
    [100, 10],
    [2.54, 1000 / 2.54],
  ])("a 10 m floor with a unit of %d cm", async ([UnitScaleFactor, side]) => {
    const model = await read(withSheet({ UnitScaleFactor, ...Z_UP }, side)[form]());
    expect(boxOf(model.bounds)).toEqual([
      [-5, 0, -5],
      [5, 0, 5],
    ]);
    expect(model.unit).toEqual({ metres: UnitScaleFactor / 100, up: "+Z" });
    expect([model.scene.scale.x, model.warnings]).toEqual([1, []]);
  });

  test.for([
    ["+Y", {}, [1, 2, 3]],
    ["+Z", Z_UP, [1, 3, -2]],
    ["+Z", { UpAxis: 2 }, [1, 3, -2]],
    ["-Y", { UpAxisSign: -1, FrontAxisSign: -1 }, [1, -2, -3]],
    ["+X", { UpAxis: 0, CoordAxis: 1, CoordAxisSign: -1 }, [-2, 1, 3]],
  ])("%s up, as %j", async ([up, axes, expected]) => {
    const model = await read(
      withSheet({ UnitScaleFactor: 100, ...axes }, 2, { "Lcl Translation": [1, 2, 3] })[form](),
    );
    expect([model.unit.up, rounded(model.node("Sheet").getWorldPosition(new Vector3()))]).toEqual([
      up,
      expected,
    ]);
  });

  test("a lone group keeps its own rotation under Z up", async () => {
    const file = new Fbx({ UnitScaleFactor: 100, ...Z_UP });
    const parent = file.model("Group", { type: "Null", "Lcl Rotation": [0, 0, 90] });
    file.model("Sheet", { parent, parts: [file.sheet()], "Lcl Translation": [10, 0, 0] });
    expect(boxOf((await read(file[form]())).bounds)).toEqual([
      [-1, 0, -11],
      [1, 0, -9],
    ]);
  });

  test("each instance has its own geometric transform, and a mirrored one still faces out", async () => {
    const file = new Fbx();
    const parts = [file.sheet()];
    file.model("High", { parts, GeometricTranslation: [0, 5, 0] });
    file.model("Also", { parts, GeometricTranslation: [0, 5, 0] });
    file.model("Wide", { parts, GeometricScaling: [-3, 1, 1] });
    const model = await read(file[form]());
    expect(model.node("Also").geometry).toBe(model.node("High").geometry);
    expect(boxOf(new Box3().setFromObject(model.node("High")))).toEqual([
      [-1, 4, 0],
      [1, 6, 0],
    ]);
    expect(boxOf(new Box3().setFromObject(model.node("Wide")))).toEqual([
      [-3, -1, 0],
      [3, 1, 0],
    ]);
    const { attributes, index } = model.node("Wide").geometry;
    const face = new Triangle().setFromAttributeAndIndices(attributes.position, ...index.array);
    expect(rounded(face.getNormal(new Vector3()))).toEqual([0, 0, 1]);
  });

  test("corners are joined, and each material is one draw", async () => {
    const file = new Fbx();
    const materials = [file.material("Black", {}, { Shininess: 30 }), file.material("White")];
    file.model("Board", { parts: [file.sheet({ side: 3, cuts: 3, materials: 2 }), ...materials] });
    const model = await read(file[form]());
    const { geometry, material } = model.node("Board");
    expect([model.triangles, geometry.attributes.position.count]).toEqual([18, 16]);
    expect(geometry.groups).toEqual([
      { start: 0, count: 30, materialIndex: 0 },
      { start: 30, count: 24, materialIndex: 1 },
    ]);
    const white = [...geometry.index.array.subarray(30, 36)].map((vertex) =>
      geometry.attributes.position.getX(vertex),
    );
    expect(new Set(white)).toEqual(new Set([-0.5, 0.5]));
    expect(material.map((each) => model.materials.indexOf(each))).toEqual([0, 1]);
    expect(material[0]).toMatchObject({ name: "Black", isMeshStandardMaterial: true, roughness: 0.5 });
  });

  test("a skin and its takes, each from 0, in metres", async () => {
    const model = await read(flag()[form]());
    expect(model.clips.map(({ name, duration }) => [name, duration])).toEqual([
      ["Lean", 1],
      ["Fall", 2],
    ]);
    const copy = model.instantiate();
    const mixer = new AnimationMixer(copy.scene);
    mixer.clipAction(copy.clip("Fall")).play();
    mixer.update(1);
    copy.scene.updateMatrixWorld();
    expect(boxOf(new Box3().setFromObject(copy.scene, true))).toEqual([
      [-5, -1, 0],
      [1, 1, 0],
    ]);
    expect([copy.node("rig:Top").position.x, model.node("rig:Top").position.x]).toEqual([-400, 0]);
  });

  test("an old version is refused", async () => {
    expect(await refusalOf(new Fbx({}, 6100)[form]())).toMatch(
      "unknown-version: x is FBX version 6.1 (6100)",
    );
  });

  test("a file that ends anywhere before its footer is cut short", async () => {
    const bytes = flag()[form]();
    for (let length = 24; length < bytes.length - 180; length += 13) {
      expect(await refusalOf(bytes.subarray(0, length))).toMatch(
        /^bad-file: x is not valid FBX: .*cut short/,
      );
    }
  });

  test("a file with any byte changed loads, or is refused by name", async () => {
    const bytes = Uint8Array.from(flag()[form]());
    const damage = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
      expect(await refusalOf(bytes.with(at, value))).toMatch(/^(accepted$|(bad-file|unknown-version): x )/);
    });
    await fc.assert(damage, { seed: 7, numRuns: 300 });
  });
});

test.for([
  ["spaces for tabs", (text) => text.replaceAll("\t", "  ")],
  ["a byte-order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["a comment that three.js takes for binary", (text) => `;a\n${text}`],
  ["a brace in a value", (text) => text.replace("Objects:  {\n", '$&\tNote: "{1}"\n')],
])("text with %s", async ([, edit]) => {
  const model = await read(edit(flag().text().toString()));
  expect([boxOf(model.bounds), model.clips.length]).toEqual([
    [
      [-1, -1, 0],
      [1, 1, 0],
    ],
    2,
  ]);
});

test("an array that claims more than its bytes could unpack to is refused", async () => {
  const bytes = flag().binary();
  bytes.writeUInt32LE(2 ** 24, bytes.indexOf("PolygonVertexIndexi") + "PolygonVertexIndexi".length);
  expect(await refusalOf(bytes)).toMatch("bad-file: x is not valid FBX: it is damaged near byte");
});
