import fc from "fast-check";
import * as THREE from "three/webgpu";
import { describe, expect, test } from "vitest";
import { bakeAnimations, createAnimator } from "../../src/main/animation/index.ts";
import { Rig } from "../../src/main/animation/rig.ts";
import { Emitter } from "../../src/main/emitter.ts";
import { Pacer } from "../../src/main/pacer.ts";
import { playClip } from "../../src/shared/animation/clip-data.ts";
import { makeArm } from "../support/arm.js";

const degreesOf = (model, bone) => THREE.MathUtils.radToDeg(model.scene.getObjectByName(bone).rotation.z);

describe("an animator", () => {
  function setUp() {
    const frames = Object.assign(new Emitter(), { adopt: () => () => {} });
    const model = makeArm();
    const animator = createAnimator(frames, model);
    return { model, animator, pass: (delta) => frames.emit("frame", { delta }) };
  }

  test("plays by name and speed, loops, and goes on when asked for the same loop", () => {
    const { model, animator, pass } = setUp();
    animator.play("wave", { speed: 2 });
    pass(1.125);
    expect(degreesOf(model, "elbow")).toBeCloseTo(45);
    animator.play("wave", { speed: -1 });
    pass(0.125);
    expect([animator.clip, animator.time, degreesOf(model, "elbow")]).toEqual([
      "wave",
      0.125,
      expect.closeTo(22.5),
    ]);
  });

  test("holds a clip's last pose, says so once, and can play it again", () => {
    const { model, animator, pass } = setUp();
    const finished = [];
    animator.on("finished", (name) => finished.push(name));
    for (const round of [1, 2]) {
      animator.play("fall", { loop: false });
      pass(0.5);
      expect(degreesOf(model, "shoulder")).toBeCloseTo(-45);
      for (let frame = 0; frame < 3; frame++) pass(0.4);
      expect([degreesOf(model, "shoulder"), finished]).toEqual([
        expect.closeTo(-90),
        Array(round).fill("fall"),
      ]);
    }
  });

  test("fades without a jump, also when a fade is interrupted, and back to the model's own pose", () => {
    const { model, animator, pass } = setUp();
    animator.play("fall", { loop: false });
    pass(1);
    const angles = [];
    for (const change of [
      () => animator.play("rest", { fadeSeconds: 1 }),
      () => animator.play("wave", { fadeSeconds: 1 }),
      () => animator.stop({ fadeSeconds: 0.5 }),
    ]) {
      change();
      for (const delta of [0, 0.5]) {
        pass(delta);
        angles.push(degreesOf(model, "shoulder"));
      }
    }
    expect(angles).toEqual([-90, -45, -45, -22.5, -22.5, 0].map((angle) => expect.closeTo(angle)));
  });

  test("carries what is in a socket, at its own size", () => {
    const { model, animator, pass } = setUp();
    const sword = new THREE.Object3D().translateY(1);
    animator.socket("rig:Hand").add(sword);
    animator.play("wave");
    pass(0.5);
    expect(sword.getWorldPosition(new THREE.Vector3()).toArray()).toEqual(
      [-3, 2, 0].map((metres) => expect.closeTo(metres)),
    );
    animator.dispose();
    pass(0.5);
    expect([degreesOf(model, "elbow"), sword.parent.parent]).toEqual([expect.closeTo(0), null]);
  });

  test("lists the clips or bones that exist", async () => {
    const { model, animator } = setUp();
    const clips = 'There is no clip "Wave". The model has "rest", "wave", "fall".';
    expect(() => animator.play("Wave")).toThrow(clips);
    await expect(bakeAnimations(model, { once: ["Wave"] })).rejects.toThrow(clips);
    expect(() => animator.socket("foot")).toThrow('The model has "shoulder", "elbow", "rigHand".');
  });
});

