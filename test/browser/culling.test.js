import * as THREE from "three/webgpu";
import { describe, expect, test } from "vitest";
import { BACKENDS, isGreen, isRed, openStage, square } from "./stage.js";

async function setUp(backend, options) {
  const stage = await openStage(backend, options);
  const channel = stage.addChannel();
  const shoot = (time = 0) => {
    channel.writer.commit();
    return stage.shoot(time);
  };
  return { ...stage, ...channel, shoot };
}

/** At 10 m, a metre is 10 pixels, as it is for the flat camera. */
function perspective() {
  const camera = new THREE.PerspectiveCamera(90, 1, 0.1, 1000);
  camera.position.z = 10;
  return camera;
}

describe("on WebGPU", () => {
  /** How many instances the GPU drew of each of the mesh's levels, in the last pass. */
  async function drawn({ renderer }, mesh) {
    const words = new Uint32Array(await renderer.getArrayBufferAsync(mesh.geometry.indirect));
    return [mesh, ...mesh.children].map(({ geometry }) => words[geometry.indirectOffset / 4 + 1]);
  }

  test("only what the camera sees is drawn, also what only reaches into view", async () => {
    const { layer, put, shoot, runtime } = await setUp("webgpu");
    const mesh = layer.draw(0, square(0xff0000));
    for (let id = 0; id < 100_000; id++) put(id, { x: id < 7 ? id : 20 + id, z: id % 2 ? 0 : -30 });
    put(100_000, { x: -13 }).setScale({ x: 8, y: 1, z: 1 });
    put(100_001, { z: 60 });
    put(100_002, { y: 14, vy: -10 });
    expect((await shoot(0)).at(-9.5, 0)).toEqual([255, 0, 0]);
    expect(await drawn(runtime, mesh)).toEqual([8]);
    expect((await shoot(500)).at(0, 9)).toEqual([255, 0, 0]);
    expect(await drawn(runtime, mesh)).toEqual([9]);
  });

  test("each entity takes the level that its size on screen calls for, and can be picked in it", async () => {
    const { layer, put, shoot, runtime } = await setUp("webgpu", { camera: perspective() });
    const levels = [
      { belowPixels: 4, ...square(0x0000ff) },
      { belowPixels: 10, ...square(0x00ff00) },
    ];
    const mesh = layer.draw(0, { ...square(0xff0000), levels });
    put(1, { x: -3 });
    put(2, { x: 0, z: -10 });
    put(3, { x: 20, z: -40 });
    put(4, { y: -20, z: -40 }).setScale({ x: 6, y: 6, z: 6 });
    const picture = await shoot();
    const colors = [
      [-3, 0],
      [0, 0],
      [4, 0],
      [0, -4],
    ].map((at) => picture.at(...at).indexOf(255));
    expect([colors, await drawn(runtime, mesh)]).toEqual([
      [0, 1, 2, 0],
      [2, 1, 1],
    ]);
    expect([(await runtime.pick(140, 100)).id, (await runtime.pick(100, 100)).id]).toEqual([3, 2]);

    mesh.visible = false;
    expect((await shoot()).box()).toBeNull();
  });

  test("a headset's two eyes are drawn all that either of them sees", async () => {
    const eyes = [-4, 4].map((x, index) => {
      const eye = perspective().translateX(x);
      eye.updateMatrixWorld();
      return Object.assign(eye, { viewport: new THREE.Vector4(100 * index, 0, 100, 200) });
    });
    const { layer, put, shoot, runtime } = await setUp("webgpu", { camera: new THREE.ArrayCamera(eyes) });
    const mesh = layer.draw(0, square(0xff0000));
    for (const [id, x] of [-20, -12, 12, 20].entries()) put(id, { x });
    const picture = await shoot();
    expect([picture.at(-9, 0)[0], picture.at(9, 0)[0], await drawn(runtime, mesh)]).toEqual([255, 255, [2]]);
  });

  test("a second camera gets what it sees, in the same frame", async () => {
    const { layer, put, shoot, runtime } = await setUp("webgpu");
    layer.draw(0, square(0xff0000));
    put(1, { x: -5 });
    put(2, { x: 505 });
    const other = runtime.camera.clone().translateX(500);
    runtime.render = () => {
      runtime.renderer.render(runtime.scene, runtime.camera);
      runtime.renderer.render(runtime.scene, other);
    };
    expect((await shoot()).box()).toEqual({ x: 5, y: 0, width: 1, height: 1 });
  });

  test("entities past the adapter's buffer limit are refused by name, and the rest are drawn", async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    Object.defineProperty(device, "limits", { value: Object.create(device.limits, {}) });
    const real = Object.getPrototypeOf(device.limits);
    for (const key in real)
      Object.defineProperty(device.limits, key, { value: key === "maxBufferSize" ? 96 * 20_480 : real[key] });
    const renderer = new THREE.WebGPURenderer({ device });
    renderer.setSize(200, 200);
    const { layer, put, shoot, errors } = await setUp("webgpu", { canvas: undefined, renderer });
    layer.draw(0, square());
    for (let id = 0; id < 21_000; id++) put(id, { x: id === 20_479 ? 3 : id > 20_479 ? -3 : 100 });
    expect((await shoot()).box()).toEqual({ x: 3, y: 0, width: 1, height: 1 });
    expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining("hold 20480 entities")]);
  });
});

