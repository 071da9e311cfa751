import { TestClock, TestPeer } from "../../node/support/lockstep-rig.js";
import { brawl } from "./brawl-simulation.js";

/** Two replays of one game that is played alone. The fixtures of format 1 were made by this. */
export async function recordBrawl(engine) {
  const clock = new TestClock();
  const open = (record) => new TestPeer(clock, brawl(), engine).open({ mode: "solo", seed: 5, record });
  const peers = [open(true), open(false)];
  for (const { api } of peers) api.setPaused(true);
  let fromMiddle;
  for (let step = 0; step < 400; step += 20) {
    if (step === 100) peers[1].api.startRecording();
    if (step === 300) fromMiddle = peers[1].api.stopRecording();
    for (const peer of peers) peer.send({ speed: 4 + step / 50 });
    await Promise.all([...peers.map(({ api }) => api.stepByHand(20)), clock.run(0)]);
  }
  return { fromStart: peers[0].api.stopRecording(), fromMiddle };
}
