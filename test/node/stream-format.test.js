import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deserializeFrame, serializeFrame } from "../../src/shared/stream/index.ts";
import { decodeInput } from "../../src/shared/stream/input.ts";
import {
  f32,
  frameBytes,
  group,
  light,
  material,
  PERSPECTIVE,
  placed,
  square,
  texture,
  u32,
  viewport,
} from "../support/frame-bytes.js";

const PARTS = {
  id: 77,
  viewports: [viewport(), viewport({ rect: [64, 8, 32, 16] })],
  resources: {
    meshes: [square(7)],
    textures: [texture(3, 2, 1, [1, 2, 3, 4, 5, 6, 7, 8])],
    materials: [material([1, 0.5, 0], { texture: 3 }), material([0, 0, 1], { opacity: 0.25, unlit: 0 })],
  },
  lights: [light(2, { at: [1, 2, 3], intensity: 5, range: 9, inner: 0.25, outer: 0.5 })],
  groups: [group(7, [placed(1, 2, 3), placed()], { pass: 2, materials: [1, 0] })],
  bloom: { threshold: 1.5, intensity: 0.75, knee: 0.5 },
};
const WHOLE = frameBytes(PARTS);
/** Where the parts of `WHOLE` start. */
const [RESOURCES, MESH, TEXTURE, LIGHTS, GROUP] = [308, 320, 484, 632, 696];

function rejection(bytes, layouts) {
  try {
    deserializeFrame(bytes, layouts);
  } catch (error) {
    expect(error.code).toBe("bad-frame");
    return error.message;
  }
}

const patched = (at, word) => Buffer.concat([WHOLE.subarray(0, at), word, WHOLE.subarray(at + 4)]);

test("a frame built number by number is read in full, at any alignment, and written back byte for byte", () => {
  for (const bytes of [WHOLE, new Uint8Array([0, ...WHOLE]).subarray(1), new Uint8Array(WHOLE).buffer]) {
    const frame = deserializeFrame(bytes);
    expect(frame).toMatchObject({
      id: 77,
      viewports: [
        { projection: new Float32Array(PERSPECTIVE.flat()) },
        { x: 64, y: 8, width: 32, height: 16 },
      ],
      resources: {
        meshes: [{ id: 7, indices: Uint32Array.of(0, 1, 2, 0, 2, 3) }],
        textures: [{ id: 3, width: 2, height: 1, pixels: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) }],
        materials: [
          { color: [1, 0.5, 0], texture: 3, unlit: 1 },
          { opacity: 0.25, texture: -1 },
        ],
      },
      lights: [
        { type: "spot", position: [1, 2, 3], intensity: 5, range: 9, innerAngle: 0.25, outerAngle: 0.5 },
      ],
      groups: [{ mesh: 7, indexCount: 6, pass: "transparent", materials: Uint32Array.of(1, 0) }],
      bloom: { enabled: true, threshold: 1.5, intensity: 0.75, softKnee: 0.5 },
    });
    expect(Buffer.from(serializeFrame(frame))).toEqual(WHOLE);
  }
  expect(serializeFrame({ id: 0, viewports: [] })).toEqual(new Uint8Array(20));
});

test("the stored frame means what it did, and is written back byte for byte", () => {
  const bytes = readFileSync("test/fixtures/scene-v1.frame");
  const frame = deserializeFrame(bytes);
  const { id, viewports, resources, lights, groups, bloom } = frame;
  expect([id, bloom]).toEqual([1, { enabled: true, threshold: 4, intensity: 0.75, softKnee: 0.25 }]);
  expect(viewports).toMatchObject([
    { x: 0, y: 0, width: 64, height: 64, projection: new Float32Array(PERSPECTIVE.flat()) },
    { x: 64, y: 0, width: 36, height: 36, view: new Float32Array(placed(4, 0, -8).flat()) },
  ]);
  expect([...resources.meshes[0].vertices.subarray(8, 16)]).toEqual([1, -1, 0, 0, 0, 1, 1, 0]);
  expect(resources.textures).toEqual([{ id: 3, width: 1, height: 1, pixels: Uint8Array.of(0, 255, 0, 255) }]);
  expect(resources.materials[3]).toEqual({
    color: [0.125, 0.25, 0.375],
    opacity: 0.5,
    emissive: [1, 2, 3],
    metalness: 0.625,
    roughness: 0.75,
    texture: -1,
    unlit: 0,
    uvScale: [4, 5],
    uvOffset: [6, 7],
  });
  expect(lights.map(({ type }) => type)).toEqual(["directional", "point", "spot", "ambient", "hemisphere"]);
  expect(lights[2]).toEqual({
    type: "spot",
    position: [1, 2, 3],
    direction: [0, 0, -1],
    range: 9,
    color: [4, 5, 6],
    intensity: 7,
    innerAngle: 0.25,
    outerAngle: 0.5,
    decay: 2,
  });
  expect(groups.map(({ pass, materials, transforms }) => [pass, ...materials, transforms[3]])).toEqual([
    ["opaque", 0, -4],
    ["double-sided", 1, 0],
    ["transparent", 2, 4],
  ]);
  expect(Buffer.from(serializeFrame(frame))).toEqual(bytes);
});