test("on WebGL 2, a whole class takes a simpler level once it is numerous", async () => {
  const { layer, put, shoot } = await setUp("webgl2");
  const detailed = { ...square(0xff0000), geometry: new THREE.PlaneGeometry(1, 1, 50, 50) };
  layer.draw(0, { ...detailed, levels: [{ belowPixels: 1, ...square(0x00ff00) }] });
  put(0, {});
  expect((await shoot()).at(0, 0)).toEqual([255, 0, 0]);
  for (let id = 1; id < 500; id++) put(id, { x: 100 });
  expect((await shoot()).at(0, 0)).toEqual([0, 255, 0]);
});

describe.each(BACKENDS)("on %s", (backend) => {
  test("casters that are off screen still cast, for each light", async () => {
    const { layer, put, shoot, runtime } = await setUp(backend);
    const material = new THREE.MeshLambertMaterial();
    const wall = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), material);
    wall.receiveShadow = true;
    runtime.scene.add(wall);
    layer.draw(0, { geometry: new THREE.BoxGeometry(2, 2, 2), material });
    for (const [side, color] of [
      [1, 0xff0000],
      [-1, 0x00ff00],
    ]) {
      const sun = new THREE.DirectionalLight(color, 4);
      sun.position.set(40 * side, 0, 40);
      sun.castShadow = true;
      Object.assign(sun.shadow.camera, { left: -10, right: 10, top: 10, bottom: -10 });
      runtime.scene.add(sun);
      put(side, { x: 20 * side, y: 5 * side, z: 20 });
    }
    put(7, { x: 8, y: 0, z: 1.5 });
    const picture = await shoot();
    expect([isGreen(...picture.at(0, 5)), isRed(...picture.at(0, -5))]).toEqual([true, true]);
    expect(Math.min(...picture.at(0, 0).slice(0, 2), ...picture.at(8, 0).slice(0, 2))).toBeGreaterThan(200);
  });

  test("a geometry's groups each get their material", async () => {
    const { layer, put, shoot, runtime } = await setUp(backend);
    const geometry = new THREE.PlaneGeometry(2, 1, 2, 1).toNonIndexed();
    geometry.addGroup(0, 6, 0);
    geometry.addGroup(6, 6, 1);
    layer.draw(0, { geometry, material: [square(0xff0000).material, square(0x00ff00).material] });
    put(1, { y: 3 });
    put(2, { y: -3 });
    const picture = await shoot();
    expect([picture.box(isRed), picture.box(isGreen)]).toEqual(
      [-0.5, 0.5].map((x) => ({ x, y: 0, width: 1, height: 7 })),
    );
    expect((await runtime.pick(105, 130)).id).toBe(2);
  });

  test.each([false, true])("nothing is drawn beyond maxDistance (blended: %s)", async (transparent) => {
    const { layer, put, shoot } = await setUp(backend);
    const material = new THREE.MeshBasicMaterial({ transparent });
    layer.draw(0, { ...square(), material, maxDistance: 60 });
    put(1, { x: 4, z: -9 });
    put(2, { x: -4, z: -11 });
    expect((await shoot()).box()).toEqual({ x: 4, y: 0, width: 1, height: 1 });
  });

  test("slow frames cost far entities and resolution, and fast ones bring them back", async () => {
    const { layer, put, shoot, runtime } = await setUp(backend, { camera: perspective(), frameBudgetMs: 16 });
    layer.draw(0, square(0xff0000));
    put(1, { x: -4 });
    put(2, { x: 20, z: -40 });
    let time = 0;
    // A GPU whose time follows the pixels.
    const run = (seconds, fullMs) => {
      for (
        const end = time + 1000 * seconds;
        time < end;
        time += Math.max(16, fullMs * runtime.quality.resolution ** 2)
      )
        runtime.update(time);
    };
    run(10, 100);
    const reduced = await shoot(time);
    expect([reduced.image.width, runtime.canvas.clientWidth, reduced.box().x]).toEqual([
      100,
      200,
      expect.closeTo(-4, 0),
    ]);
    run(30, 10);
    const full = await shoot(time);
    expect([full.image.width, full.at(4, 0)]).toEqual([200, [255, 0, 0]]);
  });
});
