import { expect, onTestFinished, test } from "vitest";
import { OutputHash } from "../../src/shared/capture/output-hash.ts";
import { tapping } from "../../src/shared/capture/tap.ts";
import { packValue, unpackValue } from "../../src/shared/capture/values.ts";
import { loadDetour } from "../../src/workers/nav/core/detour.ts";
import { NavCore } from "../../src/workers/nav/core/nav-core.ts";
import { read } from "../support/mirror.js";
import { bakeYard } from "../support/yard.js";
import { detour, grid, NavRig, STEP } from "./support/nav-rig.js";

const yard = await bakeYard();
const [WEST, EAST, ISLAND] = [
  [-8, 0, 0],
  [8, 0, 0],
  [28, 1, 0],
];
const LOOK = { speed: 2, color: 0x336699, data: Float32Array.of(1, 2, 3) };

/** As a capture's file gives it back. */
function throughFile(value) {
  const blobs = [];
  return unpackValue(JSON.parse(JSON.stringify(packValue(value, blobs))), blobs);
}

function replaceCore(rig, saved, heap = detour) {
  rig.core.dispose();
  rig.core = new NavCore(heap, rig.host, STEP);
  rig.core.restore(saved);
}

const rebuild = (rig) => replaceCore(rig, throughFile(rig.core.save()));

/** What the page can see of a scene after each step, with `between` done around every turn. */
function watch(setUp, seconds, between) {
  const rig = new NavRig(yard);
  const turn = rig.turn.bind(rig);
  rig.turn = () => {
    const isBusy = turn();
    between(rig);
    return isBusy;
  };
  const look = setUp(rig);
  const seen = [];
  rig.run(seconds, () => void seen.push(look(seen.length)));
  return { seen, heard: rig.events.map(({ text }) => text), answers: rig.answers };
}

function expectUnnoticed(setUp, seconds) {
  const plain = watch(setUp, seconds, () => {});
  expect(watch(setUp, seconds, rebuild)).toEqual(plain);
  return plain;
}

test("a character that is rebuilt at every turn patrols, fails and wanders exactly as one that is not", () => {
  const { heard } = expectUnnoticed((rig) => {
    const character = rig.addCharacter([-3, 0, 0], { speed: 8, seed: 5, costs: { mud: Infinity } });
    character.order(
      0,
      "patrol",
      [
        [3, 0, 0],
        [-3, 0, 1],
      ],
      { pauseSeconds: 0.2 },
    );
    return (step) => {
      if (step === 50) rig.setRoute("front", false);
      if (step === 100) character.order(0, "wander", [EAST], { radius: 4 });
      return [character.state(), { ...character.velocity }, character.stats()];
    };
  }, 6);
  expect(heard.join()).toMatch(/^arrive,.*fail unreachable,.*arrive$/);
});

test("a crowd agent that is rebuilt at every turn keeps its pose, its look and its pace, and crosses a link", () => {
  function setUp(rig) {
    const { team, ...crowd } = rig.addCrowd(
      [
        [16, 0, 1],
        [90, 0, 0],
      ],
      { linkArc: 0.3 },
    );
    rig.send({ type: "change", team, slot: 0, ...LOOK, speed: 6 });
    crowd.order(0, "moveTo", [ISLAND]);
    rig.pose = () => {
      const writer = rig.host.openChannel(team);
      const row = writer.peek(writer.find(0));
      return [row.color, ...["Position", "Velocity", "Rotation", "Data"].map((field) => read(row, field))];
    };
    return () => crowd.state(0);
  }
  const plain = watch(setUp, 3, () => {});
  const { heard, seen } = watch(setUp, 3, (rig) => {
    const pose = rig.pose();
    rebuild(rig);
    expect(rig.pose()).toEqual(pose);
    expect(pose[0]).toBe(LOOK.color);
  });
  expect(heard).toEqual(["fail off-mesh", "link on", "arrive"]);
  // Detour looks for walls afresh, so the way may differ a little.
  for (const state of ["crossing", "arrived"])
    expect(Math.abs(seen.indexOf(state) - plain.seen.indexOf(state))).toBeLessThan(4);
});

test("a batch of queries goes on from where it was, with the routes and their revision", () => {
  const ends = grid(-18, -8, 30, 20, 0.5).map((start) => [start, EAST]);
  const { answers } = expectUnnoticed((rig) => {
    rig.setRoute("front", false);
    rig.setRoute("back", true);
    rig.post("path", ends, { count: ends.length });
    rig.post("random", [], { count: 5000, seed: 3 });
    return () => {};
  }, STEP);
  expect(answers.length).toBeGreaterThan(8);
  expect(answers.flatMap(({ statuses }) => [...statuses])).toHaveLength(5600);
  expect(new Set(answers.map(({ revision }) => revision))).toEqual(new Set([2]));
});

test("an event that waits for the next step is sent once", () => {
  const rig = new NavRig(yard);
  rig.addCrowd([WEST]).order(0, "moveTo", [[90, 0, 0]]);
  rig.turn();
  expect(rig.events).toEqual([]);
  rebuild(rig);
  rig.run(0.2);
  expect(rig.events).toEqual([{ slot: 0, text: "fail goal-off-mesh" }]);
});

test("a core that keeps its writer and its heap puts out the same as one that starts with neither", async () => {
  const live = new NavRig(yard);
  const { team, order } = live.addCrowd(grid(-7, -3, 8, 8));
  for (let slot = 0; slot < 64; slot++) order(slot, slot % 2 ? "wander" : "moveTo", [EAST]);
  live.run(2);
  // These leave a batch open, and a hole among the slots.
  live.setRoute("front", false);
  live.send({ type: "remove", team, slot: 3 });
  live.send({ type: "change", team, slot: 4, ...LOOK });
  live.host.deliver("stats", [team]);

  const saved = live.core.save();
  const fresh = new NavRig(yard);
  fresh.time = live.time;
  for (const [number, buffers] of throughFile(live.host.buffers)) fresh.host.share(number, buffers);
  onTestFinished(() => {
    tapping.tap = undefined;
  });
  function checksumsOf(rig, saved, heap) {
    const hash = new OutputHash();
    tapping.tap = { input: (value) => value, output: hash.add.bind(hash), commit: hash.addBatch.bind(hash) };
    replaceCore(rig, saved, heap);
    // With no place on the mesh, it keeps the time that its writer had.
    const position = Float32Array.of(90, 0, 0);
    rig.send({ type: "add", team, slot: 3, order: 9, id: 99, class: 1, position, ...LOOK });
    const checksums = [];
    rig.run(3, () => void checksums.push(hash.checksum));
    return checksums;
  }
  const again = checksumsOf(fresh, throughFile(saved), await loadDetour());
  expect(checksumsOf(live, saved, detour)).toEqual(again);
  expect(new Set(again).size).toBe(90);
});

test("rebuilding leaves nothing on Detour's heap", () => {
  const rig = new NavRig(yard);
  rig.addCrowd([WEST], { maxAgents: 4000 });
  rig.run(STEP);
  rebuild(rig);
  const size = detour.HEAPU8.length;
  for (let round = 0; round < 30; round++) rebuild(rig);
  expect(detour.HEAPU8.length).toBe(size);
});