describe("a bad frame is rejected with its section and offset", () => {
  const MANY = u32(0xffffffff);
  test.each([
    [WHOLE.subarray(0, 19), "the header, at byte 0: it is cut short"],
    [WHOLE.subarray(0, -1), "the post-process settings, at byte 848: it is cut short"],
    [Uint8Array.of(...WHOLE, 0, 0, 0, 0).with(4, 7), "flags that this Skein does not know (4)"],
    [Buffer.concat([WHOLE, Buffer.of(0)]), "its end, at byte 864: it has 1 trailing byte"],
    [patched(8, MANY), "the viewports, at byte 20: it is cut short"],
    [patched(12, MANY), `the lights, at byte ${LIGHTS}: it is cut short`],
    [patched(16, MANY), `the draw groups, at byte ${GROUP}: it is cut short`],
    [patched(RESOURCES, MANY), `the resources, at byte ${MESH}: it is cut short`],
    [patched(RESOURCES + 8, MANY), "the materials, at byte 504: it is cut short"],
    [patched(MESH + 4, MANY), `mesh 0, at byte ${MESH + 12}: it is cut short`],
    [patched(TEXTURE + 4, u32(2 ** 30)), `texture 0, at byte ${TEXTURE + 12}: it is cut short`],
    [patched(GROUP + 8, MANY), `draw group 0, at byte ${GROUP + 16}: it is cut short`],
    [patched(TEXTURE - 4, u32(4)), `mesh 0, at byte ${TEXTURE - 4}: index 4 is out of range`],
    [patched(GROUP + 12, u32(3)), `draw group 0, at byte ${GROUP + 12}: pass 3 is unknown`],
    [patched(LIGHTS + 12, u32(5)), `light 0, at byte ${LIGHTS}: light type 5 is unknown`],
    [patched(LIGHTS, f32(Number.NaN)), "not finite"],
    [patched(40, f32(Number.NaN)), "viewport 0, at byte 40: a number there is NaN"],
    [patched(28, u32(9000)), "viewport 0, at byte 20: it reaches to (9000, 64)"],
    [frameBytes({ viewports: Array(17).fill(viewport()) }), "17 viewports, and the limit is 16"],
    [frameBytes({ resources: { textures: [u32(1, 0, 2 ** 31)] } }), "the limit is 8192 a side"],
  ])("%#", (bytes, message) => expect(rejection(bytes)).toContain(message));

  test("wherever it is cut", () => {
    for (let length = 0; length < WHOLE.length; length += 3)
      expect(rejection(WHOLE.subarray(0, length))).toMatch(/at byte \d+: it is cut short/);
  });

  test("and whatever is damaged, nothing else is thrown", () => {
    const damage = fc.array(fc.tuple(fc.nat(WHOLE.length - 1), fc.nat(255)), { minLength: 1, maxLength: 6 });
    const property = fc.property(damage, (changes) => {
      const bytes = Uint8Array.from(WHOLE);
      for (const [at, byte] of changes) bytes[at] = byte;
      expect(rejection(bytes) ?? "read").toMatch(/^read$|, at byte \d+: /);
    });
    fc.assert(property, { seed: 8, numRuns: 1000 });
  });
});

