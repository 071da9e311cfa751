// What goes into a guest's snapshot, and back out of it. `saved.ts` has the bytes.

import type { GuestNode } from "../../../../shared/guests/terms.ts";
import type { Machine } from "../riscv/index.ts";
import type { Host } from "./calls/host.ts";
import type { Handles } from "./handles.ts";
import { assignAll, restingNode } from "./objects.ts";
import { readSaved, type Saved, writeSaved } from "./saved.ts";
import type { Variant } from "./variant.ts";

export interface GuestParts {
  machine: Machine;
  handles: Handles;
  host: Host;
  node: GuestNode;
}

type Progress = Pick<Saved, "work" | "draws">;

/** Throws a `Trap` if the guest holds more than a snapshot may. */
export function takeSnapshot({ machine, handles, host, node }: GuestParts, progress: Progress): Uint8Array {
  // In order of name, since the order in which they were added is not restored.
  const properties = Object.keys(node)
    .sort()
    .map((name): [string, Variant] => [name, host.objects.forSaving(name, node[name]!)]);
  handles.checkSaving(properties.flat());
  const { scoped, permanent, unweighed } = handles;
  return writeSaved({
    ...{ ...progress, scoped, permanent, unweighed },
    registered: [...host.registered],
    node: properties,
    machine: machine.snapshot(),
  });
}

/** If it throws, nothing has changed. */
export function restoreSnapshot(
  { machine, handles, host, node }: GuestParts,
  snapshot: Uint8Array,
): Progress {
  const { scoped, permanent, unweighed, work, draws, ...saved } = readSaved(snapshot);
  const properties = host.objects.revive(saved.node);
  machine.restore(saved.machine);
  const isStarting = work !== undefined && work.call === undefined;
  Object.assign(handles, { scoped, permanent, unweighed, isStarting });
  const kept = new Set(properties.map(([name]) => name));
  for (const name of Object.keys(node)) if (!kept.has(name)) delete node[name];
  assignAll(node, [...Object.entries(restingNode()), ...properties]);
  host.registered.clear();
  for (const [name, registered] of saved.registered) host.registered.set(name, registered);
  handles.endExchange();
  return { work, draws };
}
