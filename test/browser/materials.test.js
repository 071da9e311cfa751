import { positionLocal, uniform, uv, vec3, vec4 } from "three/tsl";
import {
  AmbientLight,
  Bone,
  BufferAttribute,
  Color,
  DataTexture,
  DirectionalLight,
  Mesh,
  MeshBasicMaterial,
  MeshBasicNodeMaterial,
  MeshStandardMaterial,
  PlaneGeometry,
  PointLight,
  Skeleton,
  SkinnedMesh,
  SRGBColorSpace,
} from "three/webgpu";
import { describe, expect, test } from "vitest";
import { autoInstance, createDebugLines, manageLights } from "../../src/main/scene/index.ts";
import { loseGpu } from "../support/lose-gpu.js";
import { seededRandom } from "../support/random.js";
import { addWall, differences, place } from "./scene-stage.js";
import { BACKENDS, openStage, square } from "./stage.js";

/** Two texels side by side: left and right in UV0, and bottom and top in the card's UV1. */
function halves(first, second, options) {
  return Object.assign(
    new DataTexture(new Uint8Array([...first, ...second]), 2, 1),
    { needsUpdate: true },
    options,
  );
}

function card(side = 4) {
  const geometry = new PlaneGeometry(side, side);
  return geometry.setAttribute("uv1", new BufferAttribute(new Float32Array([1, 0, 1, 1, 0, 0, 0, 1]), 2));
}

const glass = (color) => new MeshBasicMaterial({ color, transparent: true, opacity: 0.5, depthWrite: false });
/** The sRGB bytes of these linear values, give or take rounding. */
const near = (...linear) =>
  new Color(...linear)
    .convertLinearToSRGB()
    .toArray()
    .map((value) => expect.closeTo(255 * value, -0.6));

/** The sun throws the shadow of (x, y, 5) on the wall at (x - 5, y). */
function addSun(runtime) {
  manageLights(runtime, { shadow: { distance: 60, resolution: 512, normalBias: 0 } });
  place(new DirectionalLight(0xffffff, 3), runtime.scene, 1, 0, 1).castShadow = true;
  return addWall(runtime);
}

