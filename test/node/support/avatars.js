// Reads what the net worker's core has made of a zone's avatars, as the GPU would.

import { Matrix4, MeshBasicMaterial, Quaternion, Vector3 } from "three/webgpu";
import { fitHumanoid } from "../../../src/main/avatars/humanoid.ts";
import { mannequin } from "../../../src/main/avatars/mannequin.ts";
import { boneNumber, HUMANOID_BONES } from "../../../src/shared/humanoid/bones.ts";
import { Keyframes } from "../../../src/shared/humanoid/contract.ts";
import { BoneReader } from "../../../src/workers/net/core/avatars/bone-reader.ts";
import { Troupe } from "../../../src/workers/net/core/avatars/troupe.ts";
import { Ingest } from "../../../src/workers/net/core/ingest.ts";
import { Roster } from "../../../src/workers/net/core/roster.ts";
import { openChannel, read } from "../../support/mirror.js";
import { bare } from "../../support/records.js";

export const MANNEQUIN = fitHumanoid(mannequin(new MeshBasicMaterial())).plan;
export const ROOT = 55;

/** `notices` are those of the troupe's worker. */
export function viewOf({ writer, plan }, notices) {
  const rowOf = (player) => writer.peek(writer.find(player));
  const view = {
    has: (player) => writer.find(player) !== -1,
    place: (player) => new Vector3().copy(read(rowOf(player), "Position")),
    /** What skins the vertices of one column into the world. */
    matrix(player, column) {
      const { seats, buffer } = notices.findLast(({ type }) => type === "keyframes");
      const keyframes = new Keyframes(seats, plan.columns, buffer);
      const at = (2 * read(rowOf(player), "Data").y + 1) * keyframes.poseFloats + 12 * column;
      const rows = keyframes.poses[keyframes.indexOf(keyframes.newest)].subarray(at, at + 12);
      const turn = new Quaternion().copy(read(rowOf(player), "Rotation"));
      return new Matrix4()
        .compose(view.place(player), turn, new Vector3(1, 1, 1))
        .multiply(new Matrix4(...rows, 0, 0, 0, 1));
    },
    joint(player, bone) {
      const { column, toJoint } = plan.bones[boneNumber(bone)].joint;
      return new Vector3().copy(toJoint).negate().applyMatrix4(view.matrix(player, column));
    },
  };
  return view;
}

/** A class 4 record as the protocol has it. `triplet` is raw. */
export function boneRecord(player, bone, [x, y, z] = [0, 0, 0], rest = {}) {
  const number = bone === ROOT ? bone : HUMANOID_BONES.indexOf(bone);
  return {
    id: 3_000_000 + 56 * player + number,
    entityClass: 4,
    owner: player,
    flags: number << 2,
    payload: [(x & 0xffff) + 0x10000 * (y & 0xffff), z & 0xffff],
    ...rest,
  };
}

/** The core's path for 100-byte records, with a clock that `run` turns. */
export function hearRecords(plan = MANNEQUIN) {
  const [notices, warnings] = [[], []];
  const roster = new Roster(openChannel().writer, (warning) => warnings.push(warning));
  const troupe = new Troupe(plan, roster, (notice) => notices.push(notice));
  const ingest = new Ingest(roster);
  roster.bones = new BoneReader(troupe);
  let tick = 0;
  return {
    ...viewOf(troupe, notices),
    roster,
    warnings,
    wait(milliseconds) {
      tick += milliseconds / 50;
      troupe.expire(50 * tick, 2000);
    },
    /** Sends the same records in each of `ticks` ticks. The default is enough for smoothing to settle. */
    run(records, ticks = 12) {
      for (let left = ticks; left > 0; left--) {
        tick++;
        for (const record of records) ingest.receive(bare({ tick, ...record }), 50 * tick);
        troupe.expire(50 * tick, 2000);
        troupe.tick(50 * tick);
      }
    },
  };
}
