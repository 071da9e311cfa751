// A second opinion on plans, which shares no code with the planner: it reads the JSON as it goes, copies the state
// for each action, and remembers nothing. It knows the operators that the samples and the generated domains use.

const OPERATORS = {
  eq: (a, b) => a === b,
  neq: (a, b) => a !== b,
  lt: (a, b) => a < b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  rem: (a, b) => a % b,
  and: (a, b) => a === true && b === true,
  or: (a, b) => a === true || b === true,
};
const MOST_TASKS = 30_000;
const DEEPEST = 300;

/** The search was too large for this planner. */
export class GaveUp extends Error {}

function fill(text, names) {
  if (typeof text !== "string") return text;
  if (/^\{\w+\}$/.test(text)) return names[text.slice(1, -1)];
  return text.replace(/\{(\w+)\}/g, (_, name) => names[name] ?? "nil");
}

function wantsOf({ goal, multigoal }) {
  if (goal) return goal.map(({ pointer, eq }) => [...pointer.split("/").slice(1), eq]);
  return Object.entries(multigoal).flatMap(([name, keys]) =>
    Object.entries(keys).map((pair) => [name, ...pair]),
  );
}

const isUnmet =
  (state) =>
  ([name, key, value]) =>
    state.get(`/${name}/${key}`) !== value;

export class PlainPlanner {
  constructor(domain, problem = {}) {
    this.actions = { ...domain.actions, ...problem.actions };
    this.methods = { ...domain.methods, ...problem.methods };
    this.todo = problem.todo_list ?? domain.todo_list;
    this.holders = (problem.capabilities ?? domain.capabilities)?.entities ?? {};
    const variables = [...(domain.variables ?? []), ...(problem.variables ?? [])];
    /** By pointer. */
    this.initial = new Map();
    for (const { name, init = {} } of new Map(variables.map((each) => [each.name, each])).values())
      for (const [key, value] of Object.entries(init)) this.initial.set(`/${name}/${key}`, value);
  }

  /** The state after the plan. Throws if a step's conditions fail, or if the todo list ends in a goal that is unmet. */
  check(plan) {
    const state = plan.reduce((before, call, step) => {
      const after = this.apply(call, before);
      if (after === null) throw new Error(`Step ${step}, ${call}, cannot be done.`);
      return after;
    }, this.initial);
    const last = this.todo.at(-1);
    const unmet = Array.isArray(last) ? undefined : wantsOf(last).find(isUnmet(state));
    if (unmet) throw new Error(`The goal ${unmet} is unmet.`);
    return state;
  }

  /** The first plan, or null. With a plan that failed at a step, the first from there. */
  plan(failed = [], failStep = 0) {
    const start = failed.slice(0, failStep).reduce((state, call) => this.apply(call, state), this.initial);
    let tasks = 0;
    const seek = (state, [task, ...rest], depth) => {
      if (task === undefined) return [];
      if (++tasks > MOST_TASKS || depth > DEEPEST) throw new GaveUp();
      if (task[0] in this.actions) {
        const after = `${task}` === `${failed[failStep]}` ? null : this.apply(task, state);
        const later = after && seek(after, rest, depth + 1);
        return later && [task, ...later];
      }
      for (const subtasks of this.ways(task, state)) {
        const plan = seek(state, [...subtasks, ...rest], depth + 1);
        if (plan !== null) return plan;
      }
      return null;
    };
    return seek(start, this.todo, 0);
  }

  ways(task, state) {
    if (!Array.isArray(task)) {
      const unmet = wantsOf(task).filter(isUnmet(state));
      if (unmet.length === 0) return [[]];
      if (task.goal) return unmet[0][0] in this.methods ? [[unmet[0], task]] : [];
      return unmet.map(([name, key, eq]) => [{ goal: [{ pointer: `/${name}/${key}`, eq }] }, task]);
    }
    const { params, alternatives, scan } = this.methods[task[0]];
    if (!scan) return alternatives.flatMap((each) => this.expand(each, params, task.slice(1), state));
    const keys = [...state.keys()]
      .filter((at) => at.startsWith(`/${scan.over}/`))
      .map((at) => at.split("/")[2]);
    const [match] = scan.branches.flatMap((each) =>
      keys.flatMap((key) => this.expand(each, ["_key"], [key], state)),
    );
    if (match) return [scan.recurse ? [...match, [scan.recurse]] : match];
    return this.expand({ check: scan.done, subtasks: scan.done_subtasks }, [], [], state);
  }

  expand({ bind, check = [], subtasks = [] }, params, args, state) {
    const names = this.namesOf(params, args, bind, state);
    const applies = check.every((each) => this.evaluate(each.eval, names, state) === true);
    return applies ? [subtasks.map((call) => call.map((part) => fill(part, names)))] : [];
  }

  apply([name, ...args], before) {
    const { params, bind, body = [] } = this.actions[name];
    const state = new Map(before);
    const names = this.namesOf(params, args, bind, state);
    for (const step of body) {
      if (!step.eval) state.set(fill(step["pointer/set"], names), this.evaluate(step.value, names, state));
      else if (this.evaluate(step.eval, names, state) !== true) return null;
    }
    return state;
  }

  namesOf(params = [], args, bind = [], state) {
    const names = Object.fromEntries(params.map((name, at) => [name, args[at]]));
    for (const { name, pointer } of bind) names[name] = state.get(fill(pointer, names)) ?? null;
    return names;
  }

  evaluate(node, names, state) {
    const inner = (key) => this.evaluate(node[key], names, state);
    if (node?.type === undefined) return fill(node, names);
    if (node.type === "pointer/get") return state.get(fill(node.pointer, names)) ?? null;
    if (node.type === "rebac/check")
      return this.holders[inner("subject")]?.includes(inner("object")) ?? false;
    return OPERATORS[node.type.replace("math/", "")](inner("a"), inner("b"));
  }
}