describe.each(BACKENDS)("on %s", (backend) => {
  test("every map keeps its UV set and colour space, on an entity as on a mesh", async () => {
    const { runtime, shoot, addChannel } = await openStage(backend);
    const { scene } = runtime;
    const { layer, writer, put } = addChannel();
    place(new DirectionalLight(0xffffff, 1.5), scene, 1, 1, 2).add(new AmbientLight(0xffffff, 1));
    const srgb = { colorSpace: SRGBColorSpace };
    const packed = halves([255, 110, 0, 255], [255, 255, 200, 255]);
    const materials = [
      new MeshBasicMaterial({ map: halves([128, 0, 0, 255], [0, 128, 0, 255], { ...srgb, channel: 1 }) }),
      new MeshBasicMaterial({
        map: halves([128, 0, 0, 255], [0, 128, 0, 255]),
        alphaMap: halves([0, 0, 0, 255], [255, 255, 255, 255], { channel: 1 }),
        alphaTest: 0.5,
      }),
      new MeshStandardMaterial({
        map: halves([200, 150, 100, 255], [100, 150, 200, 255], srgb),
        normalMap: halves([190, 128, 230, 255], [70, 100, 230, 255], { channel: 1 }),
        roughnessMap: packed,
        metalnessMap: packed,
        metalness: 1,
        aoMap: halves([40, 0, 0, 255], [255, 0, 0, 255], { channel: 1 }),
        emissiveMap: halves([0, 60, 0, 255], [90, 0, 0, 255], { ...srgb, channel: 1 }),
        emissive: 0xffffff,
      }),
    ];
    const geometry = card();
    const meshes = materials.map((material, i) => place(new Mesh(geometry, material), scene, 6 * i - 6, 0));
    const plain = await shoot();
    expect([plain.at(-6, -1), plain.at(-6, 1)]).toEqual([near(0.216, 0, 0), near(0, 0.216, 0)]);
    expect([plain.at(-1, 1), plain.at(1, 1), plain.at(1, -1)]).toEqual([
      near(0.5, 0, 0),
      near(0, 0.5, 0),
      [0, 0, 0],
    ]);
    const quarters = [5, 7].flatMap((x) => [-1, 1].map((y) => String(plain.at(x, y))));
    expect(new Set(quarters).size).toBe(4);

    scene.remove(...meshes);
    const drawn = materials.map((material, i) => {
      put(i, { x: 6 * i - 6 }, i);
      return layer.draw(i, { geometry, material });
    });
    writer.commit();
    expect(differences(plain, await shoot())).toBe(0);
    drawn[0].layers.set(2);
    expect((await shoot()).at(-6, 1)).toEqual([0, 0, 0]);
    runtime.camera.layers.enable(2);
    expect(differences(plain, await shoot())).toBe(0);
  });

  test("opaque, masked and blended things, entities among them, come out in order from either side", async () => {
    const { runtime, shoot, addChannel } = await openStage(backend);
    const { scene, camera } = runtime;
    const { layer, writer, put } = addChannel();
    autoInstance(runtime);
    const geometry = card();
    const sided = (material) => Object.assign(material, { side: 2, forceSinglePass: true });
    const [red, green, blue, white] = [0xff0000, 0x00ff00, 0x0000ff, 0xffffff].map((color) =>
      sided(glass(color)),
    );
    const masked = new MeshBasicMaterial({ map: halves([0, 0, 0, 0], [0, 0, 0, 255]), alphaTest: 0.5 });
    // At the left, a class between two panes, and a mask over its right half. They are added from the front.
    place(new Mesh(geometry, red), scene, -5, 0, 9);
    place(new Mesh(geometry, sided(masked)), scene, -5, 0, 8);
    layer.draw(1, { geometry, material: green });
    put(1, { x: -5, z: 6 }, 1);
    place(new Mesh(geometry, blue), scene, -5, 0, 3);
    // At the right, three of one class.
    layer.draw(0, { geometry, material: white });
    for (const [i, color] of [0x00ff00, 0xff0000, 0x0000ff].entries())
      put(10 + i, { x: 5, z: [0, 4, -4][i] }).setColor(color);
    writer.commit();

    let picture = await shoot();
    expect(picture.at(-6, 0)).toEqual(near(0.5, 0.25, 0.125));
    expect(picture.at(-4, 0)).toEqual(near(0.5, 0, 0));
    expect(picture.at(5, 0)).toEqual(near(0.5, 0.25, 0.125));
    camera.position.z = -50;
    camera.lookAt(0, 0, 0);
    picture = await shoot();
    expect(picture.at(6, 0)).toEqual(near(0.125, 0.25, 0.5));
    expect(picture.at(4, 0)).toEqual(near(0, 0.25, 0.5));
    expect(picture.at(-5, 0)).toEqual(near(0.125, 0.25, 0.5));
    expect((await runtime.pick(150, 100)).id).toBe(1);
  });

  test("a thousand blended entities are sorted, with gaps and ties among them", async () => {
    const { shoot, addChannel } = await openStage(backend);
    const { layer, writer, put } = addChannel();
    layer.draw(0, { geometry: square().geometry, material: glass(0xffffff) });
    const random = seededRandom(7);
    const cells = Array.from({ length: 350 }, (_, i) => ({ x: (i % 20) - 9.5, y: Math.floor(i / 20) - 9.5 }));
    const all = cells.flatMap((cell) => {
      const z = random(40) - 20;
      return [0x0000ff, 0x00ff00, 0xff0000].map((color, i) => ({
        ...cell,
        z: z + i / 8,
        color,
        turn: random(1e6),
      }));
    });
    all.sort((a, b) => a.turn - b.turn);
    for (const [id, entity] of all.entries()) put(id, entity).setColor(entity.color);
    writer.commit();
    for (const [id, { x }] of all.entries()) if (x === 0.5) writer.remove(writer.find(id));
    writer.commit();
    const picture = await shoot();
    const expected = cells.map(({ x }) => (x === 0.5 ? [0, 0, 0] : near(0.5, 0.25, 0.125)));
    expect(cells.map(({ x, y }) => picture.at(x, y))).toEqual(expected);
  });

  test("masked, skinned and custom-shaded casters throw the shadow of what is drawn", async () => {
    const { runtime, shoot, addChannel } = await openStage(backend);
    const { scene } = runtime;
    const { layer, writer, put } = addChannel();
    const wall = addSun(runtime);
    const geometry = card(2);
    const shadowSide = 2;
    const masked = new MeshBasicMaterial({
      map: halves([0, 0, 0, 0], [255, 0, 0, 255]),
      alphaTest: 0.5,
      shadowSide,
    });
    place(new Mesh(geometry, masked), scene, 2, 8, 5).castShadow = true;
    const maskedClass = layer.draw(0, { geometry, material: masked });
    put(0, { x: 2, y: 5, z: 5 });

    const lift = uniform(0);
    const positionNode = positionLocal.add(vec3(0, lift, 0));
    const custom = new MeshBasicNodeMaterial({
      positionNode,
      colorNode: vec4(0, uv().x.step(0.5), 1, 1),
      shadowSide,
    });
    layer.draw(1, { geometry, material: custom });
    writer.setTime(1000);
    put(1, { x: 2, z: 5, vx: 10 }, 1);
    writer.commit();

    const skin = card(2)
      .setAttribute("skinIndex", new BufferAttribute(new Uint16Array(16), 4))
      .setAttribute(
        "skinWeight",
        new BufferAttribute(
          new Float32Array(16).map((_, i) => Number(i % 4 === 0)),
          4,
        ),
      );
    const bone = new Bone();
    const skinned = new SkinnedMesh(skin, custom).add(bone);
    skinned.bind(new Skeleton([bone]));
    place(skinned, scene, 2, -7, 5).castShadow = true;

    const shadedAt = (picture, y) => [-3.5, -2.5, -1.5, -0.5, 0.5].filter((x) => picture.at(x, y)[0] < 10);
    let picture = await shoot(1000);
    expect([8, 5, 0, -7].map((y) => shadedAt(picture, y))).toEqual([
      [-2.5],
      [-2.5],
      [-3.5, -2.5],
      [-3.5, -2.5],
    ]);
    maskedClass.castShadow = false;
    bone.position.x = 3;
    lift.value = 2;
    picture = await shoot(1200);
    expect([5, 0, 2, -7, -5].map((y) => shadedAt(picture, y))).toEqual([
      [],
      [],
      [-1.5, -0.5],
      [],
      [-0.5, 0.5],
    ]);
    expect([picture.at(3.5, 2), picture.at(4.5, 2), picture.at(5.5, -5)]).toEqual([
      [0, 0, 255],
      [0, 255, 255],
      [0, 255, 255],
    ]);

    const receiver = layer.draw(2, {
      geometry,
      material: wall.material,
    });
    put(2, { x: -2, y: 8, z: 0.5 }, 2);
    writer.commit();
    expect((await shoot(1200)).at(-2, 8)[0]).toBe(0);
    receiver.receiveShadow = false;
    expect((await shoot(1200)).at(-2, 8)[0]).toBeGreaterThan(200);
  });

  test("everything returns after the GPU is lost", async () => {
    const { runtime, shoot, addChannel, errors } = await openStage(backend);
    const { scene } = runtime;
    const { layer, writer, put } = addChannel();
    addSun(runtime);
    autoInstance(runtime);
    place(new PointLight(0x0000ff, 10, 3), scene, -3, 7, 1);
    const geometry = card(2);
    const map = halves([255, 0, 0, 255], [0, 255, 0, 255]);
    const material = new MeshBasicMaterial({ map, shadowSide: 2 });
    for (const y of [4, 7]) place(new Mesh(geometry, material), scene, 2, y, 5).castShadow = true;
    layer.draw(0, { geometry, material });
    put(0, { x: 2, z: 5 });
    layer.draw(1, { geometry, material: glass(0xffffff), castShadow: false });
    put(1, { x: 7, z: 2 }, 1).setColor(0xff0000);
    put(2, { x: 7, z: 1 }, 1).setColor(0x0000ff);
    writer.commit();
    const lines = createDebugLines(runtime);
    runtime.on("frame", () =>
      lines.line({ x: -9, y: -5.05, z: 1 }, { x: 9, y: -5.05, z: 1 }, { color: 0xff00ff }),
    );

    const before = await shoot();
    const points = [
      [2.5, 7],
      [1.5, 0],
      [-3, 4],
      [-3, 0],
      [-3, 7],
      [0, -5.05],
    ];
    expect(points.map(([x, y]) => before.at(x, y))).toEqual([
      [0, 255, 0],
      [255, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 255],
      [255, 0, 255],
    ]);
    const { drawCalls } = runtime.renderer.info.render;
    await loseGpu(runtime);
    expect(differences(before, await shoot())).toBe(0);
    expect(runtime.renderer.info.render.drawCalls).toBe(drawCalls);
    expect(errors.map(({ code }) => code)).toEqual(["gpu-lost"]);
  });
});
