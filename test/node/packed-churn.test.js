import { expect, test } from "vitest";
import { Board } from "../../src/shared/net-board.ts";
import { seededRandom } from "../support/random.js";
import { listSource, Rig } from "./support/packed-rig.js";

const LINKS = [
  { loss: 0.3, delayMs: 60, jitterMs: 40, reorder: 0.5 },
  { reorder: 0.9 },
  { loss: 1 },
  { bytesPerSecond: 5000, delayMs: 200 },
];

/** Entities that come, go, stop, jump, turn and change class, seen over links that keep changing. */
async function churn(seed) {
  const random = seededRandom(seed);
  const pick = (list) => list[random(list.length)];
  const vector = (size) =>
    Object.fromEntries([..."xyz"].map((axis) => [axis, size * (random(2001) / 1000 - 1)]));
  const entities = [];
  const rig = new Rig(listSource(entities), { toleranceMetres: pick([0.005, 0.03, 0.5]) });
  const client = await rig.connect();
  const edits = [
    (entity) => entities.splice(entities.indexOf(entity), 1),
    (entity) => Object.assign(entity, { velocity: {}, acceleration: {} }),
    (entity) => Object.assign(entity, { velocity: vector(pick([2, 500])) }),
    (entity) => Object.assign(entity, { acceleration: vector(pick([2, 1e6])) }),
    (entity) => Object.assign(entity, { position: vector(pick([50, 1e7])) }),
    (entity) => Object.assign(entity, { rotation: { ...vector(1), w: 0.5 } }),
    (entity) => Object.assign(entity, { class: random(3), fields: { 2: random(2) } }),
  ];
  for (let phase = 0; phase < 6; phase++) {
    client.link = pick(LINKS);
    client.board[Board.viewRadius] = pick([0, 0, 60]);
    client.core.pilot.play(pick([undefined, { number: 0, position: [0, 0, 0] }]));
    const editsPerTick = pick([1, 30]);
    for (let tick = random(120); tick > 0; tick--) {
      for (let left = random(editsPerTick + 1); left > 0; left--) {
        const id = random(30);
        const entity = entities.find((other) => other.id === id);
        if (entity) pick(edits)(entity);
        else entities.push({ id, position: vector(50) });
      }
      rig.run(1);
    }
  }
  for (const entity of entities) edits[1](entity);
  rig.run(random(100));
  client.link = {};
  client.board[Board.viewRadius] = 0;
  client.core.pilot.play(undefined);
  const newcomer = await rig.connect();
  rig.run(60);
  return { rig, client, newcomer };
}

const held = ({ core }) =>
  core
    .inspectAll()
    .map(({ tick, ...entity }) => entity)
    .sort((a, b) => a.id - b.id);

test.each([...Array(12).keys()])(
  "a client that has been through anything ends with what a newcomer gets (seed %i)",
  async (seed) => {
    const { rig, client, newcomer } = await churn(seed);
    expect(held(newcomer)).toHaveLength(rig.world.count);
    expect(held(client)).toEqual(held(newcomer));
    expect([client.stats.rejected, rig.faults]).toEqual([0, []]);
  },
);
