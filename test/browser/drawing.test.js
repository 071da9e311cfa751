import { mrt, output, pass, positionLocal, vec3, vec4, velocity } from "three/tsl";
import * as THREE from "three/webgpu";
import { describe, expect, test, vi } from "vitest";
import { entity } from "../../src/main/index.ts";
import { PoseWriter } from "../../src/shared/channel/writer.ts";
import { loseGpu } from "../support/lose-gpu.js";
import { BACKENDS, isGreen, isRed, noticeOnPage, openStage, square } from "./stage.js";

describe.each(BACKENDS)("drawing on %s", (backend) => {
  async function setUp(options) {
    const stage = await openStage(backend);
    expect(stage.runtime.backend).toBe(backend);
    const channel = stage.addChannel(options);
    const shoot = () => {
      channel.writer.commit();
      return stage.shoot(0);
    };
    return { ...stage, ...channel, shoot };
  }

  test("draws each class once, with its own appearance and each entity's colour", async () => {
    const { layer, put, shoot, runtime } = await setUp();
    const draw = vi.spyOn(runtime.renderer.backend, "draw");
    layer.draw(0, square(0xffffff));
    layer.draw(1, square(0x00ff00, 2));
    for (let id = 0; id < 600; id++)
      put(id, { x: id % 2 ? 5 : -5 }, id % 2).setColor(id % 2 ? 0xffffff : 0xff8040);
    const picture = await shoot();
    const drawn = draw.mock.calls.map(([{ object }]) => object.name);
    expect(drawn.filter((name) => name.startsWith("Class")).sort()).toEqual(["Class 0", "Class 1"]);
    expect(picture.at(-5, 0)).toEqual([255, 128, 64]);
    expect(picture.box(isGreen)).toEqual({ x: 5, y: 0, width: 2, height: 2 });
  });

  test("draws a new writer's entities as it did the dead one's, and none of those", async () => {
    const { layer, put, shoot } = await setUp();
    layer.draw(1, square(0x00ff00, 2));
    for (let id = 0; id < 600; id++) put(id, { x: -5 }, 1);
    expect((await shoot()).box().x).toBe(-5);

    const heir = new PoseWriter({ announce: (buffer) => layer.attach(buffer) });
    expect((await shoot()).box()).toBeNull();
    for (let id = 0; id < 300; id++) heir.edit(heir.spawn(id, 1)).setPosition({ x: 4, y: 0, z: 0 });
    heir.commit();
    const picture = await shoot();
    expect([picture.box(), picture.at(4, 0)]).toEqual([{ x: 4, y: 0, width: 2, height: 2 }, [0, 255, 0]]);
  });

  test("gives an unknown class a default shape, until the game describes it", async () => {
    const { layer, put, shoot } = await setUp();
    put(1, { x: 3, y: 4 }, 200);
    expect((await shoot()).box()).toMatchObject({ x: 3, y: 4 });
    layer.draw(200, square(0xff0000, 4));
    const picture = await shoot();
    expect([picture.box(isRed).width, layer.group.children.length]).toEqual([4, 1]);
  });

  test("draws old and new entities after its buffers have grown", async () => {
    const { layer, put, shoot } = await setUp();
    layer.draw(0, square());
    put(0, { x: -5 }).setColor(0xff0000);
    await shoot();
    for (let id = 1; id < 40_000; id++) put(id, { x: 1000 });
    put(40_000, { x: 5 }).setColor(0x00ff00);
    const picture = await shoot();
    expect([picture.box(isRed).x, picture.box(isGreen).x, layer.reader.overflows]).toEqual([-5, 5, 0]);
  });

  test("applies the last of many batches in one frame", async () => {
    const { layer, writer, put, shoot } = await setUp();
    layer.draw(0, square());
    for (let batch = 0; batch <= 5000; batch++) {
      put(1, { x: batch / 1000 });
      writer.commit();
    }
    expect((await shoot()).box()).toEqual({ x: 5, y: 0, width: 1, height: 1 });
  });

  test("drops removed entities, and passes their pages to another class", async () => {
    const { layer, writer, put, shoot } = await setUp();
    layer.draw(0, square(0xff0000));
    layer.draw(1, square(0x00ff00));
    for (let id = 0; id < 600; id++) put(id, { x: id < 599 ? -5 : 5 });
    await shoot();
    for (let id = 0; id < 599; id++) writer.remove(writer.find(id));
    writer.commit();
    put(1000, { y: 3 }, 1);
    const picture = await shoot();
    expect(picture.box(isRed)).toEqual({ x: 5, y: 0, width: 1, height: 1 });
    expect(picture.box(isGreen)).toEqual({ x: 0, y: 3, width: 1, height: 1 });
  });

  test("keeps entities in view when they and the camera move far away", async () => {
    const { layer, writer, put, shoot, runtime } = await setUp();
    layer.draw(0, square());
    put(1, {});
    await shoot();
    // 131,072 m is where a position's low word wraps.
    for (const far of [500, 131_071, -131_073, 1e8]) {
      writer.teleport(writer.find(1));
      put(1, { x: far + 2.5, y: -far - 0.3 });
      runtime.camera.position.set(far + 0.1, -far, 50);
      expect((await shoot()).box()).toEqual({ x: 2.4, y: -0.3, width: 1, height: 1 });
    }
  });

  test("follows changes to the material, and leaves it fit for ordinary meshes", async () => {
    const { layer, put, shoot, runtime } = await setUp();
    const appearance = square(0xff0000);
    layer.draw(0, appearance);
    runtime.scene.add(new THREE.Mesh(appearance.geometry, appearance.material));
    put(1, { x: 6 });
    await shoot();
    appearance.material.color.set(0x00ff00);
    expect((await shoot()).box(isGreen)).toEqual({ x: 3, y: 0, width: 7, height: 1 });
  });

  test("runs a node material's own shader in the model's space, with the entity's data", async () => {
    const { layer, put, shoot } = await setUp();
    const material = new THREE.MeshBasicNodeMaterial();
    material.positionNode = positionLocal.add(vec3(entity.data.x, 0, 0));
    material.colorNode = vec4(entity.data.y, entity.velocity.z, 0, 1);
    layer.draw(0, { geometry: square().geometry, material });
    const row = put(1, { x: -4, vz: 1 });
    row.setData({ x: 3, y: 0, z: 0 });
    row.setRotation({ x: 0, y: 0, z: Math.SQRT1_2, w: Math.SQRT1_2 });
    expect((await shoot()).box(isGreen)).toEqual({ x: -4, y: 3, width: 1, height: 1 });
  });

  test("lights entities by their turned normals, and casts their shadows", async () => {
    const { layer, put, shoot, runtime } = await setUp();
    const material = new THREE.MeshLambertMaterial();
    const wall = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), material);
    wall.receiveShadow = true;
    const sun = new THREE.DirectionalLight(0xffffff, 3);
    sun.position.set(10, 0, 10);
    sun.castShadow = true;
    Object.assign(sun.shadow.camera, { left: -10, right: 10, top: 10, bottom: -10 });
    runtime.scene.add(wall, sun);
    layer.draw(0, { geometry: new THREE.BoxGeometry(2, 2, 0.2), material, receiveShadow: false });
    const aboutY = (angle) => new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(0, 1, 0), angle);
    put(1, { x: 3, y: 4, z: 5 }).setRotation(aboutY(Math.PI / 4));
    put(2, { x: 3, y: -4, z: 5 }).setRotation(aboutY(-0.7));

    const picture = await shoot();
    const [facingSun, lit, edgeOn, shadowed] = [
      [3, 4],
      [8, 0],
      [3, -4],
      [-2, 4],
    ].map((at) => picture.at(...at)[0]);
    expect(facingSun).toBeGreaterThan(lit + 20);
    expect(lit).toBeGreaterThan(edgeOn + 80);
    expect(shadowed).toBeLessThan(10);
  });

  test("picks the entity in front, near the pointer, and nothing elsewhere", async () => {
    const { layer, put, shoot, runtime } = await setUp();
    layer.draw(0, square());
    for (let id = 0; id < 300; id++) put(id, { x: 4, y: 6, z: -id / 10 });
    put(4_000_000_000, { x: 4, y: 6, z: 3 }, 9);
    put(77, { x: -5, y: -5 });
    await shoot();
    expect(await runtime.pick(140, 40)).toMatchObject({ id: 4_000_000_000, class: 9 });
    expect(await runtime.pick(59, 150)).toMatchObject({ id: 77, class: 0 });
    expect(await runtime.pick(140, 160)).toBeNull();
  });

  test("picks with a camera that has not drawn yet, through cut-outs, and an entity that keeps jumping", async () => {
    const { layer, writer, put, shoot, runtime } = await setUp();
    const map = new THREE.DataTexture(Uint8Array.of(255, 255, 255, 0, 255, 255, 255, 255), 2, 1);
    map.needsUpdate = true;
    layer.draw(0, { ...square(0, 8), material: new THREE.MeshBasicMaterial({ map, alphaTest: 0.5 }) });
    put(1, { x: 4 });
    await shoot();
    writer.teleport(writer.find(1));
    writer.commit();
    runtime.camera = new THREE.OrthographicCamera(-10, 10, 10, -10, 0, 100).translateZ(50);
    expect([(await runtime.pick(160, 100))?.id, await runtime.pick(120, 100)]).toEqual([1, null]);
  });

  test("follows a geometry that grows into view", async () => {
    const { layer, put, shoot } = await setUp();
    const appearance = square();
    layer.draw(0, appearance);
    put(1, { x: 20 });
    expect((await shoot()).box()).toBeNull();
    appearance.geometry.scale(30, 1, 1);
    expect((await shoot()).box()).toMatchObject({ x: 7.5, width: 5 });
  });

  test("gives a resting entity no motion vector", async () => {
    const { layer, put, shoot, runtime } = await setUp();
    layer.draw(0, square(0xffffff, 4));
    put(1, { x: 5 });
    const view = pass(runtime.scene, runtime.camera).setMRT(mrt({ output, velocity }));
    const speed = view.getTextureNode("velocity").xy.length();
    const pipeline = new THREE.RenderPipeline(
      runtime.renderer,
      vec4(speed.mul(100), view.getTextureNode().g, 0, 1),
    );
    runtime.render = () => pipeline.render();
    await shoot();
    expect((await shoot()).at(5, 0)).toEqual([0, 255, 0]);
  });

  test("reports a lost GPU once, and draws resting entities again", async () => {
    const { layer, put, shoot, runtime, errors } = await setUp();
    layer.draw(0, square());
    for (let id = 0; id < 100; id++) put(id, { x: id / 10 - 5, y: 2 });
    const row = { x: -0.05, y: 2, width: 10.9, height: 1 };
    expect((await shoot()).box()).toEqual(row);

    const lost = runtime.renderer;
    await loseGpu(runtime, () => {
      expect(noticeOnPage("gpu-lost")).toContain("The GPU was lost");
      runtime.start();
    });
    expect(lost.getAnimationLoop()).toBe(null);
    runtime.stop();
    expect((await shoot()).box()).toEqual(row);
    expect([errors.map(({ code }) => code), noticeOnPage("gpu-lost")]).toEqual([["gpu-lost"], undefined]);
  });
});
