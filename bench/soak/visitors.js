// A scenario for `skein load`: three bots come, play and go, every eight seconds, until it is interrupted.

const VISIT = [
  { seconds: 2, bots: 3 },
  { seconds: 4, bots: 3 },
  { seconds: 2, bots: 0 },
];

export default {
  stages: Array(300).fill(VISIT).flat(),
  player: () => ({ room: "main" }),
  async script(player) {
    // A relay has no avatars.
    await player.move([1, 0, 0]).catch(() => {});
    for (;;) {
      await player.send({ say: "hello" });
      await player.sleep(0.5);
    }
  },
};
