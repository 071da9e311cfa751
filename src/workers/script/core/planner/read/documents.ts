// Reads the files of a domain and its problem, and merges them.

import { SkeinError } from "../../../../../shared/errors.ts";
import type { PlanFile } from "../../../../../shared/planner/contract.ts";
import { MAX_FILE_BYTES } from "../../../../../shared/planner/terms.ts";
import { decodeText } from "../../../../../shared/text.ts";
import { quote } from "../../../../../shared/wording.ts";
import { Boxed, numberOf } from "../values.ts";
import { Entry } from "./entry.ts";
import { translateSpecies } from "./species.ts";

export interface Documents {
  name: string;
  variables: Map<string, Entry>;
  actions: Map<string, Entry>;
  methods: Map<string, Entry>;
  capabilities: Entry | undefined;
  todo: Entry[];
}

const TYPES = ["domain:Definition", "domain:Problem", "domain:MetaDomain", "TwDomain"] as const;
const TEXTS = ["name", "description", "version", "source"];
const KEYS = [
  "@context",
  "@type",
  ...TEXTS,
  "enums",
  "variables",
  "actions",
  "methods",
  "capabilities",
  "todo_list",
];

const isNumber = ({ content }: Entry) => typeof content === "number" || content instanceof Boxed;
const isVector = (length: number) => (entry: Entry) =>
  entry.isList && entry.list().length === length && entry.list().every(isNumber);

const VALUE_TYPES: Record<string, (entry: Entry) => boolean> = {
  bool: ({ content }) => typeof content === "boolean",
  int: (entry) => isNumber(entry) && Number.isInteger(numberOf(entry.value())),
  float: isNumber,
  ref: ({ content }) => typeof content === "string",
  float2: isVector(2),
  float3: isVector(3),
  float4: isVector(4),
  float2x2: isVector(4),
  float3x3: isVector(9),
  float4x4: isVector(16),
};

/** Each file overrides those before it. */
export function readDocuments(files: readonly PlanFile[]): Documents {
  const merged: Documents = {
    name: "",
    variables: new Map(),
    actions: new Map(),
    methods: new Map(),
    capabilities: undefined,
    todo: [],
  };
  for (const [index, file] of files.entries()) {
    const root = readDocument(file, index < files.length - 1);
    merged.name = root.need("name").text();
    for (const [name, variable] of variablesOf(root)) merged.variables.set(name, variable);
    for (const [name, action] of root.fieldsAt("actions")) merged.actions.set(name, action);
    for (const [name, method] of root.fieldsAt("methods")) merged.methods.set(name, method);
    merged.capabilities = root.get("capabilities") ?? merged.capabilities;
    if (root.listAt("todo_list").length > 0) merged.todo = root.listAt("todo_list");
  }
  return merged;
}

function readDocument({ name, content }: PlanFile, hasProblem: boolean): Entry {
  if (content.length > MAX_FILE_BYTES) {
    const problem = `${name}: it is larger than the limit of ${MAX_FILE_BYTES} bytes.`;
    throw new SkeinError("bad-file", problem, "Leave out the state that no plan needs.");
  }
  const text = typeof content === "string" ? content.replace(/^\uFEFF/, "") : decodeText(content);
  const root = Entry.parse({ file: name, text });
  const type = root.need("@type").oneOf("type of document", TYPES);
  if (type === "TwDomain") return translateSpecies(root);

  root.allowOnly(...KEYS);
  for (const key of TEXTS) root.get(key)?.text();
  for (const table of root.fieldsAt("enums").values()) table.fields();
  for (const variable of root.listAt("variables")) checkVariable(variable);
  if (root.fieldsAt("actions").size + root.fieldsAt("methods").size > 0) return root;
  if (type === "domain:Definition") root.refuse("this domain has neither actions nor methods", "Add some.");
  if (hasProblem) root.need("@type").refuse("this is a problem, not a domain", "Give the domain first.");
  return root;
}

function variablesOf(root: Entry): Map<string, Entry> {
  const variables = new Map<string, Entry>();
  for (const variable of root.listAt("variables")) {
    const name = variable.need("name");
    if (variables.has(name.text()))
      name.refuse(`${quote(name.text())} is declared twice`, "Keep one of them.");
    variables.set(name.text(), variable);
  }
  return variables;
}

function checkVariable(variable: Entry): void {
  variable.refuseMisspelt("init");
  const type = variable.need("type").oneOf("type of variable", Object.keys(VALUE_TYPES));
  const init = variable.get("init");
  if (init === undefined) return;
  for (const value of init.isObject ? init.fields().values() : [init])
    if (!VALUE_TYPES[type]!(value))
      value.expected(`of the type ${type}`, "Change the value, or the variable's type.");
}
