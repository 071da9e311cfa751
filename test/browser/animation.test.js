import { normalView, positionLocal, vec3 } from "three/tsl";
import * as THREE from "three/webgpu";
import { describe, expect, test } from "vitest";
import { bakeAnimations, createAnimator } from "../../src/main/animation/index.ts";
import { entity } from "../../src/main/index.ts";
import { makeArm } from "../support/arm.js";
import { loseGpu } from "../support/lose-gpu.js";
import { BACKENDS, isGreen, openStage } from "./stage.js";

const near = (x, y) => ({ x: expect.closeTo(x, 0.6), y: expect.closeTo(y, 0.6) });

describe.each(BACKENDS)("an animated crowd on %s", (backend) => {
  async function setUp(model, options) {
    const stage = await openStage(backend);
    const channel = stage.addChannel();
    const arms = await bakeAnimations(model, options);
    channel.layer.draw(0, arms);
    const shoot = (time) => {
      channel.writer.commit();
      return stage.shoot(time);
    };
    return { ...stage, ...channel, arms, shoot };
  }

  test("gives each entity its own clip, phase and speed, and fades between clips", async () => {
    const { runtime, arms, put, shoot, layer } = await setUp(makeArm(), { once: ["fall"], fadeSeconds: 1 });
    const waving = arms.play("wave", { at: 1000 });
    put(1, { x: -6, y: 3 }).setData(waving);
    put(2, { x: 6, y: 3 }).setData(arms.play("wave", { at: 1000, phase: 0.5 }));
    put(3, { x: -6, y: -7 }).setData(arms.play("fall", { at: 1000, speed: 4 }));
    // Its origin is out of view, and only the pose reaches in.
    put(4, { x: -13, y: -2 }).setData(arms.play("fall", { at: 0 }));
    const hands = [
      [-8, 5],
      [8, 5],
      [-2, -7],
      [-9, -2],
    ];
    const handsIn = (picture) => hands.map(([x, y]) => isGreen(...picture.at(x, y)));
    expect(handsIn(await shoot(1500))).toEqual([true, true, true, true]);
    expect(await runtime.pick(20, 50)).toMatchObject({ id: 1 });
    expect(handsIn(await shoot(2500))).toEqual([false, false, true, true]);
    expect(handsIn(await shoot(3_601_500))).toEqual([true, true, true, true]);

    for (const id of [2, 3, 4]) put(id, { x: 100 });
    put(1, { x: 0, y: 0 }).setData(arms.play("rest", { at: 3_603_000, from: waving }));
    await shoot(3_602_000);
    // Half of a hand at (-2, 2), and half of one at (0, 4).
    expect((await shoot(3_603_500)).box(isGreen)).toMatchObject(near(-1, 3));
    expect((await shoot(3_604_500)).box(isGreen)).toMatchObject(near(0, 4));
    expect(layer.draws).toHaveLength(1);
  });

  test("matches three.js's own skinning, normals and a custom position included", async () => {
    const model = makeArm({ width: 120 });
    model.block.visible = false;
    Object.assign(model.limb.material, { colorNode: normalView.mul(0.5).add(0.5) });
    model.scene.rotation.y = 0.5;
    const { runtime, arms, put, shoot, layer } = await setUp(model);
    put(1, {}).setData(arms.play("wave", { at: 1000 }));
    const baked = await shoot(1248);

    layer.group.visible = false;
    runtime.scene.add(model.scene);
    createAnimator(runtime, model).play("wave");
    const plain = await shoot(1496);
    const differing = baked.image.data.filter((value, at) => Math.abs(value - plain.image.data[at]) > 8);
    expect(baked.box().width).toBeGreaterThan(2.5);
    expect(differing.length).toBeLessThan(20);

    layer.group.visible = true;
    model.scene.visible = false;
    Object.assign(model.limb.material, { positionNode: positionLocal.add(vec3(3, 0, 0)), needsUpdate: true });
    expect((await shoot(1248)).box()).toEqual({ ...baked.box(), x: expect.closeTo(baked.box().x + 3) });
  });

  test("lets a shader mix the clips, casts a posed shadow, and returns after a lost GPU", async () => {
    const moving = entity.velocity.length().min(1);
    const mix = [
      { clip: "rest", weight: moving.oneMinus() },
      { clip: "wave", weight: moving, phase: 0.25, speed: 0 },
    ];
    const { runtime, put, shoot } = await setUp(makeArm(), { mix });
    const sun = new THREE.DirectionalLight(0xffffff, 3);
    sun.position.set(0, 10, 10);
    sun.castShadow = runtime.renderer.shadowMap.enabled = true;
    Object.assign(sun.shadow.camera, { left: -12, right: 12, top: 12, bottom: -12 });
    const wall = new THREE.Mesh(
      new THREE.PlaneGeometry(20, 20),
      new THREE.MeshLambertMaterial({ color: 0x0000ff }),
    );
    wall.position.z = -8;
    wall.receiveShadow = true;
    runtime.scene.add(sun, wall);
    put(1, { x: -5, y: 2 });
    put(2, { x: 5, y: 2, vx: 1 });

    async function check() {
      const picture = await shoot(0);
      expect([picture.at(-5, 6), picture.at(3, 4)]).toEqual([
        [0, 255, 0],
        [0, 255, 0],
      ]);
      expect([picture.at(3, -4)[2], picture.at(5, -2)[2] > 100]).toEqual([0, true]);
    }
    await check();
    await loseGpu(runtime);
    // A new renderer counts frames from 0 again, so three.js takes this one's shadow for drawn already.
    await shoot(0);
    await check();
  });
});