describe("another sender's layouts", () => {
  const resized = (records, bytes) =>
    records.map((record) => Buffer.concat([record, Buffer.alloc(64)]).subarray(0, bytes));
  const sized = (lightBytes, materialBytes) =>
    frameBytes({
      ...PARTS,
      lights: resized(PARTS.lights, lightBytes),
      resources: { ...PARTS.resources, materials: resized(PARTS.resources.materials, materialBytes) },
    });

  test("a wrong size is named as the likely cause, with the one that fits", () => {
    expect(rejection(sized(84, 64))).toContain(
      "likely cause is a wrong size: the frame adds up with a light of 84 bytes, not 64. ",
    );
    expect(rejection(sized(64, 32))).toMatch(/likely cause .* adds up with a material of 32 bytes, not 64/);
    expect(rejection(sized(17, 32))).toMatch(
      /likely cause .* 64 bytes for a light and 64 bytes for a material/,
    );
    expect(rejection(frameBytes({ groups: PARTS.groups }).subarray(0, -4))).not.toContain("likely");
    expect(deserializeFrame(sized(84, 64), { light: { bytes: 84 } })).toEqual(deserializeFrame(WHOLE));
  });

  test("fields may move, change type or be missing, and records need no alignment", () => {
    const layouts = {
      vertex: { bytes: 20, fields: { uv: 0, position: 8 } },
      material: { bytes: 12, fields: { color: 0 } },
      light: {
        bytes: 5,
        fields: { type: { offset: 0, type: "u8" }, intensity: 1 },
        types: ["ambient", "point"],
      },
    };
    const bytes = frameBytes({
      resources: {
        meshes: [Buffer.concat([u32(1, 1, 3), f32(4, 5, 1, 2, 3), u32(0, 0, 0)])],
        materials: [f32(0, 1, 0)],
      },
      lights: [Buffer.concat([Buffer.of(1), f32(7)])],
      groups: [group(1, [placed(9)], { indexCount: 3 })],
    });
    const frame = deserializeFrame(bytes, layouts);
    expect([...frame.resources.meshes[0].vertices]).toEqual([1, 2, 3, 0, 0, 0, 4, 5]);
    expect(frame.resources.materials).toMatchObject([{ color: [0, 1, 0], opacity: 1, texture: -1 }]);
    expect(frame.lights).toMatchObject([{ type: "point", intensity: 7, color: [1, 1, 1] }]);
    expect(frame.groups[0].transforms[3]).toBe(9);
    expect(Buffer.from(serializeFrame(frame, layouts))).toEqual(bytes);
  });

  test.each([
    [{ lights: {} }, 'no key of layouts called "lights"'],
    [{ light: 80 }, "layouts.light is not an object"],
    [{ light: { size: 80 } }, '"size". Use one of bytes, fields, types'],
    [{ light: { bytes: 48 } }, "A light has 48 bytes, but its field innerAngle ends at byte 52"],
    [{ material: { fields: { colour: 0 } } }, '"colour". Use one of color'],
    [{ material: { fields: { color: { offset: 0, type: "f16" } } } }, 'no number type "f16"'],
    [{ light: { types: ["sun"] } }, 'no light type "sun"'],
  ])("%j is refused", (layouts, message) => expect(() => deserializeFrame(WHOLE, layouts)).toThrow(message));
});

test("what the format cannot hold is not written", () => {
  const { viewports, groups } = deserializeFrame(WHOLE);
  const writing = (changes) => () => serializeFrame({ id: 1, viewports, ...changes });
  expect(writing({ id: -1 })).toThrow("The frame's id is -1");
  expect(writing({ viewports: [{ ...viewports[0], view: [1] }] })).toThrow("view has 1 numbers. Give 16");
  expect(writing({ groups: [{ ...groups[0], materials: [0] }] })).toThrow(
    "transforms has 32 numbers. Give 16",
  );
  expect(writing({ groups: [{ ...groups[0], pass: "glass" }] })).toThrow('no pass "glass"');
  expect(
    writing({ resources: { textures: [{ id: 1, width: 2, height: 2, pixels: new Uint8Array(12) }] } }),
  ).toThrow("Give 16");
});

test("input is taken only in its known shapes, and with nothing more", () => {
  const decode = (text) => decodeInput(Buffer.from(text));
  expect(decode('{"type":"keyup","code":"KeyA","key":"a","more":1}')).toEqual({
    type: "keyup",
    code: "KeyA",
    key: "a",
  });
  const bad = [
    "",
    "null",
    "7",
    '{"type":"constructor"}',
    '{"type":"resize","width":1e9,"height":1}',
    '{"type":"wheel","viewport":0,"x":1e999,"y":0,"buttons":0,"deltaY":0}',
  ];
  expect(bad.map(decode)).toEqual(bad.map(() => undefined));
});
