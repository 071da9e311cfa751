import fc from "fast-check";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Quaternion, Vector3 } from "three/webgpu";
import { describe, expect, test, vi } from "vitest";
import { JOINTS } from "../../src/main/animation/skinning.ts";
import { fitHumanoid } from "../../src/main/avatars/humanoid.ts";
import { boneRotation, boneTriplet, HUMANOID_BONES } from "../../src/main/avatars/index.ts";
import { humanoidFromVrm } from "../../src/main/avatars/vrm/index.ts";
import { BONES, boneNumber } from "../../src/shared/humanoid/bones.ts";
import { tripletToAngles } from "../../src/shared/humanoid/ranges.ts";
import { quatToSwingTwist, swingTwistToQuat } from "../../src/shared/swing-twist.ts";
import { mixamoPerson, vrmPerson } from "../support/models/humanoid.js";
import { boneRecord, hearRecords, ROOT } from "./support/avatars.js";
import { read } from "./support/models.js";

const DEGREE = Math.PI / 180;
const within = (limit) => fc.integer({ min: -1000, max: 1000 }).map((share) => (limit * share) / 1000);
const shares = ([x, y, z]) => ({ x: x / 32767, y: y / 32767, z: z / 32767 });
const near = (numbers, digits) => numbers.map((number) => expect.closeTo(number, digits));

/** The largest difference in any part. `q` and `-q` are the same rotation. */
function differenceOf({ x, y, z, w }, expected) {
  const from = (sign) => Math.max(...[x, y, z, w].map((part, at) => Math.abs(sign * part - expected[at])));
  return Math.min(from(1), from(-1));
}

describe("a bone's triplet", () => {
  // biome-ignore format: an example to a line
  test.each([
    ["Head", [16384, 0, 0], [20.001, 0, 0], [0.1737, 0, 0, 0.9848], [0, -0.1737, 0, 0.9848]],
    ["LeftLowerLeg", [0, 0, 32767], [0, 0, 80], [0, 0, 0.6428, 0.766], [-0.0108, 0.9999, -0.0001, 0.0118]],
    ["LeftUpperArm", [8192, -16384, -24575], [22.501, 50.002, -44.999], [0.1624, 0.3315, -0.4437, 0.8166], [0.4367, 0.5173, -0.719, 0.1571]],
  ])("gives the worked example for %s", (bone, raw, degrees, swingTwist, rotation) => {
    const [angles, turn] = [{}, {}];
    tripletToAngles(BONES[boneNumber(bone)], shares(raw), angles);
    swingTwistToQuat(angles, turn);
    expect([angles.twist, angles.swingY, angles.swingZ].map((angle) => angle / DEGREE)).toEqual(near(degrees, 2.7));
    expect(differenceOf(turn, swingTwist)).toBeLessThan(0.001);
    expect(differenceOf(boneRotation(bone, shares(raw)), rotation)).toBeLessThan(0.001);
    const back = boneTriplet(bone, new Quaternion(...rotation));
    expect(Object.values(back)).toEqual(near(Object.values(shares(raw)), 3));
  });

  test("is a twist about X and then a swing, and comes back from either sign of the quaternion", () => {
    const both = (twist, swingY, swingZ, sign) => {
      const swing = new Vector3(0, swingY, swingZ);
      const expected = new Quaternion()
        .setFromAxisAngle(swing.clone().normalize(), swing.length())
        .multiply(new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), twist))
        .toArray();
      const [turn, back] = [{}, {}];
      swingTwistToQuat({ twist, swingY, swingZ }, turn);
      expect(differenceOf(turn, expected)).toBeLessThan(1e-12);
      quatToSwingTwist(new Quaternion(...expected.map((part) => sign * part)), back);
      expect([back.twist, back.swingY, back.swingZ]).toEqual(near([twist, swingY, swingZ], 9));
    };
    const inputs = [within(3.14), within(2.2), within(2.2), fc.constantFrom(1, -1)];
    fc.assert(fc.property(...inputs, both), { seed: 1, numRuns: 500, examples: [[0, 0, 0, -1]] });
  });

  test("comes back from its rotation for every bone, less the axes that the bone lacks", () => {
    const returns = (x, y, z) => {
      for (const [bone, { above }] of BONES.entries()) {
        const kept = new Vector3(above.x && x, above.y && y, above.z && z);
        expect(kept.distanceTo(boneTriplet(bone, boneRotation(bone, { x, y, z })))).toBeLessThan(1e-9);
      }
    };
    fc.assert(fc.property(within(1), within(1), within(1), returns), { seed: 2, numRuns: 100 });
  });

  test("stops at the joint's limit, and an unknown bone is named", () => {
    const turned = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), 100 * DEGREE);
    expect(boneTriplet("Head", turned).x).toBe(-1);
    expect(() => boneRotation("Tail", shares([0, 0, 0]))).toThrow('no humanoid bone "Tail"');
  });
});

