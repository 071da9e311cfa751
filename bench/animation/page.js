// A crowd of skinned walkers, all in view and all casting the sun's shadow.

import { clone } from "three/addons/utils/SkeletonUtils.js";
import * as THREE from "three/webgpu";
import { bakeAnimations } from "../../src/main/animation/index.ts";
import { openChannel } from "../../src/main/channel/index.ts";
import { createRuntime } from "../../src/main/index.ts";
import { Crowd, crowdRadius } from "../entities/crowd.js";
import { litShare, timeFrames } from "../support/page-frames.js";
import { addSunlitGround } from "../support/sunlit-ground.js";
import { makeWalker } from "./walker.js";

let runtime;

async function withSkein(model, count, hasLevels) {
  const levels = [
    { belowPixels: 200, scene: makeWalker(5).scene },
    { belowPixels: 60, scene: makeWalker(3).scene },
  ];
  const walkers = await bakeAnimations(model, hasLevels ? { levels } : {});
  const worker = () => new Worker(new URL("./producer.js", import.meta.url), { type: "module" });
  const channel = await openChannel(runtime, { worker });
  channel.draw(0, walkers);
  await channel.call("populate", count, walkers.clips);
}

/** As three.js's own examples do it: a skinned mesh and a mixer for each. */
function inPage({ scene, clips }, count) {
  const crowd = new Crowd(count);
  const motions = new Float32Array(9 * count);
  const mixers = Array.from({ length: count }, (_, id) => {
    const mixer = new THREE.AnimationMixer(clone(scene));
    mixer.clipAction(clips[id % clips.length]).play();
    runtime.scene.add(mixer.getRoot());
    return mixer.update(Math.random());
  });
  runtime.on("frame", ({ time, delta }) => {
    crowd.setTime(time);
    crowd.read(0, count, motions);
    for (const [id, mixer] of mixers.entries()) {
      const walker = mixer.update(delta).getRoot();
      walker.position.fromArray(motions, 9 * id);
      walker.rotation.y = Math.atan2(-motions[9 * id + 3], -motions[9 * id + 5]);
    }
  });
}

globalThis.bench = {
  async start({ backend, count, isInPage, hasLevels }) {
    const canvas = document.querySelector("canvas");
    runtime = await createRuntime({ canvas, backend, antialias: false, frameBudgetMs: false });
    const radius = crowdRadius(count);
    runtime.camera.position.set(0, 1.5 * radius, 1.7 * radius);
    runtime.camera.lookAt(0, 0, 0);
    runtime.renderer.shadowMap.enabled = true;
    addSunlitGround(runtime.scene, radius);
    await (isInPage ? inPage : withSkein)(makeWalker(), count, hasLevels);
  },
  run: (seconds) => timeFrames(runtime, { seconds }),
  litShare: () => litShare(runtime),
};
