import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Document, Logger, NodeIO } from "@gltf-transform/core";
import {
  ALL_EXTENSIONS,
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
} from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import fc from "fast-check";
import { MeshoptEncoder } from "meshoptimizer";
import { describe, expect, test } from "vitest";
import { readLevel } from "../../src/cli/bake/index.ts";
import { faceNormal, gatherLevel } from "../../src/cli/bake/level.ts";
import { readObj } from "../../src/cli/bake/read-obj.ts";
import { readSidecar } from "../../src/cli/bake/read-sidecar.ts";
import { checkSidecar } from "../../src/cli/bake/sidecar.ts";
import { sidecarJsonSchema } from "../../src/cli/bake/sidecar-schema.ts";
import { SkeinError } from "../../src/shared/errors.ts";
import { failure, sample } from "./support/baking.js";
import { REPOSITORY, temporaryFolder } from "./support/processes.ts";

const SOURCE = { name: "level", code: "bad-file" };
const DEFAULTS = checkSidecar({});
const gather = (parts) => gatherLevel(parts, DEFAULTS, SOURCE);
const saved = (name, contents) => join(temporaryFolder({ [name]: contents }), name);
const load = async (name, contents) => gather(await readLevel(saved(name, contents)));

/** The area of each triangle seen from above: below zero if it faces down. */
function upwardAreas({ corners, triangleCount }) {
  return Array.from({ length: triangleCount }, (_, triangle) => {
    const normal = [];
    faceNormal(corners, triangle, normal);
    return normal[1] / 2;
  });
}

describe("OBJ", () => {
  const VERTICES = "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\n";
  const CLEAN = `${VERTICES}f 1 2 3\nf 1 3 4\n`;

  test.each([
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR, and none at the end", CLEAN.trim().replaceAll("\n", "\r")],
    ["a zero byte at the end", `${CLEAN}\0`],
    ["a byte-order mark", `\ufeff${CLEAN}`],
    ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    ["tabs", `\t${CLEAN.replaceAll(" ", " \t")}`],
    ["comments", `# from C:\\levels\\\n${CLEAN.replaceAll("\n", " # note\n")}`],
    ["continued lines", `${VERTICES}f 1 \\\r\n2\\\n3 \\ \n 4 \\`],
    ["a quad of negative indices", `${VERTICES}f -4 -3 -2 -1\nv 9 9 9\n`],
    ["v/vt/vn forms", `${VERTICES}vt 0 0\nvn 0 1 0\nf 1/1 2//1 3/1/1 4//\n`],
    ["vertex colours", CLEAN.replace(/^v .*/gm, "$& 0.5 0.5 1")],
    ["other spellings of numbers", CLEAN.replace("v 4 0 4", "v +4. -.0 0.4E+001").replace("-.0", ".0")],
    ["a missing .mtl, lines and points", `mtllib gone.mtl\nusemtl stone\ns off\n${CLEAN}l 1 2\np 1\n`],
    ["faces before vertices", `f 1 2 3 4\n${VERTICES}`],
  ])("%s reads as the clean file does", async (_, text) => {
    expect((await load("LEVEL.OBJ", text)).corners).toEqual(gather(readObj(CLEAN, SOURCE)).corners);
  });

  test.each([
    [`${VERTICES}\nf 1 \\\n2 9\n`, /level.obj, line 6: the index 9 is out of range/],
    [`${VERTICES}f 1 2 -5\n`, /line 5: the index -5 is out of range/],
    [`${VERTICES}f 0 1 2\n`, /line 5: .*counts vertices from 1/],
    [`${VERTICES}f 1 2`, /line 5: the face has 2 corners/],
    [`${VERTICES}f 1 2 3.5`, /line 5: "3.5" is not an index/],
    ["v 1,5 0 0\n", /line 1: "1,5" .* as 1.5/],
    ["v 0 0 1.#INF\n", /line 1: "1.#INF" is not a finite number/],
    ["v 1 2\n", /line 1: the vertex has 2 numbers/],
    ["", /no vertices and no faces/],
    ["PK\x03\x04\0\0data", /does not begin as OBJ/],
  ])("%j is refused", async (text, message) => {
    await expect(load("level.obj", text)).rejects.toMatchObject(failure("bad-file", message));
  });

  test("a face has the names of its object and its groups", () => {
    const text = `${VERTICES}f 1 2 3\no Box#2\nf 1 2 3\ng east wing # note\nf 1 2 3\no roof\nf 1 2 3\n`;
    expect(readObj(text, SOURCE).map(({ names }) => names)).toEqual([
      ["default"],
      ["Box#2"],
      ["east wing", "east", "wing", "Box#2"],
      ["roof"],
    ]);
  });

  test("any star-shaped face keeps its area and its winding", () => {
    const radii = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 4, maxLength: 24 });
    const keeps = (radii, winding) => {
      const step = (2 * Math.PI) / radii.length;
      const vertices = radii.map(
        (radius, at) => `v ${radius * Math.sin(at * step) * winding} 0 ${radius * Math.cos(at * step)}\n`,
      );
      const areas = upwardAreas(
        gather(readObj(`${vertices.join("")}f ${radii.map((_, at) => at + 1).join(" ")}`, SOURCE)),
      );
      const whole = radii.reduce(
        (sum, radius, at) => sum + (radius * radii.at(at - 1) * Math.sin(step)) / 2,
        0,
      );
      expect(Math.min(...areas.map((area) => winding * area))).toBeGreaterThan(-1e-4);
      expect(areas.reduce((sum, area) => sum + area)).toBeCloseTo(winding * whole, 2);
    };
    fc.assert(fc.property(radii, fc.constantFrom(1, -1), keeps), { seed: 2, numRuns: 300 });
  });

  test("any edit is read as whole triangles, or refused by name", () => {
    const insert = fc.constantFrom(..."fvog#\\/-.e019 \n\r\t\0", "1e999", "");
    const survives = (edits) => {
      const text = edits.reduce(
        (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut),
        CLEAN,
      );
      try {
        expect(gather(readObj(text, SOURCE)).corners.every(Number.isFinite)).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(SkeinError);
        expect(error.message).toMatch(/^level/);
      }
    };
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(2), insert), { maxLength: 5 }), survives),
      { seed: 3, numRuns: 1000 },
    );
  });
});

