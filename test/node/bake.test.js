import { readFileSync } from "node:fs";
import fc from "fast-check";
import * as THREE from "three";
import { describe, expect, test } from "vitest";
import { checkReferences } from "../../src/cli/bake/assemble.ts";
import { bakeNavMesh, readLevel } from "../../src/cli/bake/index.ts";
import { Recast } from "../../src/cli/bake/recast.ts";
import { DetourTile } from "../../src/shared/nav/detour-tile.ts";
import { block, bounds, CRYPT, CRYPT_SIDECAR, floor, town } from "../support/levels.js";
import { failure, sample } from "./support/baking.js";
import { openInDetour } from "./support/bare-detour.ts";

const open = async (level, sidecar) => openInDetour((await bakeNavMesh(level, sidecar)).bytes);
const [WEST, EAST, LEDGE] = [
  [-9, 0, 0],
  [8, 0, 0],
  [16, 1, 0],
];

test("the default settings give the reference paths", async (context) => {
  const { meshes } = JSON.parse(readFileSync(sample(context, "nav/paths.json"), "utf8"));
  expect(meshes).toHaveLength(2);
  for (const { file, triangles, queries } of meshes) {
    const baked = await bakeNavMesh(await readLevel(sample(context, `nav/${file}`)));
    expect(baked).toMatchObject({ triangles, warnings: [] });
    const mesh = await openInDetour(baked.bytes);
    for (const { from, to, status, length } of queries) {
      const path = mesh.path(from, to);
      expect(path.status).toBe(status);
      expect(Math.abs(path.length / length - 1)).toBeLessThan(0.05);
    }
  }
});

describe.each([
  ["one tile", undefined],
  ["many tiles", 5],
])("in %s", (_, tileSize) => {
  test("closing a door closes neither room", async () => {
    const mesh = await open(CRYPT, { ...CRYPT_SIDECAR, tileSize });
    expect(mesh.nav.tiles.length > 1).toBe(tileSize !== undefined);
    expect(mesh.path(WEST, EAST).status).toBe("complete");
    mesh.close("door");
    expect(mesh.path(WEST, EAST).status).toBe("partial");
    expect(mesh.path([-1.5, 0, -4], [-1.5, 0, 4])).toMatchObject({
      status: "complete",
      length: expect.closeTo(8, 0),
    });
  });

  test("a link keeps its id and direction, and closes with its group", async () => {
    const mesh = await open(CRYPT, { ...CRYPT_SIDECAR, tileSize });
    expect(mesh.path(EAST, LEDGE)).toMatchObject({ status: "complete", links: [7] });
    expect(mesh.path(LEDGE, EAST).status).toBe("partial");
    mesh.close("jump");
    expect(mesh.path(EAST, LEDGE).status).toBe("partial");
  });

  test("paths go round a costly area, and keep the agent's radius from an obstacle", async () => {
    const pit = { name: "pit", walkable: false, bounds: bounds([4, 0, -1], [6, 0, 1]) };
    const mesh = await open(CRYPT, { tileSize, areaOverrides: [...CRYPT_SIDECAR.areaOverrides, pit] });
    expect([mesh.areaAt([-5, 0, 0]), mesh.areaAt(WEST)]).toEqual(["water", "ground"]);
    expect(mesh.path(WEST, [-2, 0, 0]).length).toBeGreaterThan(8);
    expect([3, 4, 5].map((x) => mesh.isOnMesh([x, 0, 0]))).toEqual([true, false, false]);
  });
});

