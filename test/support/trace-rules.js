import { expect } from "vitest";

/** Checks a trace against the rules of the Trace Event format, and returns its events by their thread's name. */
export function checkTrace(text) {
  const { traceEvents } = JSON.parse(text);
  const ofPhase = (phase) => traceEvents.filter(({ ph }) => ph === phase);
  const names = new Map(
    ofPhase("M").flatMap(({ name, tid, args }) => (name === "thread_name" ? [[tid, args.name]] : [])),
  );
  expect(new Set(names.values()).size, "threads that share a name").toBe(names.size);

  const isWellFormed = ({ ph, name, cat, pid, tid, ts, dur, id, args }, at) =>
    typeof name === "string" &&
    typeof cat === "string" &&
    [pid, ts].every(Number.isInteger) &&
    names.has(tid) &&
    (at === 0 || ts >= traceEvents[at - 1].ts) &&
    (ph === "M" ||
      (ph === "X" && Number.isInteger(dur) && dur >= 0) ||
      (ph === "C" && Object.values(args).length > 0 && Object.values(args).every(Number.isFinite)) ||
      (["b", "e", "s", "f"].includes(ph) && Number.isInteger(id)));
  expect(traceEvents.filter((event, at) => !isWellFormed(event, at))).toEqual([]);

  // Complete events must nest, and each end of a flow must lie in one that has come before it.
  const stacks = new Map([...names.keys()].map((tid) => [tid, []]));
  const ends = new Map();
  for (const event of traceEvents) {
    const { ph, tid, ts, dur, id, name } = event;
    const stack = stacks.get(tid);
    const endOfTop = () => stack.at(-1).ts + stack.at(-1).dur;
    while (stack.length > 0 && (ph === "X" ? endOfTop() <= ts : endOfTop() < ts)) stack.pop();
    if (ph === "X" && stack.length > 0 && ts + dur > endOfTop()) expect.fail(`${name} outlasts its parent.`);
    if (ph === "X") stack.push(event);
    if ((ph === "s" || ph === "f") && stack.length === 0) expect.fail(`A flow at ${ts} is in no slice.`);
    if (id !== undefined) ends.set(id, [...(ends.get(id) ?? []), { ...event, task: stack[0]?.name }]);
  }
  const pairs = [...ends.values()];
  const isPair = ([first, last, more]) =>
    !more && first.name === last?.name && ["be", "sfe"].includes(first.ph + last.ph + (last.bp ?? ""));
  expect(pairs.filter((pair) => !isPair(pair))).toEqual([]);

  const placeOf = ({ tid, task }) => `${names.get(tid)}/${task}`;
  return {
    threads: Object.fromEntries(
      [...names].map(([id, name]) => [name, traceEvents.filter(({ tid, ph }) => tid === id && ph !== "M")]),
    ),
    arrows: pairs.filter(([{ ph }]) => ph === "s").map((pair) => pair.map(placeOf).join(" > ")),
  };
}
