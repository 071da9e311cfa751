// The older form of a domain, `"@type": "TwDomain"`: one creature, whose state is flat.

import { SELF } from "../../../../../shared/planner/request.ts";
import { HAS_CAPABILITY } from "../graph.ts";
import type { Entry } from "./entry.ts";

const pointerTo = (name: string) => `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}/${SELF}`;

function mapFields(fields: Map<string, Entry>, translate: (entry: Entry) => object) {
  return new Map([...fields].map(([name, entry]) => [name, entry.standIn(translate(entry))]));
}

function capabilityChecks(entry: Entry): object[] {
  const capability = entry.get("requires_capability");
  if (capability === undefined) return [];
  return [{ eval: { type: "rebac/check", rel: HAS_CAPABILITY, subject: SELF, object: capability.text() } }];
}

function preconditions(entry: Entry): object[] {
  const checks = [...entry.fieldsAt("precond")].map(([name, b]) => ({
    eval: { type: "math/eq", a: { type: "pointer/get", pointer: pointerTo(name) }, b },
  }));
  return [...checks, ...capabilityChecks(entry)];
}

function translateAction(action: Entry): object {
  action.allowOnly("duration", "effects", "precond", "requires_capability", "description");
  const writes = [...action.fieldsAt("effects")].map(([name, value]) => ({
    "pointer/set": pointerTo(name),
    value,
  }));
  return { duration: action.get("duration"), body: [...preconditions(action), ...writes] };
}

function translateAlternative(alternative: Entry): object {
  alternative.allowOnly("method", "precond", "requires_capability", "subtasks", "description");
  return {
    name: alternative.get("method"),
    check: preconditions(alternative),
    subtasks: alternative
      .need("subtasks")
      .list()
      .map((task) => (task.isList ? task : task.standIn([task]))),
  };
}

/** The same domain in today's form, though its variables have no types. Faults keep their places in the file. */
export function translateSpecies(root: Entry): Entry {
  root.allowOnly("@context", "@type", "species", "description", "state", "tasks", "actions", "todo_list");
  return root.standIn({
    name: root.need("species"),
    variables: [...root.fieldsAt("state")].map(([name, value]) => ({ name, init: { [SELF]: value } })),
    actions: mapFields(root.fieldsAt("actions"), translateAction),
    methods: mapFields(root.fieldsAt("tasks"), (task) => ({
      alternatives: task.list().map((alternative) => alternative.standIn(translateAlternative(alternative))),
    })),
    todo_list: root.get("todo_list") ?? root.need("tasks").standIn([["behave"]]),
  });
}