describe("a rig", () => {
  /** Each triangle's corners as the shader would place them, in the order that faces the front. */
  function bakedCorners(rig, { geometry }) {
    const pose = new Float32Array(12 * rig.joints.length);
    const reach = rig.writePose(pose, 0);
    const { position, skinIndex, skinWeight } = geometry.attributes;
    const corners = Array.from(geometry.index.array, (vertex) => {
      const sum = new THREE.Vector3();
      for (let i = 0; i < 4; i++) {
        const at = 12 * skinIndex.getComponent(vertex, i);
        const matrix = new THREE.Matrix4().set(...pose.subarray(at, at + 12), 0, 0, 0, 1);
        const placed = new THREE.Vector3().fromBufferAttribute(position, vertex).applyMatrix4(matrix);
        sum.addScaledVector(placed, skinWeight.getComponent(vertex, i));
      }
      return sum;
    });
    return { corners, reach };
  }

  function cornersOf(mesh) {
    const { index } = mesh.geometry;
    const order = mesh.matrixWorld.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
    return Array.from(index.array, (_, at) =>
      mesh
        .getVertexPosition(index.getX(at - (at % 3) + order[at % 3]), new THREE.Vector3())
        .applyMatrix4(mesh.matrixWorld),
    );
  }

  test("puts every vertex where three.js does, in any pose and at any level, within its reach", async () => {
    const angle = fc.double({ min: -3, max: 3, noNaN: true });
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(angle, angle, angle), { minLength: 3, maxLength: 3 }),
        fc.boolean(),
        async (turns, isLevel) => {
          const model = makeArm({ width: 70 });
          model.limb.position.x = 50;
          const rig = new Rig(isLevel ? makeArm().scene : model.scene);
          const merged = await new Pacer().run(rig.merge(isLevel ? model.scene : undefined));
          for (const { scene } of [model, rig]) {
            for (const [i, name] of ["shoulder", "elbow", "rigHand"].entries())
              scene.getObjectByName(name).rotation.set(...turns[i]);
            scene.updateMatrixWorld(true);
          }
          const { corners, reach } = bakedCorners(rig, merged);
          const expected = [model.block, model.limb].flatMap(cornersOf);
          expect(merged.material).toEqual([model.block.material, model.limb.material]);
          expect(Math.max(...expected.map((corner, i) => corner.distanceTo(corners[i])))).toBeLessThan(1e-4);
          expect(Math.max(...expected.map((corner) => corner.length()))).toBeLessThanOrEqual(reach);
        },
      ),
      { seed: 1, numRuns: 20 },
    );
  });

  test("refuses a model with no mesh, no clips, its bones elsewhere, or too many poses", async () => {
    const { scene, clips, limb } = makeArm();
    await expect(bakeAnimations({ scene: new THREE.Group(), clips })).rejects.toThrow("no visible mesh");
    await expect(bakeAnimations({ scene, clips: [] })).rejects.toThrow("The number of clips is 0");
    await expect(bakeAnimations({ scene: limb, clips })).rejects.toThrow("not part of the model");
    await expect(bakeAnimations({ scene, clips: [new THREE.AnimationClip("age", 1e6, [])] })).rejects.toThrow(
      "too many",
    );
  });
});

test("an entity's clip survives 32-bit floats, and a loop keeps its place through a change of speed", () => {
  const clips = Array.from({ length: 255 }, (_, index) => ({ name: `${index}`, duration: 2, loop: true }));
  const clip = fc.nat(254).map(String);
  fc.assert(
    fc.property(clip, clip, fc.nat(2 ** 31), fc.integer({ min: 1, max: 60 }), (first, second, at, speed) => {
      const from = playClip(clips, first, { at, phase: 0.25 });
      const data = Object.values(playClip(clips, second, { at: at + 500, speed, from }));
      expect([...Float32Array.from(data)]).toEqual(data);
      const kept = playClip(clips, first, { at: at + 500, speed, from });
      const fresh = playClip(clips, first, { at: at + 500, speed, phase: 0.5 });
      expect([kept.x, kept.y]).toEqual([fresh.x, fresh.y]);
      // To a tick, which is 2 of the phase's 1,023 steps here.
      expect(Math.abs(kept.z - fresh.z) / 2 ** 14).toBeLessThanOrEqual(3);
    }),
    { seed: 1 },
  );
});
