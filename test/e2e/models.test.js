import { readFileSync } from "node:fs";
import draco3d from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { moduleScript } from "../../src/cli/dev/html.ts";
import { startStaticServer } from "../../src/server/http/static-server.ts";
import { temporaryFolder } from "../node/support/processes.ts";
import { Fbx } from "../support/models/fbx.js";
import { banner, Gltf } from "../support/models/gltf.js";
import { png, QUARTERS, quarters } from "../support/models/images.js";

const SMALL = png(16, 16, quarters);
const UPRIGHT = ["red", "green", "blue", "white"];
const requests = [];
const logged = [];
let files, server, browser, page;

async function picture({ image = SMALL, type, extension } = {}) {
  const file = new Gltf();
  if (extension) file.extension(extension).setRequired(true);
  const material = file.unlit("Picture").setBaseColorTexture(file.texture(image, type));
  file.node("Picture", file.sheet({ cuts: 8, material }));
  await MeshoptEncoder.ready;
  const draco = extension?.includes("draco") && (await draco3d.createEncoderModule());
  return file.glb({ "draco3d.encoder": draco, "meshopt.encoder": MeshoptEncoder });
}

function fbxPicture(map) {
  const file = new Fbx({ UnitScaleFactor: 1 });
  file.model("Picture", {
    parts: [file.sheet({ side: 200 }), file.material("Picture", { DiffuseColor: map })],
  });
  return file;
}

/** 8 x 8, with its rows from the bottom, as blue, green and red. */
function tga() {
  const pixels = Array.from({ length: 64 }, (_, at) =>
    quarters((at % 8) / 8, 0.9 - (at >> 3) / 8).toReversed(),
  );
  return Buffer.from([0, 0, 2, ...Array(9).fill(0), 8, 0, 8, 0, 24, 0, ...pixels.flat()]);
}

const ktx2 = (image) => picture({ image, type: "image/ktx2", extension: "KHR_texture_basisu" });
const fixture = (kind) => readFileSync(`test/fixtures/quarters-${kind}.ktx2`);
const PICTURES = {
  // Too large to be uploaded in one piece.
  "large.GLB": () => picture({ image: png(1024, 2100, (u, v) => QUARTERS[(u >= 0.5) + 2 * (v >= 0.5)]) }),
  "draco.glb": () => picture({ extension: "KHR_draco_mesh_compression" }),
  "meshopt.glb": () => picture({ extension: "EXT_meshopt_compression" }),
  "etc1s.glb": () => ktx2(fixture("etc1s")),
  "uastc.glb": () => ktx2(fixture("uastc")),
  "embedded.fbx": () => fbxPicture({ path: "a.png", content: SMALL }).binary(),
  "text.FBX": () => fbxPicture({ path: "a.png", content: SMALL }).text(),
  "Modèles 3D/apart.fbx": () => fbxPicture({ path: "..\\Peaux été\\Skin 1.TGA" }).binary(),
};

beforeAll(async () => {
  ({ files } = await bundlePage({ entry: "test/e2e/pages/models.js", sourcemap: false }));
  files.set("index.html", `<!doctype html><link rel="icon" href="data:,">${moduleScript("/models.js")}`);
  for (const [name, make] of Object.entries(PICTURES)) files.set(name, await make());
  files.set("Peaux été/Skin 1.TGA", tga()).set("banner.vrm", await banner().glb());
  files.set("missing.fbx", fbxPicture({ path: "gone.png" }).binary());
  files.set("spoilt.glb", await ktx2(fixture("etc1s").subarray(0, 200)));
  const draco = Buffer.from(files.get("draco.glb"));
  files.set("spoilt-draco.glb", draco.fill(0xff, draco.indexOf("DRACO") + 11, draco.indexOf("DRACO") + 40));
  const meshes = [{ primitives: [{ attributes: {}, mode: 7 }] }];
  files.set(
    "twice.gltf",
    JSON.stringify({ asset: { version: "2.0" }, nodes: [{ mesh: 0, name: 5 }], meshes }),
  );
  server = await startStaticServer({ files, handle });
  browser = await launchBrowser();
  page = await browser.newPage({ viewport: { width: 100, height: 100 } });
  page.on("pageerror", (error) => logged.push(error.message));
  page.on("console", (message) => message.type() === "error" && logged.push(message.text()));
  await page.goto(server.url);
});

afterAll(async () => {
  await browser?.close();
  await server?.close();
});