describe("glTF", () => {
  const SQUARE = [0, 0, 0, 0, 0, 4, 4, 0, 4, 4, 0, 0];

  /** A floor of 4 x 4 m, mirrored and moved by its parent. */
  async function floorFile({ indices = [0, 1, 2, 0, 2, 3], mode = 4, edit = () => {} } = {}) {
    const document = new Document().setLogger(new Logger(Logger.Verbosity.SILENT));
    const buffer = document.createBuffer();
    const accessor = (type, array) =>
      document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
    const primitive = document
      .createPrimitive()
      .setMode(mode)
      .setIndices(accessor("SCALAR", Uint16Array.from(indices)));
    primitive.setAttribute("NORMAL", accessor("VEC3", new Float32Array(12).fill(0.5)));
    primitive.setAttribute("POSITION", accessor("VEC3", Float32Array.from(SQUARE)));
    const node = document.createNode("tiles").setMesh(document.createMesh().addPrimitive(primitive));
    document
      .createScene()
      .addChild(document.createNode("hall").setScale([-1, 1, 1]).setTranslation([0, 2, 0]).addChild(node));
    edit(document, node, accessor);
    await MeshoptEncoder.ready;
    const encoders = {
      "meshopt.encoder": MeshoptEncoder,
      "draco3d.encoder": await draco.createEncoderModule(),
    };
    const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies(encoders);
    return {
      glb: () => io.writeBinary(document),
      gltf: () => io.writeJSON(document, { basename: "the floor" }),
    };
  }
  const packedBy = (Extension) => ({
    edit: (document) => document.createExtension(Extension).setRequired(true),
  });

  test.each([
    ["interleaved triangles", {}],
    ["a strip", { indices: [0, 1, 3, 2], mode: 5 }],
    ["a fan", { indices: [0, 1, 2, 3], mode: 6 }],
    ["Draco", packedBy(KHRDracoMeshCompression)],
    ["meshopt", packedBy(EXTMeshoptCompression)],
  ])("%s in a GLB make the same floor", async (_, options) => {
    const level = await load("FLOOR.GLB", await (await floorFile(options)).glb());
    expect(upwardAreas(level)).toEqual([expect.closeTo(8), expect.closeTo(8)]);
    expect(level.bounds.min).toEqual([expect.closeTo(-4), 2, 0]);
  });

  test("instances are each placed, under the names of their node and its parents", async () => {
    const edit = (document, node, accessor) => {
      const instances = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
      instances.setAttribute("TRANSLATION", accessor("VEC3", Float32Array.of(0, 0, 0, 10, 0, 0)));
      node.setExtension("EXT_mesh_gpu_instancing", instances);
    };
    const parts = await readLevel(saved("floor.glb", await (await floorFile({ edit })).glb()));
    expect(parts[1].names).toEqual(["tiles", "hall"]);
    expect(gather(parts)).toMatchObject({ triangleCount: 4, bounds: { min: [-14, 2, 0] } });
  });

  test("a missing texture does not matter, and damage is named", async () => {
    const file = await floorFile();
    const { json, resources } = await file.gltf();
    const [[name, data]] = Object.entries(resources);
    const read = (changes, files = resources) => {
      const folder = temporaryFolder({
        "a.gltf": `\ufeff${JSON.stringify({ ...json, ...changes })}`,
        ...files,
      });
      return readLevel(join(folder, "a.gltf"));
    };
    const refused = (reading, message) => expect(reading).rejects.toMatchObject(failure("bad-file", message));
    expect(await read({ images: [{ uri: "gone.png" }] })).toHaveLength(1);
    await refused(read({}, {}), /the floor.bin, which .*a.gltf needs: there is no such file/);
    await refused(read({}, { [name]: data.subarray(0, 20) }), /bufferViews\[\d\] runs past the end/);
    await refused(
      read({ accessors: json.accessors.map((each) => ({ ...each, count: 999 })) }),
      /accessors\[0\]/,
    );
    await refused(read({ meshes: [] }), /has mesh 0, which is not there/);
    await refused(load("a.glb", (await file.glb()).subarray(0, 300)), /a.glb .* cut short/);
    await refused(load("a.gltf", '{\n"asset": }'), /a.gltf:2:10: this is not JSON/);
  });
});

