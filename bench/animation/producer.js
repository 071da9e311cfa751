// Moves and turns every walker at 20 Hz, and gives each another clip every two seconds.

import { playClip, serveChannel } from "../../src/workers/channel/index.ts";
import { Crowd } from "../entities/crowd.js";

const STEPS_A_CLIP = 40;

serveChannel(({ writer, every, now }) => ({
  populate(count, clips) {
    const crowd = new Crowd(count);
    const slots = Int32Array.from({ length: count }, (_, id) => writer.spawn(id, 0));
    const playing = Array.from(slots, () => playClip(clips, "walk", { at: now(), phase: Math.random() }));
    const motions = new Float32Array(9 * count);
    const rotation = { x: 0, y: 0, z: 0, w: 1 };
    let step = 0;
    every(0.05, () => {
      const at = now();
      crowd.setTime(at);
      writer.setMotions(slots, crowd.read(0, count, motions));
      step++;
      for (const [id, data] of playing.entries()) {
        const round = (id + step) / STEPS_A_CLIP;
        if (Number.isInteger(round))
          playClip(clips, clips[round % clips.length].name, { at, from: data }, data);
        const half = Math.atan2(-motions[9 * id + 3], -motions[9 * id + 5]) / 2;
        [rotation.y, rotation.w] = [Math.sin(half), Math.cos(half)];
        const row = writer.edit(slots[id]);
        row.setRotation(rotation);
        row.setData(data);
      }
    });
  },
}));