describe("route groups", () => {
  const between = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((value) => value / 100);

  test("any band across a hall closes it, and holds only what is within two cells of its bounds", async () => {
    const band = fc.tuple(between(3, 9), between(0, 2));
    const box = fc.tuple(between(2, 9), between(0, 6), between(0, 3), between(0, 3));
    const closes = async ([x, width], boxes, tileSize) => {
      const routeGroups = [[x, -1, width, 9], ...boxes].map(([x, z, width, depth], index) => ({
        name: `${index}`,
        bounds: bounds([x, 0, z], [x + width, 2, z + depth]),
      }));
      const mesh = await open(floor(0, 0, 14, 7), { routeGroups, tileSize });
      for (let z = 1; z <= 6; z++) expect(mesh.path([1, 0, z], [13, 0, 7 - z]).status).toBe("complete");
      mesh.close("0");
      expect(mesh.path([1, 0, 3], [13, 0, 3]).status).toBe("partial");
      for (const { tile, polygon } of mesh.nav.groups[0].polygons) {
        for (const [cornerX] of new DetourTile(mesh.nav.tiles[tile]).cornersOf(polygon)) {
          expect(Math.abs(cornerX - x - width / 2)).toBeLessThan(width / 2 + 0.301);
        }
      }
    };
    const tileSize = fc.constantFrom(undefined, 3, 5);
    await fc.assert(fc.asyncProperty(band, fc.array(box, { maxLength: 6 }), tileSize, closes), {
      seed: 1,
      numRuns: 60,
    });
  });

  test("a group holds only the storey that its bounds do", async () => {
    const routeGroups = [{ name: "upstairs", bounds: bounds([4, 2.5, -1], [6, 5, 9]) }];
    const mesh = await open(floor(0, 0, 10, 5) + floor(0, 0, 10, 5, 3), { routeGroups });
    mesh.close("upstairs");
    expect([0, 3].map((y) => mesh.path([1, y, 2], [9, y, 2]).status)).toEqual(["complete", "partial"]);
  });

  const squares = (side, step) =>
    Array.from({ length: side * side }, (_, index) => {
      const [x, z] = [1 + step * (index % side), 1 + step * Math.floor(index / side)];
      return { name: `${index}`, bounds: bounds([x, 0, z], [x + 1.2 * step, 1, z + 1.2 * step]) };
    });

  test("1,024 may overlap", async () => {
    const mesh = await open(floor(0, 0, 100, 100), { routeGroups: squares(32, 3) });
    expect(mesh.nav.groups.filter(({ polygons }) => polygons.length > 0)).toHaveLength(1024);
    mesh.close("33");
    expect([mesh.isOnMesh([5.5, 0, 5.5]), mesh.isOnMesh([8.5, 0, 5.5])]).toEqual([false, true]);
    expect(mesh.path([2, 0, 2], [95, 0, 95]).status).toBe("complete");
  });

  test("too many in one tile are refused, with a fix that works", async () => {
    const [level, routeGroups] = [floor(0, 0, 20, 20), squares(12, 1.5)];
    await expect(bakeNavMesh(level, { routeGroups })).rejects.toMatchObject(
      failure("level-too-large", /Set tileSize/),
    );
    expect((await bakeNavMesh(level, { routeGroups, tileSize: 6 })).warnings).toEqual([]);
  });
});

describe("links", () => {
  test("one longer than a tile still connects, both ways", async () => {
    const offMeshLinks = [{ id: 4_000_000_000, start: [2, 0, 2], end: [62, 9, 2] }];
    const mesh = await open(floor(0, 0, 5, 5) + floor(60, 0, 65, 5, 9), { tileSize: 4, offMeshLinks });
    expect(mesh.path([1, 0, 1], [63, 9, 3])).toMatchObject({ status: "complete", links: [4_000_000_000] });
    expect(mesh.path([63, 9, 3], [1, 0, 1]).status).toBe("complete");
  });

  test("many may leave one small tile", async () => {
    const offMeshLinks = Array.from({ length: 30 }, (_, index) => ({
      id: index + 1,
      start: [7, 0, 2],
      end: [12, 0, 2],
    }));
    const routeGroups = offMeshLinks.map(({ id }) => ({ name: `${id}`, linkIds: [id] }));
    const mesh = await open(floor(0, 0, 8, 4) + floor(11, 0, 15, 4), {
      tileSize: 9,
      offMeshLinks,
      routeGroups,
    });
    for (const { id } of offMeshLinks) {
      mesh.close(...routeGroups.map(({ name }) => name).filter((name) => name !== `${id}`));
      expect([mesh.path([2, 0, 2], [13, 0, 2]).links, mesh.path([13, 0, 2], [2, 0, 2]).links]).toEqual([
        [id],
        [id],
      ]);
    }
  });

  test("an end in one tile finds the mesh in the next", async () => {
    const offMeshLinks = [{ id: 1, start: [2, 0, 2], end: [8.9, 0, 2] }];
    const mesh = await open(floor(0, 0, 4, 4) + floor(8.8, 0, 14, 4), { tileSize: 9, offMeshLinks });
    expect(mesh.path([2, 0, 2], [12, 0, 2])).toMatchObject({ status: "complete", links: [1] });
  });
});

