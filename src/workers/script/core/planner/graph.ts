// Who stands in which relation to what: capabilities, groups and delegation.

import type { Machine } from "./program.ts";

export const HAS_CAPABILITY = "HAS_CAPABILITY";
/** taskweft's limit on hops and nesting together. */
export const LEVELS = 8;

export type Relation = (machine: Machine, subject: string, object: string, levels: number) => boolean;

const NOTHING: ReadonlySet<string> = new Set();

export class Graph {
  /** By relation and subject. */
  private readonly edges = new Map<string, Map<string, Set<string>>>();

  /** It has the edges of `base` too. */
  constructor(private readonly base?: Graph) {}

  add(subject: string, relation: string, object: string): void {
    if (!this.edges.has(relation)) this.edges.set(relation, new Map());
    const subjects = this.edges.get(relation)!;
    if (!subjects.has(subject)) subjects.set(subject, new Set(this.base?.objects(subject, relation)));
    subjects.get(subject)!.add(object);
  }

  objects(subject: string, relation: string): ReadonlySet<string> {
    return this.edges.get(relation)?.get(subject) ?? this.base?.objects(subject, relation) ?? NOTHING;
  }
}

/** The edge itself, or that of a group which the subject is in. */
export function baseRelation(name: string): Relation {
  const isDirect = (graph: Graph, subject: string, object: string) =>
    graph.objects(subject, name).has(object) ||
    (name === "CONTROLS" && graph.objects(object, "DELEGATED_TO").has(subject));

  return (machine, subject, object, levels) => {
    const { graph } = machine;
    if (levels <= 0) return false;
    if (isDirect(graph, subject, object)) return true;
    if (graph.objects(subject, "IS_MEMBER_OF").size === 0) return false;
    // Breadth first, so that groups which are members of each other are each seen once.
    const hops = new Map([[subject, 0]]);
    for (const [member, hop] of hops) {
      if (hop + 1 >= levels) break;
      const groups = graph.objects(member, "IS_MEMBER_OF");
      machine.spend(groups.size);
      for (const group of groups) {
        if (isDirect(graph, group, object)) return true;
        if (!hops.has(group)) hops.set(group, hop + 1);
      }
    }
    return false;
  };
}

/** `inner` holds for something that the subject reaches by one `pivot` edge. */
export function pivotRelation(pivot: string, inner: Relation): Relation {
  return (machine, subject, object, levels) => {
    if (levels <= 1) return false;
    for (const other of machine.graph.objects(subject, pivot)) {
      machine.spend(1);
      if (inner(machine, other, object, levels - 1)) return true;
    }
    return false;
  };
}
