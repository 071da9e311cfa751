// An agent's mind as plain data, for a capture that starts in mid-run.

import type { PackedRequest } from "../../../../shared/planner/request.ts";
import type { Domain } from "./domain.ts";
import type { Solution } from "./inquiry.ts";
import { Mind } from "./mind.ts";
import { ACTION, Callee, GOAL, NO_ARGS, Task } from "./program.ts";
import { Boxed, isList, type Value } from "./values.ts";

/** A box is the only plain object among them. */
type SavedValue = unknown;
/** `routine` is the index of its alternative, or -1; `parent` is an index, -1 for none, or -2 for a goal. */
type SavedTask = [name: string, isAction: boolean, args: SavedValue, routine: number, parent: number];

export interface SavedMind extends Pick<Mind, "round" | "isThinking" | "done" | "banned"> {
  request: PackedRequest;
  beliefs: SavedValue;
  solution: SavedTask[] | undefined;
}

function mapValue(value: unknown, box: (boxed: Boxed) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (isList(value)) return value.map((item) => mapValue(item, box));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, mapValue(item, box)]));
  return box(value as Boxed);
}

const saveValue = (value: Value): SavedValue => mapValue(value, (boxed) => ({ ...boxed }));
const restoreValue = (saved: SavedValue) => mapValue(saved, ({ number, long }) => new Boxed(number, long));

export function saveMind({ request, round, isThinking, done, banned, beliefs, solution }: Mind): SavedMind {
  const saved = { request, round, isThinking, done, banned };
  return { ...saved, beliefs: saveValue(beliefs), solution: solution && saveSolution(solution) };
}

export function restoreMind(domain: Domain, { request, beliefs, solution, ...rest }: SavedMind): Mind {
  const mind = new Mind(domain, request);
  mind.adopt(solution && restoreSolution(domain, solution));
  return Object.assign(mind, rest, { beliefs: restoreValue(beliefs) });
}

function saveSolution({ tasks, routines }: Solution): SavedTask[] {
  const places = new Map(tasks.map((task, index) => [task, index]));
  return tasks.map(({ callee, args, parent }, index) => [
    callee.name,
    callee.kind === ACTION,
    saveValue(args),
    callee.alternatives.indexOf(routines[index]!),
    parent === undefined ? -1 : (places.get(parent) ?? -2),
  ]);
}

function restoreSolution({ library }: Domain, saved: SavedTask[]): Solution {
  const goal = new Task(new Callee(GOAL, "goal"), NO_ARGS, undefined, undefined, undefined);
  const { tasks, routines }: Solution = { tasks: [], routines: [] };
  for (const [name, isAction, args, routine, parent] of saved) {
    const callee = (isAction ? library.actions : library.methods).get(name)!;
    const above = parent === -2 ? goal : tasks[parent];
    tasks.push(new Task(callee, restoreValue(args) as Value[], undefined, above, undefined));
    routines.push(callee.alternatives[routine] ?? callee.body ?? callee.scan!.done);
  }
  return { tasks, routines };
}
