// One peer, with its real workers. It draws nothing.

import { createRuntime } from "../../src/main/index.ts";
import { openSimulation } from "../../src/main/lockstep/index.ts";
import { decodeReplay } from "../../src/shared/simulation/replay-file.ts";
import { localSimulation } from "../../src/workers/physics/local/index.ts";
import { isMidImpact, tampered } from "./module.js";

const THROW_EVERY_MS = 100;
const seen = { mismatches: [], errors: [], planted: undefined };
let runtime;
let simulation;

globalThis.bench = {
  async join({ relay, place, isFaulty = false, transport }) {
    if (runtime === undefined) {
      runtime = await createRuntime({ canvas: document.querySelector("canvas"), backend: "webgl2" });
      runtime.on("error", ({ message }) => seen.errors.push(message));
    }
    const name = isFaulty ? "faulty" : "physics";
    const worker = () => new Worker(new URL("./worker.js", import.meta.url), { type: "module", name });
    const where = place === "page" ? { inPage: localSimulation(tampered(isFaulty)) } : { worker };
    simulation = await openSimulation(runtime, { relay, transport, record: true, ...where });
    simulation.on("mismatch", (mismatch) => seen.mismatches.push(mismatch));
    simulation.on("message", ({ planted }) => Object.assign(seen, planted && { planted }));
    await simulation.whenPlaying();
    const [{ first }] = decodeReplay(await simulation.stopRecording()).segments;
    return { joinedAt: first, isMidImpact: isMidImpact(first) };
  },

  play: () => void setInterval(() => simulation.send({ speed: 4 + (simulation.steps % 7) }), THROW_EVERY_MS),
  leave: () => simulation.dispose(),
  steps: () => simulation.steps,
  read: () => ({ ...seen, ...simulation.status, ...simulation.stats(), steps: simulation.steps }),
};
