import * as THREE from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { openPlanner } from "../../src/main/planner/index.ts";
import { GUARD } from "../../test/support/domains.js";
import { PlainPlanner } from "../../test/support/plain-planner.js";
import { nextFrame, timeFrames } from "../support/page-frames.js";

const BATCH = 1000;
const TURNS = 2;
const PLACES = ["store", "cellar", "tower"];

let runtime;
let planner;
let agents;
let plansMade = 0;

const plainOf = ({ domain, problem }) => new PlainPlanner(JSON.parse(domain), JSON.parse(problem));

async function timed(work) {
  const start = performance.now();
  return { result: await work(), ms: performance.now() - start };
}

globalThis.bench = {
  async open() {
    runtime = await createRuntime({
      canvas: document.querySelector("canvas"),
      antialias: false,
      frameBudgetMs: false,
    });
    planner = await openPlanner(runtime);
  },

  /** From the files' text to the plan in the page, so with reading and compiling. */
  async solveOnce(files) {
    const { result, ms } = await timed(async () => (await planner.load(files.domain, files)).plan());
    plainOf(files).check(result.plan);
    return { steps: result.plan.length, ms };
  },

  /** Until the page has every plan. Each is searched for afresh. The two take turns, and turn 0 warms up. */
  async comparePlans(files, count) {
    const [domain, plain] = [await planner.load(files.domain, files), plainOf(files)];
    const { plan } = await domain.plan();
    if (JSON.stringify(plan) !== JSON.stringify(plain.plan())) throw new Error("The planners disagree.");
    const askBatches = async (batches) => {
      for (let batch = 0; batch < batches; batch++)
        await Promise.all(Array.from({ length: BATCH }, () => domain.plan()));
    };
    const plainCount = count / 4;
    let [ourMs, plainMs] = [0, 0];
    for (let turn = 0; turn <= TURNS; turn++) {
      const ours = await timed(() => askBatches(turn === 0 ? 1 : count / TURNS / BATCH));
      const theirs = await timed(() => Array.from({ length: plainCount / TURNS }, () => plain.plan()));
      if (turn > 0) [ourMs, plainMs] = [ourMs + ours.ms, plainMs + theirs.ms];
    }
    domain.dispose();
    return {
      steps: plan.length,
      plansPerSecond: Math.round((1000 * count) / ourMs),
      plainPerSecond: Math.round((1000 * plainCount) / plainMs),
    };
  },

  /** Guards, each in the middle of its first action, and a box for each so that there is a frame to draw. */
  async addAgents(count) {
    const actions = Object.fromEntries(
      Object.keys(GUARD.actions).map((name) => [name, (step) => step.wait()]),
    );
    const executor = (await planner.load(GUARD)).createExecutor({ actions });
    executor.on("plan", () => plansMade++);
    agents = Array.from({ length: count }, (_, index) => executor.add(index));
    const boxes = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial(), count);
    for (const { subject } of agents)
      boxes.setMatrixAt(
        subject,
        new THREE.Matrix4().setPosition(2 * (subject % 40) - 40, subject / 20 - 25, 0),
      );
    runtime.scene.add(boxes);
    runtime.camera.position.set(0, 0, 80);
    await bench.runAgents({ planner: "worker", perSecond: 10, seconds: 0.5 });
  },

  /** Each frame tells those agents whose turn it is that the key has moved, as a game would. */
  async runAgents({ planner: where, perSecond, isTogether, seconds }) {
    const plain = new PlainPlanner(GUARD);
    const replan = {
      worker: (agent, key) => agent.replan({ state: { at: { key } } }),
      page(_, key) {
        plain.initial.set("/at/key", key);
        if (plain.plan() !== null) plansMade++;
      },
    }[where];
    const [start, before] = [performance.now(), plansMade];
    let [told, frames] = [0, 0];
    const stop = runtime.on("frame", () => {
      frames++;
      const rounds = (perSecond * (performance.now() - start)) / 1000;
      const due = Math.floor(agents.length * (isTogether ? Math.floor(rounds) : rounds));
      // After a long frame, none is told twice.
      for (told = Math.max(told, due - agents.length); told < due; told++)
        replan(agents[told % agents.length], PLACES[told % PLACES.length]);
    });
    const figures = await timeFrames(runtime, { seconds });
    stop();
    const elapsed = (performance.now() - start) / 1000;
    while (agents.some(({ status }) => status === "planning")) await nextFrame();
    return { ...figures, frames, seconds: elapsed, plans: plansMade - before };
  },
};
