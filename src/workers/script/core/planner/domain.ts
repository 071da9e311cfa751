// A domain and its problem, compiled once for any number of searches.

import { SkeinError } from "../../../../shared/errors.ts";
import type { DomainSummary, PlanFile } from "../../../../shared/planner/contract.ts";
import type { Facts } from "../../../../shared/planner/request.ts";
import type { PlanValue } from "../../../../shared/planner/terms.ts";
import { Graph } from "./graph.ts";
import { type Brief, compileBrief, compileTodo, grant } from "./read/briefs.ts";
import { type Documents, readDocuments } from "./read/documents.ts";
import { Library } from "./read/routines.ts";
import type { Layout } from "./read/scope.ts";
import { State } from "./state.ts";
import { float, fromPlain, LimitReached, type Value } from "./values.ts";

/** Of the text of the briefs that are kept compiled. */
const MOST_KEPT_CHARACTERS = 500_000;
/** A state that a search has left larger than this is not worth keeping. */
const MOST_KEPT_GROWTH = 20_000;

export class Domain {
  readonly name: string;
  readonly initial = new State();
  readonly library: Library;
  /** As the files have it. */
  readonly brief: Brief;
  readonly summary: DomainSummary;
  readonly usesRandom: boolean;

  private readonly floats = new Set<string>();
  private readonly briefs = new Map<string, Brief>();
  private briefCharacters = 0;
  private spare: State | undefined;

  static load(files: readonly PlanFile[]): Domain {
    try {
      return new Domain(readDocuments(files));
    } catch (error) {
      if (!(error instanceof LimitReached)) throw error;
      throw new SkeinError(
        "bad-domain",
        `${files.at(-1)!.name}: ${error.reason}.`,
        "Make the state smaller.",
      );
    }
  }

  private constructor({ name, variables, actions, methods, capabilities, todo }: Documents) {
    const state = this.initial;
    this.name = name;
    for (const [variable, entry] of variables) {
      const init = entry.get("init");
      if (entry.get("type")?.text() === "float") this.floats.add(variable);
      state.variable(variable);
      // As in taskweft, no pointer can reach an `init` that is not an object.
      for (const [key, value] of init?.isObject ? init.fields() : []) state.set(variable, key, value.value());
    }

    const graph = new Graph();
    capabilities?.refuseMisspelt("entities", "graph");
    for (const [variable, key] of grant(capabilities?.fieldsAt("entities") ?? new Map(), graph))
      state.set(variable, key, true);
    for (const edge of capabilities?.get("graph")?.listAt("edges") ?? [])
      graph.add(edge.need("subject").text(), edge.need("rel").text(), edge.need("object").text());

    const declared = new Set(variables.keys());
    const layout: Layout = { state, declared, computesVariables: false, usesRandom: false };
    this.library = new Library(layout, actions, methods);
    this.usesRandom = layout.usesRandom;
    this.brief = { todo: compileTodo(todo, this), graph, grants: [], banned: new Set(), setback: undefined };
    this.summary = {
      name,
      actions: new Map(
        [...this.library.actions].map(([key, { duration }]) => [key, duration!.milliseconds / 1000]),
      ),
      variables: layout.computesVariables ? null : new Set(state.variables.map((variable) => variable.name)),
    };
  }

  briefOf(text: string): Brief {
    if (text === "") return this.brief;
    let brief = this.briefs.get(text);
    if (brief !== undefined) return brief;
    brief = compileBrief(text, this);
    if (this.briefCharacters > MOST_KEPT_CHARACTERS) {
      this.briefs.clear();
      this.briefCharacters = 0;
    }
    this.briefs.set(text, brief);
    this.briefCharacters += text.length;
    return brief;
  }

  /** JavaScript cannot say 7.0, so the variable's type does. */
  valueFor(variable: string, given: PlanValue): Value {
    return typeof given === "number" && this.floats.has(variable) ? float(given) : fromPlain(given);
  }

  /** The initial state. It is copied only if another search has the last one still. */
  borrowState(): State {
    const state = this.spare ?? this.initial.copy();
    this.spare = undefined;
    return state;
  }

  returnState(state: State): void {
    if (state.growth > MOST_KEPT_GROWTH) return;
    state.watcher = undefined;
    state.undo(0);
    this.spare = state;
  }

  applyFacts(facts: Facts, state: Pick<State, "set">): void {
    for (let at = 0; at < facts.length; at += 3) {
      const variable = facts[at] as string;
      state.set(variable, facts[at + 1] as string, this.valueFor(variable, facts[at + 2] as PlanValue));
    }
  }
}