/** /stalled.glb starts and never ends; /dropped.glb breaks off. */
function handle(request, response) {
  const noted = { path: request.url, isClosed: false };
  requests.push(noted);
  response.on("close", () => Object.assign(noted, { isClosed: true }));
  if (!/stalled|dropped/.test(request.url)) return false;
  response
    .setHeader("Content-Length", 1e6)
    .write(Buffer.alloc(5000), () => /dropped/.test(request.url) && response.destroy());
  return true;
}

describe.for(["webgpu", "webgl2"])("on %s", (backend) => {
  beforeAll(async () => {
    logged.length = 0;
    await page.evaluate(async (backend) => Object.assign(globalThis, await openStage(backend)) && 0, backend);
    return async () => {
      await page.evaluate(() => runtime.dispose());
      expect(await page.evaluate(() => workers())).toEqual([]);
      expect(logged.filter((text) => !/Device Lost|404|KTX2/.test(text))).toEqual([]);
    };
  });

  test("every kind of file is drawn upright, is drawn again after the GPU is lost, and is freed", async () => {
    const seen = await page.evaluate(async (names) => {
      const inUse = () => ["geometries", "textures"].map((kind) => runtime.renderer.info.memory[kind]);
      const models = await Promise.all(names.map((name) => load(name)));
      const places = models.map((_, index) => [2.5 * (index % 3) - 2.5, 2.5 * Math.floor(index / 3) - 2.5]);
      for (const [index, { scene }] of models.entries())
        runtime.scene.add(scene) && scene.position.set(...places[index], 0);
      const corners = places.flatMap(([x, y]) =>
        [0.5, -0.5].flatMap((up) => [
          [x - 0.5, y + up],
          [x + 0.5, y + up],
        ]),
      );
      const before = await coloursAt(...corners);

      await loseGpu(runtime);
      const after = await coloursAt(...corners);

      const loaded = inUse();
      for (const model of models) model.dispose();
      const cleared = await coloursAt(corners[0]);
      const freed = inUse().map((count, kind) => loaded[kind] - count);
      const isCompressed = models.map(({ materials }) => materials[0].map.isCompressedTexture === true);
      return {
        before,
        after,
        cleared,
        freed,
        isCompressed,
        warnings: models.flatMap(({ warnings }) => warnings),
      };
    }, Object.keys(PICTURES));

    const upright = Object.keys(PICTURES).flatMap(() => UPRIGHT);
    const isCompressed = Object.keys(PICTURES).map((name) => name === "etc1s.glb");
    expect(seen).toEqual({
      before: upright,
      after: upright,
      cleared: ["black"],
      freed: [8, 8],
      isCompressed,
      warnings: [],
    });
  });

  test("a model that loads between frames shows in none, and its first frame builds no shader", async () => {
    const seen = await page.evaluate(async () => {
      const sun = Object.assign(new THREE.DirectionalLight(), { castShadow: true });
      sun.shadow.mapSize.setScalar(16);
      const floor = new THREE.Mesh(new THREE.PlaneGeometry(0.1, 0.1), new THREE.MeshLambertMaterial());
      runtime.scene.add(sun, Object.assign(floor, { receiveShadow: true }));
      await coloursAt();
      const { info } = runtime.renderer;
      const triangles = new Set();
      const { render } = runtime;
      runtime.render = () => {
        const before = info.render.triangles;
        render();
        triangles.add(info.render.triangles - before);
      };
      runtime.start();
      const model = await load("banner.vrm");
      runtime.stop();
      runtime.render = render;

      const [programs, children] = [info.memory.programs, runtime.scene.children.length];
      const copy = model.instantiate();
      runtime.scene.add(model.scene, copy.scene);
      copy.scene.position.y = -2.5;
      new THREE.AnimationMixer(copy.scene).clipAction(copy.clip("Lean")).play().getMixer().update(0.5);
      const colours = await coloursAt([0.5, 0.7], [2.3, 0.7], [0, -1.8], [2.3, -1.8]);
      const built = info.memory.programs - programs;
      model.dispose();
      runtime.scene.remove(sun, floor);
      return { frameKinds: triangles.size, children, colours, built, hasPrograms: programs > 0 };
    });
    expect(seen).toEqual({
      frameKinds: 1,
      children: 3,
      colours: ["green", "black", "black", "green"],
      built: 0,
      hasPrograms: true,
    });
  });

  test("1,000 copies of a model are drawn as cheaply as one", async () => {
    const [one, many] = await page.evaluate(async () => {
      const [instancing, model] = [autoInstance(runtime), await load("embedded.fbx")];
      const { render } = runtime.renderer.info;
      const drawn = async () => {
        const [colour] = await coloursAt([2.5, 0.5]);
        return { colour, draws: render.drawCalls, triangles: render.triangles };
      };
      runtime.scene.add(model.scene);
      const one = await drawn();
      for (let copy = 1; copy < 1000; copy++)
        runtime.scene.add(model.instantiate().scene.translateX(copy === 999 ? 3 : -3));
      const many = await drawn();
      model.dispose();
      instancing.dispose();
      return [one, many];
    });
    expect(one.colour).toBe("black");
    expect(many).toEqual({ colour: "red", draws: one.draws, triangles: one.triangles + 2 * 999 });
  });

  test("a texture that is missing or spoilt is a warning and a checker", async () => {
    for (const [name, reason] of [
      ["missing.fbx", '"gone.png" cannot be read (it is not there)'],
      ["spoilt.glb", "0 cannot be read (its KTX2 data is damaged"],
    ]) {
      const seen = await page.evaluate(async (name) => {
        const model = await load(name);
        runtime.scene.add(model.scene);
        const colours = await coloursAt([0.125, 0.125], [0.375, 0.125]);
        model.dispose();
        return [colours.sort(), model.warnings];
      }, name);
      expect(seen).toEqual([
        ["black", "magenta"],
        [expect.stringContaining(`${name}: the texture ${reason}`)],
      ]);
    }
  });
});