test("it warns of links that touch no polygon, and of boxes that select nothing", async () => {
  const sky = bounds([0, 20, 0], [5, 25, 5]);
  const { warnings, bytes } = await bakeNavMesh(CRYPT, {
    offMeshLinks: [{ id: 3, start: EAST, end: [900, 0, 0] }],
    areaOverrides: [
      { name: "cloud", bounds: sky },
      { name: "mud", cost: 5 },
      { name: "ground", cost: 2 },
    ],
    routeGroups: [
      { name: "hatch", bounds: sky },
      { name: "leap", linkIds: [3] },
    ],
  });
  expect(warnings).toEqual(
    [
      /^Link 3 touches no polygon .* its end \[900, 0, 0\]/,
      /"cloud", covers no floor/,
      /"mud" is nowhere/,
      /"hatch" selects nothing/,
      /"leap" selects nothing/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await openInDetour(bytes)).nav.links).toEqual([]);
});

test("includedNodes selects by name, and suggests the nearest", async () => {
  const mesh = await open(CRYPT, { includedNodes: ["floor"] });
  expect([mesh.isOnMesh([0, 0, 4]), mesh.isOnMesh(LEDGE)]).toEqual([true, false]);
  await expect(bakeNavMesh(CRYPT, { includedNodes: ["floor", "wals"] })).rejects.toThrow(
    'Did you mean "walls"?',
  );
});

test("a platform of 2 m is kept, unless minIslandArea says otherwise", async () => {
  const level = floor(0, 0, 9, 9) + floor(12, 0, 14, 2);
  expect((await open(level)).isOnMesh([13, 0, 1])).toBe(true);
  expect((await open(level, { minIslandArea: 4 })).isOnMesh([13, 0, 1])).toBe(false);
});

describe.each([undefined, 5])("reachableFrom, with tiles of %s m", (tileSize) => {
  const level = block(-20, -6, -12, 6) + floor(-22, -6, -10, 6) + CRYPT;
  const [INSIDE, ROOF] = [
    [-16, 0, 0],
    [-16, 3, 0],
  ];
  const from = (...reachableFrom) => ({ ...CRYPT_SIDECAR, tileSize, reachableFrom });

  test("drops roofs and the insides of solids, and keeps what is behind doors and links", async () => {
    const [whole, kept] = [await open(level, from()), await open(level, from(WEST))];
    expect([INSIDE, ROOF].map(whole.isOnMesh)).toEqual([true, true]);
    expect([INSIDE, ROOF].map(kept.isOnMesh)).toEqual([false, false]);
    expect(kept.path(WEST, LEDGE)).toEqual({ ...whole.path(WEST, LEDGE), status: "complete", links: [7] });
    expect([kept.areaAt([-5, 0, 0]), kept.areaAt(EAST)]).toEqual(["water", "ground"]);
    kept.close("door");
    expect(kept.path(WEST, EAST).status).toBe("partial");
  });

  test("follows a link only its own way, and refuses a point off the mesh", async () => {
    const { bytes, warnings } = await bakeNavMesh(level, from(LEDGE, ROOF));
    expect([LEDGE, ROOF, EAST].map((await openInDetour(bytes)).isOnMesh)).toEqual([true, true, false]);
    expect(warnings[0]).toMatch(/^Link 7 cannot be reached/);
    await expect(bakeNavMesh(level, from(WEST, [0, 50, 0]))).rejects.toThrow("reachableFrom[1], [0, 50, 0]");
  });
});

