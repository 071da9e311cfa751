// Peers that come, go, hang and stray at awkward moments. The engine is the toy one, since the relay is on trial.

import { expect, test } from "vitest";
import { SeededRandom } from "../../src/shared/simulation/random.ts";
import { toyEngine } from "../support/physics/toy-engine.js";
import { Rig } from "./support/lockstep-rig.js";

function join(rig) {
  const peer = rig.join({
    id: "tally",
    version: 1,
    setup: () => ({ total: 0 }),
    step(_, inputs, { state, random }) {
      state.total += inputs.length * random.below(9) + (peer.stray ?? 0);
      peer.stray = 0;
    },
  });
  return peer;
}

async function expectOneGame({ clock }, peers) {
  const before = peers.map(({ status }) => status.checksAgreed);
  await clock.run(4000);
  expect(peers.map(({ status }, at) => [status.state, status.checksAgreed - before[at] >= 3])).toEqual(
    peers.map(() => ["playing", true]),
  );
  expect(peers.flatMap(({ errors }) => errors)).toEqual([]);
}

test("a joiner that asks for a snapshot just as the game restarts still takes part in checks", async () => {
  const rig = new Rig(toyEngine, { link: { delayMs: 100 } });
  const founder = join(rig);
  await rig.clock.run(1000);
  const peers = [join(rig)];
  await rig.clock.run(150);
  founder.isCutOff = true;
  peers.push(join(rig));
  await rig.clock.runUntil(() => rig.relay.summaries()[0].players.length === 3);
  founder.wire.close();
  await rig.clock.run(2000);
  await expectOneGame(rig, peers);
});

test("a joiner waits only so long for a peer whose game hangs behind a live link", async () => {
  const rig = new Rig(toyEngine);
  const hung = join(rig);
  await rig.clock.run(5000);
  hung.freeze();
  const late = join(rig);
  await rig.clock.run(15_000);
  expect(late.status.state).toBe("joining");
  await rig.clock.runUntil(() => late.steps > 400, 20_000);
  hung.thaw();
  await rig.clock.run(2000);
  await expectOneGame(rig, [hung, late]);
  expect([hung, late].map(({ status }) => status.checksFailed)).toEqual([0, 0]);
});

test("a peer that is outvoted while it skips ahead comes back into step", async () => {
  const rig = new Rig(toyEngine, { link: { delayMs: 80 } });
  const peers = [join(rig), join(rig), join(rig)];
  await rig.clock.run(2000);
  const [, , laggard] = peers;
  laggard.isCutOff = true;
  await rig.clock.run(25_000);
  Object.assign(laggard, { isCutOff: false, stray: 1 });
  await rig.clock.runUntil(() => laggard.stray === 0);
  // It has voted and asked for a snapshot, and now hears the verdict and the snapshot together.
  laggard.freeze();
  await rig.clock.run(1000);
  laggard.thaw();
  await rig.clock.run(3000);
  expect(laggard.status.checksFailed).toBe(1);
  await expectOneGame(rig, peers);
});

const SEEDS = Array.from({ length: Number(process.env.SKEIN_RUNS ?? 6) }, (_, at) => at);

test.each(SEEDS)("after random upsets (seed %i), those who are left play one game", async (seed) => {
  const random = new SeededRandom();
  random.seed(seed);
  const pick = (list) => list[random.below(list.length)];
  const rig = new Rig(toyEngine, { link: { delayMs: pick([5, 80]), loss: pick([0, 0.1]), jitterMs: 20 } });
  const peers = [join(rig)];
  const upsets = [
    () => peers.length < 4 && peers.push(join(rig)),
    (peer) => peers.length > 1 && !peer.backlog && peers.splice(peers.indexOf(peer), 1)[0].api.close(),
    (peer) => peer.wire?.close(),
    (peer) => (peer.backlog ? peer.thaw() : peer.freeze()),
    (peer) => Object.assign(peer, { isCutOff: !peer.isCutOff }),
    (peer) => Object.assign(peer, { stray: 1 + random.below(99) }),
    (peer) => peer.send(1),
  ];
  for (let count = 0; count < 40; count++) {
    pick(upsets)(pick(peers));
    await rig.clock.run(pick([0, 30, 100, 200, 600, 1000, 6000]));
  }
  if (peers.length === 1) peers.push(join(rig));
  for (const peer of peers) {
    peer.isCutOff = false;
    if (peer.backlog) peer.thaw();
  }
  await rig.clock.run(15_000);
  await expectOneGame(rig, peers);
});