test("files from real tools are all read", async (context) => {
  const triangles = {};
  for (const folder of [sample(context, "obj"), sample(context, "gltf")]) {
    for (const file of readdirSync(folder, { recursive: true }).filter((name) =>
      /\.(obj|gltf|glb)$/.test(name),
    )) {
      triangles[file.split(/[\\/]/).at(-1)] = gather(await readLevel(join(folder, file))).triangleCount;
    }
  }
  expect(triangles).toMatchObject({
    "cube.obj": 12,
    "BoxInterleaved.glb": 12,
    "Box With Spaces.gltf": 12,
    "SimpleMeshes.gltf": 2,
    "Fox.glb": 576,
  });
});

describe("the sidecar", () => {
  const read = (text) => readSidecar(saved("level.JSON", text));
  const link = '{ "id": 1, "start": [0, 0, 0], "end": [1, 0, 0] }';

  test("has the documented defaults, in metres and in cells", () => {
    expect(DEFAULTS).toMatchObject({
      agent: { height: 1.8, radius: 0.34, maxClimb: 0.4, maxSlope: 45 },
      cell: { size: 0.15, height: 0.1 },
      agentCells: { height: 18, radius: 3, maxClimb: 4 },
    });
  });

  test("may have a byte-order mark, CRLF, tabs, comments and trailing commas", async () => {
    const text = '\ufeff// note\r\n{\r\n\t"agent": { "radius": 5e-1, /* wide */ },\r\n}\r\n';
    expect(await read(text)).toEqual(checkSidecar({ agent: { radius: 0.5 } }));
  });

  test.each([
    [
      '{\n  "agent": { "raduis": 1 }\n}',
      /level.JSON:2:14: agent.raduis is not a key. Did you mean "radius"\?/,
    ],
    ['{ "route_groups": [] }', /Did you mean "routeGroups"/],
    ['{ "links": [] }', /Did you mean "offMeshLinks"/],
    ['{ "areas": [] }', /Did you mean "areaOverrides"/],
    ['{ "offMeshLinks": [{ "from": [0, 0, 0] }] }', /Did you mean "start"/],
    ['{ "areaOverrides": [{ "name": "road", "cost": 0.5 }] }', /raise the cost of "ground"/],
    ['{ "reachableFrom": [0, 0, 0] }', /Give a list of points/],
    ['{ "cellSize": 1 }', /Did you mean "size", inside "cell"/],
    ['{ "routeGroups": [{ "nmae": "a" }] }', /routeGroups\[0\].nmae is not a key. Did you mean "name"/],
    ['{ "agent": { "xyz": 1 } }', /Use one of "height", "radius"/],
    ['{ "agent": { "radius": "0.3" } }', /agent.radius is "0.3". Give a number/],
    ['{ "cell": { "size": 0 } }', /cell.size is 0. Give at least 0.001/],
    ['{ "offMeshLinks": [{ "id": 1, "start": [0, 0] }] }', /start is a list of 2. Give three numbers/],
    ['{ "routeGroups": [\n{}] }', /:2:1: routeGroups\[0\].name is missing/],
    [`{ "offMeshLinks": [${link}, ${link}] }`, /offMeshLinks\[1\].id is 1, as an earlier/],
    ['{ "routeGroups": [{ "name": "a", "linkIds": [4] }] }', /linkIds\[0\] is 4, which no link has/],
    ['{ "routeGroups": [{ "name": "a" }, { "name": "a" }] }', /routeGroups\[1\].name is "a"/],
    ['{ "routeGroups": [{ "name": "a", "bounds": { "min": [0, 2, 0], "max": [1, 1, 1] } }] }', /min y of 2/],
    ['{ "areaOverrides": [{ "name": "a", "cost": 2 }, { "name": "a", "cost": 3 }] }', /already costs 2/],
    ['{ "cell": {}, "cell": {} }', /:1:15: the key "cell" is given twice/],
    ['{ "cell": {}\n "agent": {} }', /:2:2: this is not JSON \(comma expected/],
    ["", /:1:1: this is not JSON/],
    ["[]", /the top level is a list of 0. Give an object/],
  ])("%j is refused", async (text, message) => {
    await expect(read(text)).rejects.toMatchObject(failure("bad-file", message));
  });

  test("is refused if it nests too deep, or is newer", async () => {
    await expect(read("[".repeat(1e6))).rejects.toMatchObject(failure("bad-file", /nests over 64/));
    await expect(read('{ "schemaVersion": 2, "new": 1 }')).rejects.toMatchObject({ code: "unknown-version" });
  });

  test("has a published schema that is up to date (node scripts/sidecar-schema.mjs)", () => {
    const published = readFileSync(join(REPOSITORY, "public/nav-sidecar.schema.json"), "utf8");
    expect(JSON.parse(published)).toEqual(sidecarJsonSchema());
  });
});