describe("an empty result says why, and its advice works", () => {
  const remap = (text, move) =>
    text.replace(/^v (.*)/gm, (_, xyz) => `v ${move(...xyz.split(" ").map(Number)).join(" ")}`);
  const room = floor(0, 0, 10, 10);
  const zUp = (x, y, z) => [x, -z, y];

  test.each([
    [
      "winding",
      remap(room, (x, y, z) => [-x, y, z]),
      /faces point down.*"flipFaces": true/,
      { model: { flipFaces: true } },
    ],
    ["Z up", remap(room, zUp), /Z up.*"up": "z"/, { model: { up: "z" } }],
    [
      "a scale too small",
      floor(0, 0, 0.1, 0.1),
      /only 0.1 x 0 x 0.1 m.*centimetres.*"scale": 100/,
      { model: { scale: 100 } },
    ],
    ["the cells", room, /cells of 5 m are too coarse/, {}, { cell: { size: 5 } }],
    ["the agent", floor(0, 0, 30, 1), /agent is too large.*agent.radius/, { agent: { radius: 0.1 } }],
    [
      "the slope",
      remap(room, (x, _, z) => [x, 2 * z, z]),
      /slopes 63.4 degrees.*maxSlope/,
      { agent: { maxSlope: 70, maxClimb: 1 } },
    ],
  ])("%s", async (_, level, message, advice, sidecar) => {
    await expect(bakeNavMesh(level, sidecar)).rejects.toMatchObject(failure("nothing-walkable", message));
    expect((await bakeNavMesh(level, advice)).polygons).toBeGreaterThan(0);
  });

  test("a Z-up level whose walls happen to bake is warned of", async () => {
    const { warnings } = await bakeNavMesh(remap(floor(0, 0, 20, 20) + block(5, 5, 12, 12, 4), zUp));
    expect(warnings).toEqual([expect.stringMatching(/Z up/)]);
  });

  test("a level in centimetres is warned of at its first tile", async () => {
    const [stop, heard] = [new AbortController(), []];
    const options = {
      signal: stop.signal,
      onProgress: () => stop.abort(),
      onWarning: (it) => heard.push(it),
    };
    await expect(bakeNavMesh(floor(0, 0, 1000, 1000), {}, options)).rejects.toMatchObject({
      code: "cancelled",
    });
    expect(heard).toEqual([expect.stringContaining("centimetres")]);
  });

  test("an agent in centimetres", async () => {
    const baking = bakeNavMesh(room, { agent: { height: 180 } });
    await expect(baking).rejects.toMatchObject(failure("bad-argument", /agent.height is 180 m.*in metres/));
  });
});

describe("limits", () => {
  test("5 km in cells of 0.1 m is refused before any tile, with a size that is accepted", async () => {
    const level = floor(0, 0, 5000, 5000);
    const tiles = [];
    const error = await bakeNavMesh(
      level,
      { cell: { size: 0.1 } },
      { onProgress: (done) => tiles.push(done) },
    ).catch((it) => it);
    expect(error).toMatchObject(failure("level-too-large", /5000 x 0 x 5000 m.*centimetres/));
    expect(tiles).toEqual([]);

    const size = Number(error.fix.match(/cell.size to ([\d.]+)/)[1]);
    const stop = new AbortController();
    const baking = bakeNavMesh(
      level,
      { cell: { size } },
      { signal: stop.signal, onProgress: () => stop.abort() },
    );
    await expect(baking).rejects.toMatchObject({ code: "cancelled" });
    expect((await bakeNavMesh(floor(0, 0, 10, 10))).polygons).toBeGreaterThan(0);
  });

  test.each([
    ["a vast floor", floor(0, 0, 1e12, 1e12), {}, /cell.size/],
    ["many storeys", floor(0, 0, 900, 900).repeat(20), {}, /720 million cells/],
    [
      "fifty storeys in one vast tile",
      Array.from({ length: 50 }, (_, storey) => floor(0, 0, 300, 300, 3 * storey)).join(""),
      { tileSize: 305 },
      /200 million cells of floor in one tile.*Set tileSize to 19/,
    ],
    ["a distant floor", floor(1e5, 0, 1e5 + 10, 10), {}, /from the origin/],
    ["a tall tile", floor(0, 0, 9, 9) + floor(0, 0, 9, 9, 2000), {}, /cell.height/],
    [
      "a long link",
      floor(0, 0, 900, 5),
      { offMeshLinks: [{ id: 5, start: [1, 0, 1], end: [800, 0, 1] }] },
      /Link 5/,
    ],
  ])("%s is refused", async (_, level, sidecar, message) => {
    await expect(bakeNavMesh(level, sidecar)).rejects.toMatchObject(failure("level-too-large", message));
  });

  test.each([0, 8])(
    "with %i MiB of WebAssembly memory left, a bake fails and the next works",
    async (spare) => {
      const level = floor(0, 0, 100, 100);
      const { bytes } = await bakeNavMesh(level);
      const { wasm } = await Recast.load();
      const reserve = wasm._malloc(spare * 2 ** 20);
      for (let size = 2 ** 28; size >= 4096; size /= 2) while (wasm._malloc(size));
      wasm._free(reserve);
      await expect(bakeNavMesh(level)).rejects.toMatchObject({ code: "level-too-large" });
      expect((await bakeNavMesh(level)).bytes).toEqual(bytes);
    },
  );

  test("tiles and polygons must fit in a reference together", () => {
    expect(() => checkReferences("It", 4096, 1024)).not.toThrow();
    expect(() => checkReferences("It", 4097, 1024)).toThrow(/32-bit references can name only 512/);
  });
});