const LIMBS = ["Left", "Right"].flatMap((side) =>
  [
    ["UpperArm", "LowerArm"],
    ["LowerArm", "Hand"],
    ["UpperLeg", "LowerLeg"],
    ["LowerLeg", "Foot"],
  ].map((parts) => parts.map((part) => side + part)),
);

/** Poses player 7 at random. Each limb must point as in the standard humanoid, whose bones lie along their +Y. */
function expectStandardLimbs(plan, placeOf = (zone, bone) => zone.joint(7, bone)) {
  const raw = fc.integer({ min: -32767, max: 32767 });
  const poses = fc.array(fc.tuple(raw, raw, raw), { minLength: 55, maxLength: 55 });
  const follows = (triplets) => {
    const zone = hearRecords(plan);
    zone.run(
      [boneRecord(7, ROOT), ...HUMANOID_BONES.map((bone, at) => boneRecord(7, bone, triplets[at]))],
      3,
    );
    // The standard humanoid faces +Z, and an avatar -Z.
    const turnOf = (bone) =>
      bone < 0
        ? new Quaternion(0, 1, 0, 0)
        : turnOf(BONES[bone].parent).multiply(
            new Quaternion().copy(boneRotation(bone, shares(triplets[bone]))),
          );
    for (const [from, to] of LIMBS) {
      const along = placeOf(zone, to).sub(placeOf(zone, from));
      const expected = new Vector3(0, 1, 0).applyQuaternion(turnOf(boneNumber(from)));
      expect(along.angleTo(expected) / DEGREE, from).toBeLessThan(3);
    }
  };
  fc.assert(fc.property(poses, follows), { seed: 3, numRuns: 15, endOnFailure: true });
}

describe("class 4 records", () => {
  const RAISED = [0, 9830, 32767];
  const LOWERED = [0, 3932, -19660];
  const at = (x, y, z) => ({ position: [x, y, z] });

  test("point the mannequin's limbs as their rotations say", () => expectStandardLimbs());

  test("are grouped by player, in any order, and are no longer entities", () => {
    const zone = hearRecords();
    zone.run([
      boneRecord(7, "LeftUpperArm", RAISED),
      boneRecord(8, ROOT, undefined, at(-4, 2, 1)),
      boneRecord(7, ROOT, undefined, at(3, 0, 0)),
      // With an id outside the bones' range, the owner and the flags say whose it is.
      boneRecord(8, "RightUpperArm", RAISED, { id: 12 }),
    ]);
    const isUp = (player, hand) => zone.joint(player, hand).y > zone.joint(player, "Head").y;
    expect([7, 8].flatMap((player) => [isUp(player, "LeftHand"), isUp(player, "RightHand")])).toEqual([
      true,
      false,
      false,
      true,
    ]);
    expect([...zone.place(7), ...zone.place(8)]).toEqual(near([3, 0, 0, -4, 2, 1], 4));
    expect([...zone.roster.liveSlots()]).toEqual([]);
  });

  test("leave a bone that is never sent at ease, and one that stops where it was", () => {
    const zone = hearRecords();
    zone.run([boneRecord(7, ROOT), boneRecord(7, "LeftUpperArm", RAISED)]);
    const raised = zone.joint(7, "LeftHand");
    zone.run([boneRecord(7, ROOT)], 100);
    expect([...zone.joint(7, "LeftHand")]).toEqual(near([...raised], 3));
    const heights = ["Head", "Hips", "RightHand", "LeftFoot"].map((bone) => zone.joint(7, bone).y);
    expect(heights).toEqual(near([1.56, 0.96, 0.85, 0.08], 1));
    expect(zone.joint(7, "RightHand").x).toBeGreaterThan(0.15);
  });

  test("with no root, stand the body under a bone, or where the player's own entity is", () => {
    const zone = hearRecords();
    zone.run([
      boneRecord(7, "Head", [9000, 0, 0], at(5, 11.56, -2)),
      boneRecord(8, "Head", [9000, 0, 0]),
      { id: 2_000_008, entityClass: 1, ...at(-6, 0, 9) },
    ]);
    expect([...zone.place(7), ...zone.place(8)]).toEqual(near([5, 10, -2, -6, 0, 9], 1));
  });

  test("that bend nothing and have no root stay entities", () => {
    const zone = hearRecords();
    zone.run([boneRecord(7, "Head"), boneRecord(7, "Head", [9000, 0, 0], { id: 5, flags: 63 << 2 })]);
    expect([zone.has(7), [...zone.roster.liveSlots()].length]).toEqual([false, 2]);
  });

  test("ease a sudden change over several ticks, and ignore a late record", () => {
    const zone = hearRecords();
    const arm = (triplet, rest) => [boneRecord(7, ROOT), boneRecord(7, "LeftUpperArm", triplet, rest)];
    zone.run(arm(LOWERED));
    const heights = Array.from({ length: 8 }, () => {
      zone.run(arm(RAISED), 1);
      return zone.joint(7, "LeftHand").y;
    });
    expect(heights).toEqual(heights.toSorted((a, b) => a - b));
    expect(heights.filter((y) => y > heights[0] + 0.05 && y < heights[7] - 0.05).length).toBeGreaterThan(1);
    zone.run(arm(LOWERED, { tick: 15 }), 5);
    expect(zone.joint(7, "LeftHand").y).toBeCloseTo(heights[7], 2);
  });

  test("seat up to 1,024 players, say so beyond that, and free the seats of the silent", () => {
    const zone = hearRecords();
    const players = (first, count) =>
      Array.from({ length: count }, (_, index) =>
        boneRecord(first + index, ROOT, undefined, at(index, 0, 0)),
      );
    zone.run(players(0, 3), 3);
    zone.run(players(0, 1025), 2);
    expect([zone.has(1023), zone.has(1024), zone.warnings.map(({ code }) => code)]).toEqual([
      true,
      false,
      ["entity-limit"],
    ]);
    zone.wait(2100);
    zone.run(players(2000, 2), 3);
    expect([zone.has(0), zone.joint(2001, "Head").x]).toEqual([false, expect.closeTo(1, 1)]);
  });
});

