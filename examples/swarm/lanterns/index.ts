// A species that follows its domain, lantern.jsonld: `skein plan` prints the same plans that these carry out.

import type { Runtime } from "skein3d";
import { openChannel } from "skein3d/channel";
import { openPlanner, type PlanStep } from "skein3d/planner";
import { onChoice } from "./choice.ts";
import { lantern, turtle } from "./looks.ts";
import { PlanCard } from "./plan-card.ts";
import { type Action, type Bodies, GAITS, LANTERN, LANTERN_COUNT, TURTLE } from "./terms.ts";

const SENSING_MS = 200;

export async function addLanterns(runtime: Runtime) {
  const worker = () => new Worker(new URL("./bodies.ts", import.meta.url), { type: "module" });
  const [bodies, species] = await Promise.all([
    openChannel<Bodies>(runtime, { worker, name: "lanterns" }),
    openPlanner(runtime).then((planner) => planner.load("./lanterns/lantern.jsonld")),
  ]);
  bodies.draw(LANTERN, lantern());
  bodies.draw(TURTLE, turtle());

  const swim = (action: Action) => (step: PlanStep<number>) =>
    Promise.all([bodies.call("swim", step.subject, action), step.wait()]);
  const executor = species.createExecutor<number>({
    actions: {
      ...Object.fromEntries(Object.keys(GAITS).map((action) => [action, swim(action as Action)])),
      // It fails where another has eaten first, and the lantern plans its way to other food.
      graze: (step) => swim("graze")(step).then(() => bodies.call("eat", step.subject)),
    },
  });
  const agents = Array.from({ length: LANTERN_COUNT }, (_, id) =>
    executor.add(id, {
      repeat: true,
      state: { hungry: id % 3 === 0, fed: id % 3 === 1 },
      capabilities: ["BIOLUMINESCENT"],
    }),
  );

  const startle = (id: number) => agents[id]!.replan({ state: { threat_nearby: true } });
  const sense = async () => {
    for (const id of await bodies.call("takeStartled")) startle(id);
    setTimeout(sense, SENSING_MS);
  };
  void sense();

  const card = new PlanCard(runtime, executor, bodies, startle);
  onChoice(runtime, bodies, (id) => card.show(id === undefined ? undefined : agents[id]));
  return { bodies, agents };
}