test("bakes give the same bytes, and hold on to no WebAssembly memory, even if cancelled or side by side", async () => {
  const sidecar = { ...CRYPT_SIDECAR, tileSize: 6 };
  const { wasm } = await Recast.load();
  /** Anything that is not freed moves where the next allocations go. */
  const probe = () => {
    const blocks = Array.from({ length: 4096 }, () => wasm._malloc(256));
    for (const each of blocks) wasm._free(each);
    return Math.max(...blocks);
  };
  const first = await bakeNavMesh(CRYPT, sidecar);
  const before = probe();
  for (let round = 0; round < 8; round++) {
    const stop = new AbortController();
    const cancelled = bakeNavMesh(
      town(2).obj,
      { tileSize: 6 },
      { signal: stop.signal, onProgress: () => stop.abort() },
    );
    const [again, code] = await Promise.all([
      bakeNavMesh(CRYPT, sidecar),
      cancelled.catch(({ code }) => code),
    ]);
    expect([again.bytes, code]).toEqual([first.bytes, "cancelled"]);
  }
  expect(probe()).toBe(before);
});

describe("three.js", () => {
  const slab = () => new THREE.PlaneGeometry(6, 6).rotateX(-Math.PI / 2);

  test("interleaved attributes give the same mesh as plain ones", async () => {
    const geometry = slab();
    const { position } = geometry.attributes;
    const woven = [0, 1, 2, 3].flatMap((at) => [
      9,
      9,
      position.getX(at),
      position.getY(at),
      position.getZ(at),
    ]);
    const plain = await bakeNavMesh({ positions: position.array, indices: geometry.index.array });
    const buffer = new THREE.InterleavedBuffer(new Float32Array(woven), 5);
    geometry.setAttribute("position", new THREE.InterleavedBufferAttribute(buffer, 3, 2));
    expect((await bakeNavMesh(new THREE.Mesh(geometry))).bytes).toEqual(plain.bytes);
  });

  test("instances, parents, mirrors and names all count", async () => {
    const instances = new THREE.InstancedMesh(slab(), undefined, 2);
    instances.setMatrixAt(1, new THREE.Matrix4().makeTranslation(10, 0, 0));
    const wing = Object.assign(new THREE.Group().add(instances), { name: "wing" });
    wing.position.set(0, 2, 20);
    wing.scale.x = -1;
    const scene = new THREE.Scene().add(
      wing,
      new THREE.Mesh(slab().toNonIndexed()),
      new THREE.Points(slab()),
    );
    const places = [
      [0, 2, 20],
      [-10, 2, 20],
      [10, 2, 20],
      [0, 0, 0],
    ];
    expect(places.map((await open(scene)).isOnMesh)).toEqual([true, true, false, true]);
    expect(places.map((await open(scene, { includedNodes: ["wing"] })).isOnMesh)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

test.each([
  ["level.obj", /readLevel\(path\)/],
  [null, /The level is null/],
  [{ positions: [0, 0, 0, 1, 0, 0, 0, 0, 1], indices: [0, 1, 3] }, /index 3 at place 2, but only 3 vertices/],
  [{ positions: [0, 0, 0, 1, 0, 0, 0, Number.NaN, 1] }, /vertex 2 .* not finite/],
  [{ positions: [0, 0, 0, 1] }, /4 numbers/],
])("the level %j is refused", async (level, message) => {
  await expect(bakeNavMesh(level)).rejects.toMatchObject(failure("bad-argument", message));
});

test("a spiral ramp can be walked from its foot to its top", async () => {
  const at = (step, radius) => [radius * Math.sin(step / 4), step / 9, radius * Math.cos(step / 4)];
  const positions = Array.from({ length: 80 }, (_, step) =>
    [
      [0, 0.5],
      [0, 5],
      [1, 5],
      [0, 0.5],
      [1, 5],
      [1, 0.5],
    ].flatMap(([ahead, radius]) => at(step + ahead, radius)),
  ).flat();
  expect((await open({ positions })).path(at(2, 3), at(78, 3)).status).toBe("complete");
});
