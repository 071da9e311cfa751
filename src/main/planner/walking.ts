// Actions that walk. Each resolves to whether the walker arrived, which is what an action returns.

import { SkeinError } from "../../shared/errors.ts";
import type { VectorLike } from "../../shared/vectors.ts";
import type { CharacterAgent } from "../nav/character-agent.ts";
import type { Crowd } from "../nav/crowd.ts";
import type { PlanStep } from "./plan-step.ts";

interface Walks<Walker> {
  on(name: "arrive" | "fail", listener: (event: { agent: Walker }) => void): unknown;
}

/** One pair of listeners serves all the walkers of a crowd. */
const underWay = new WeakMap<object, Map<unknown, (hasArrived: boolean) => void>>();

/** Walks a character to `goal`. It stops if it cannot get there, or if the step is interrupted. */
export function walk<Subject>(
  step: PlanStep<Subject>,
  agent: CharacterAgent,
  goal: VectorLike,
): Promise<boolean> {
  return follow(
    step,
    agent,
    agent,
    () => agent.moveTo(goal),
    () => agent.stop(),
  );
}

/** The same for one agent of a crowd. */
export function walkInCrowd<Subject>(
  step: PlanStep<Subject>,
  crowd: Crowd,
  agent: number,
  goal: VectorLike,
): Promise<boolean> {
  return follow(
    step,
    crowd,
    agent,
    () => crowd.moveTo(agent, goal),
    () => crowd.stop(agent),
  );
}

function follow<Subject, Walker>(
  step: PlanStep<Subject>,
  source: Walks<Walker>,
  walker: Walker,
  start: () => void,
  stop: () => void,
): Promise<boolean> {
  const walks = walksOf(source);
  return step.until((resolve) => {
    const end = (hasArrived: boolean) => {
      if (walks.get(walker) !== end) return;
      walks.delete(walker);
      // One that has failed would set off again when a route opens.
      if (!hasArrived) stopIfThere(stop);
      resolve(hasArrived);
    };
    walks.get(walker)?.(false);
    start();
    walks.set(walker, end);
    return () => {
      if (walks.get(walker) === end && walks.delete(walker)) stopIfThere(stop);
    };
  });
}

function walksOf<Walker>(source: Walks<Walker>) {
  if (!underWay.has(source)) {
    underWay.set(source, new Map());
    source.on("arrive", ({ agent }) => walksOf(source).get(agent)?.(true));
    source.on("fail", ({ agent }) => walksOf(source).get(agent)?.(false));
  }
  return underWay.get(source)!;
}

/** A game may well remove the walker before it disposes of the agent that plans for it. */
function stopIfThere(stop: () => void): void {
  try {
    stop();
  } catch (error) {
    if (!(error instanceof SkeinError)) throw error;
  }
}