describe("loading", () => {
  beforeAll(() => page.evaluate(async () => Object.assign(globalThis, await openStage("webgl2")) && 0));
  const requestsFor = (name) => requests.filter(({ path }) => path === `/${name}`);

  test("loads of one address share a fetch and their geometry, until the last is disposed", async () => {
    requests.length = 0;
    const seen = await page.evaluate(async () => {
      const [stop, progress] = [new AbortController(), []];
      const cancelled = outcomeOf(load("draco.glb", { signal: stop.signal }));
      const loading = load("./draco.glb", { onProgress: (news) => progress.push(news) });
      stop.abort();
      const [first, second] = [await loading, await load(new URL("draco.glb", location))];
      const [one, other] = [first.node("Picture"), second.node("Picture")];
      const { image } = one.material.map;
      first.dispose();
      first.dispose();
      await coloursAt();
      const widths = [image.width];
      second.dispose();
      await coloursAt();
      return {
        cancelled: await cancelled,
        progress,
        shared: [one === other, one.geometry === other.geometry],
        widths: [...widths, image.width],
      };
    });
    expect(seen).toMatchObject({ shared: [false, true], widths: [16, 0] });
    expect(seen.cancelled).toMatch("cancelled: Loading draco.glb was cancelled.");
    expect(requestsFor("draco.glb")).toHaveLength(1);
    const fractions = seen.progress.map(({ fraction }) => fraction);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect([...new Set(seen.progress.map(({ stage }) => stage))]).toEqual(["download", "parse", "prepare"]);
    expect(seen.progress.at(-1)).toEqual({
      stage: "prepare",
      fraction: 1,
      bytes: files.get("draco.glb").length,
    });
  });

  test("cancelling at any stage ends the load, and closes its connection", async () => {
    const outcomes = await page.evaluate(async () => {
      const cancelAt = (name, wanted) => {
        const stop = new AbortController();
        const onProgress = ({ stage }) => stage === wanted && stop.abort();
        return outcomeOf(load(name, { signal: stop.signal, onProgress }));
      };
      const early = await cancelAt("stalled.glb", "download");
      return [
        early,
        await cancelAt("large.GLB", "parse"),
        await cancelAt("large.GLB", "prepare"),
        await cancelAt("large.GLB"),
      ];
    });
    expect(outcomes.map((outcome) => outcome.split(":")[0])).toEqual([
      "cancelled",
      "cancelled",
      "cancelled",
      "loaded",
    ]);
    await expect.poll(() => requestsFor("stalled.glb")[0].isClosed).toBe(true);
  });

  test("bytes and files load too, and stay whole", async () => {
    const seen = await page.evaluate(async () => {
      const bytes = await (await fetch("banner.vrm")).arrayBuffer();
      const models = await Promise.all([load(bytes), load(new Blob([bytes]))]);
      const cut = await outcomeOf(load(new File([bytes.slice(0, 99)], "dropped in.glb")));
      return [models.map(({ triangles }) => triangles), bytes.byteLength, cut];
    });
    expect(seen).toEqual([
      [2, 2],
      files.get("banner.vrm").length,
      expect.stringMatching("dropped in.glb is not valid glTF"),
    ]);
  });

  test("an FBX from Blender keeps its roughness and metalness, and from elsewhere says what is left out", async () => {
    const file = new Fbx();
    const maps = {
      ShininessExponent: { path: "rough.png", content: SMALL },
      ReflectionFactor: { path: "gone.png" },
    };
    const given = { Shininess: 25, ReflectionFactor: 0.75 };
    const materials = [file.material("Mapped", maps, given), file.material("Plain", {}, given)];
    file.model("Board", { parts: [file.sheet({ cuts: 2, materials: 2 }), ...materials] });
    files.set("maya.fbx", file.binary());
    files.set("blender.fbx", Object.assign(file, { creator: "Blender (stable FBX IO)" }).binary());

    const surfacesOf = (name) =>
      page.evaluate(async (name) => {
        const { materials, warnings } = await load(name);
        const facts = ({ roughness, metalness, roughnessMap: map }) =>
          map ? [roughness, metalness, map.width, map.colorSpace] : [roughness, metalness];
        return [...materials.map(facts), warnings.join()];
      }, name);
    expect(await surfacesOf("blender.fbx")).toEqual([
      [1, 0.75, 16, ""],
      [0.5, 0.75],
      expect.stringMatching(/^blender.fbx: the texture "gone.png" cannot be read [^:]*$/),
    ]);
    expect((await surfacesOf("maya.fbx"))[2]).toMatch("maya.fbx: its ShininessExponent map is left out.");
  });

  test("each failure names the file and the cause", async () => {
    const outcomes = await page.evaluate(() =>
      Promise.all(
        [
          load("none.glb?token=secret"),
          load("dropped.glb"),
          load("index.html"),
          load("twice.gltf"),
          load("spoilt-draco.glb"),
          load("text.FBX", { importers: [gltf] }),
          load("meshopt.glb", { decoders: [] }),
          load("banner.vrm", { importers: gltf }),
          load(undefined),
        ].map(outcomeOf),
      ),
    );
    const expected = [
      "fetch-failed: none.glb cannot be fetched: the server answered 404.",
      "fetch-failed: dropped.glb ",
      "bad-file: index.html is an HTML page, not a model.",
      "bad-file: twice.gltf is not valid glTF",
      "bad-file: spoilt-draco.glb is not valid glTF: its Draco data is damaged",
      'no-importer: text.FBX is FBX, and loadModel was given no importer for that. Add import { fbx } from "skein3d/models/fbx"',
      'Add import { meshopt } from "skein3d/models/meshopt"',
      "bad-argument: loadModel needs",
      "bad-argument: undefined is not a model.",
    ];
    expect(outcomes).toEqual(expected.map((text) => expect.stringContaining(text)));
  });

  test("disposing the runtime ends what is loading, and every worker", async () => {
    const outcomes = await page.evaluate(async () => {
      const loading = outcomeOf(
        load("etc1s.glb", {
          onProgress: ({ stage }) => stage === "parse" && setTimeout(() => runtime.dispose()),
        }),
      );
      return [await loading, await outcomeOf(load("banner.vrm"))];
    });
    expect(outcomes).toEqual([expect.stringMatching(/^disposed/), expect.stringMatching(/^disposed/)]);
    await expect.poll(() => page.evaluate(() => workers())).toEqual([]);
  });
});

test("a bundle holds only the importers and decoders that it asks for, and none on the main thread", async () => {
  const dist = (name) => JSON.stringify(`${process.cwd()}/dist/${name}.js`);
  const folder = temporaryFolder({
    "main.js": `export * from ${dist("models")}; export * from ${dist("models-gltf")};`,
  });
  const bundle = await bundlePage({ entry: `${folder}/main.js`, external: ["three"], sourcemap: false });
  const textOf = (from, name) => Buffer.from(from.get(name)).toString();
  const DECODING = /WebAssembly\.(instantiate|compile)|FBXTreeParser|basis_transcoder|draco_decoder/;

  expect([...bundle.files.keys()]).toEqual(["main.js", "gltf.worker.js"]);
  expect(textOf(bundle.files, "gltf.worker.js")).not.toMatch(DECODING);
  expect(textOf(files, "models.js")).not.toMatch(new RegExp(`${DECODING.source}|GLTFParser`));
  for (const name of ["fbx", "draco", "meshopt", "ktx2"])
    expect(textOf(files, `${name}.worker.js`)).toMatch(DECODING);
});
