import { serveChannel } from "../../../src/workers/channel/index.ts";

serveChannel(({ writer, every }) => {
  writer.edit(writer.spawn(1, 3)).setPosition({ x: 2, y: -3, z: 0 });
  return {
    paint(color) {
      writer.edit(writer.find(1)).setColor(color);
      writer.commit();
    },
    place: (x) => writer.edit(writer.find(1)).setPosition({ x, y: 0, z: 0 }),
    march(steps) {
      let step = 0;
      const stop = every(0.01, () => {
        writer.edit(writer.find(1)).setPosition({ x: 2 + ++step / 10, y: -3, z: 0 });
        if (step === steps) stop();
      });
    },
    hang: () => new Promise(() => {}),
  };
});