describe("a model of the user's", () => {
  const fromVrm = async (version, edit) => humanoidFromVrm(await read(await vrmPerson(version, edit)));
  async function fromThree() {
    // three.js reports its progress with this, and Node has none.
    vi.stubGlobal("ProgressEvent", Event);
    return humanoidFromVrm(await new GLTFLoader().parseAsync(`${await vrmPerson(1)}`, ""));
  }

  test.each([
    ["a glTF with Mixamo's names", async () => read(await mixamoPerson())],
    ["a VRM 0", () => fromVrm(0)],
    ["a VRM 1", () => fromVrm(1)],
    ["a VRM that three.js has loaded", fromThree],
  ])("is posed as the standard humanoid is, at its own size: %s", async (_, load) => {
    const { plan, shapes } = fitHumanoid(await load());
    const { position, [JOINTS]: joints } = shapes[0].geometry.attributes;
    /** The middle of the skinned vertices that follow a bone. */
    const middleOf = (zone, bone) => {
      const { column } = plan.bones[boneNumber(bone)].joint;
      const [sum, matrix] = [new Vector3(), zone.matrix(7, column)];
      const own = Array.from({ length: position.count }, (_, at) => at).filter(
        (at) => joints.getX(at) === column,
      );
      for (const at of own) sum.add(new Vector3().fromBufferAttribute(position, at).applyMatrix4(matrix));
      return sum.divideScalar(own.length);
    };
    expectStandardLimbs(plan, middleOf);

    const zone = hearRecords(plan);
    zone.run([boneRecord(7, ROOT)]);
    // The hair, 20 cm above the head, is no humanoid bone and goes with it.
    expect(["Head", "LeftFoot"].map((bone) => middleOf(zone, bone).y)).toEqual(near([1.7, 0.1], 1.5));
    expect(middleOf(zone, "LeftHand").distanceTo(middleOf(zone, "LeftLowerArm"))).toBeCloseTo(0.3, 3);
    expect(middleOf(zone, "LeftHand").x).toBeLessThan(-0.2);
  });

  test.each([
    ["Godot", (side, part) => side + part],
    ["Blender", (side, part) => (side ? `${part}.${side[0]}` : part)],
    ["VRoid", (side, part) => `J_Bip_${side[0] ?? "C"}_${part}`],
  ])("needs no bone map with the names of %s", async (_, nameOf) => {
    const { scene, bones } = await fromVrm(1);
    for (const [bone, node] of Object.entries(bones))
      node.name = nameOf(...bone.match(/^(Left|Right|)(.*)/).slice(1));
    expect(fitHumanoid({ scene }).plan.bones).toEqual(fitHumanoid({ scene, bones }).plan.bones);
  });

  test("takes a bone map for names that are not known, and says what is missing or wrong", async () => {
    const { scene, bones } = await fromVrm(1);
    const names = Object.fromEntries(Object.entries(bones).map(([bone, { name }]) => [bone, name]));
    const fit = (changes) => () => fitHumanoid({ scene, bones: { ...names, ...changes } });
    expect(fit({})().plan.columns).toBe(15);
    expect(fit({ Head: undefined })).toThrow(/no node that is named like Head\..*"n0"/s);
    expect(fit({ Head: "skull" })).toThrow('gives Head as "skull", which is not in the model');
    expect(fit({ Tail: "n3" })).toThrow('no humanoid bone "Tail"');
    expect(() => fitHumanoid({})).toThrow("has no scene");
  });

  test("is refused as a VRM without a humanoid, or with a node that it lacks", async () => {
    await expect(humanoidFromVrm(await read(await mixamoPerson()))).rejects.toThrow("no VRM humanoid");
    await expect(fromVrm(1, () => [["hips", 99]])).rejects.toThrow("gives hips as node 99");
  });
});
