// Checks a sidecar, fills in its defaults, and turns its metres into cells.

import type * as z from "zod";
import { SkeinError } from "../../shared/errors.ts";
import { type Bounds, MAX_AREAS, type NavArea } from "../../shared/nav/nav-contents.ts";
import { didYouMean } from "../../shared/wording.ts";
import { explainIssue, type KeyPath, keyName } from "./sidecar-issues.ts";
import { SIDECAR_VERSION, sidecarSchema } from "./sidecar-schema.ts";
import { rounded } from "./wording.ts";

/** Recast keeps headroom, and twice the distance to a wall, in a byte each. */
const AGENT_CELLS = { height: [3, 255], radius: [0, 127], maxClimb: [0, 255] } as const;
/** 1.8 m is 18 cells of 0.1 m, although floating point says a little more. */
export const ROUNDING = 1e-6;

/** The settings of a bake, as in the JSON file. Lengths are in metres, and all but names and places have defaults. */
export type Sidecar = z.input<typeof sidecarSchema>;
type Filled = z.output<typeof sidecarSchema>;

export interface Settings extends Filled {
  areas: NavArea[];
  agentCells: Record<keyof typeof AGENT_CELLS, number>;
}

/** The place, for a message, of a key in the sidecar's file. */
export type Locate = (path: KeyPath) => string;
type Refuse = (path: KeyPath, fault: string, fix: string) => never;

export function checkSidecar(given: unknown, locate?: Locate): Settings {
  const place = locate ?? (() => "The sidecar");
  const refuse: Refuse = (path, fault, fix) => {
    throw new SkeinError(
      locate ? "bad-file" : "bad-argument",
      `${place(path)}: ${keyName(path)} ${fault}.`,
      fix,
    );
  };

  const version = (given as Sidecar | null)?.schemaVersion;
  if (typeof version === "number" && version > SIDECAR_VERSION) {
    const problem = `schemaVersion is ${version}, and this Skein reads version ${SIDECAR_VERSION}.`;
    throw new SkeinError("unknown-version", `${place(["schemaVersion"])}: ${problem}`, "Update Skein.");
  }
  const { data, error } = sidecarSchema.safeParse(given, { reportInput: true });
  if (error) return refuse(...explainIssue(error.issues));

  const areas = listAreas(data, refuse);
  checkLinks(data, areas, refuse);
  checkGroups(data, refuse);
  return { ...data, areas, agentCells: measureAgent(data, refuse) };
}

function listAreas({ areaOverrides }: Filled, refuse: Refuse): NavArea[] {
  const costs = new Map<string, number | undefined>([["ground", undefined]]);
  for (const [index, { name, cost, walkable, bounds }] of areaOverrides.entries()) {
    const path = ["areaOverrides", index];
    if (bounds) checkBounds(bounds, path, refuse);
    else if (!walkable)
      refuse(path, "is not walkable, but has no bounds", "Give the box to keep agents out of.");
    if (!walkable) continue;
    const earlier = costs.get(name);
    if (cost !== undefined && earlier !== undefined && cost !== earlier) {
      refuse(
        [...path, "cost"],
        `is ${cost}, but "${name}" already costs ${earlier}`,
        "Give it another name.",
      );
    }
    costs.set(name, cost ?? earlier);
    if (costs.size > MAX_AREAS)
      refuse(path, `makes more than ${MAX_AREAS} areas`, "Let overrides share a name.");
  }
  return [...costs].map(([name, cost = 1]) => ({ name, cost }));
}

function checkLinks({ offMeshLinks }: Filled, areas: NavArea[], refuse: Refuse): void {
  const names = areas.map(({ name }) => name);
  const ids = new Set<number>();
  for (const [index, { id, area }] of offMeshLinks.entries()) {
    const path = ["offMeshLinks", index];
    if (ids.has(id))
      refuse([...path, "id"], `is ${id}, as an earlier link's is`, "Give each link its own id.");
    if (!names.includes(area))
      refuse([...path, "area"], `is "${area}", which is no area`, didYouMean(area, names));
    ids.add(id);
  }
}

function checkGroups({ routeGroups, offMeshLinks }: Filled, refuse: Refuse): void {
  const ids = new Set(offMeshLinks.map(({ id }) => id));
  const names = new Set<string>();
  for (const [index, { name, bounds, linkIds }] of routeGroups.entries()) {
    const path = ["routeGroups", index];
    if (names.has(name))
      refuse([...path, "name"], `is "${name}", as an earlier group's is`, "Give each its own.");
    names.add(name);
    if (bounds) checkBounds(bounds, path, refuse);
    const stray = linkIds.findIndex((id) => !ids.has(id));
    if (stray >= 0) {
      refuse(
        [...path, "linkIds", stray],
        `is ${linkIds[stray]}, which no link has`,
        "Add it to offMeshLinks.",
      );
    }
  }
}

function checkBounds({ min, max }: Bounds, owner: KeyPath, refuse: Refuse): void {
  const axis = min.findIndex((value, each) => value > max[each]!);
  if (axis < 0) return;
  refuse(
    [...owner, "bounds"],
    `has a min ${"xyz"[axis]} of ${min[axis]}, above its max of ${max[axis]}`,
    "Swap them.",
  );
}

function measureAgent({ agent, cell }: Filled, refuse: Refuse): Settings["agentCells"] {
  const measure = (key: keyof typeof AGENT_CELLS, side: "size" | "height", cells: number) => {
    const [fewest, most] = AGENT_CELLS[key];
    if (cells >= fewest && cells <= most) return Math.abs(cells);
    return refuse(
      ["agent", key],
      `is ${agent[key]} m, which is ${cells} cells of ${cell[side]} m, and must be ${fewest} to ${most}`,
      `Give it in metres, or set cell.${side} to about ${rounded(agent[key] / (key === "height" ? 18 : 3), 2)}.`,
    );
  };
  return {
    height: measure("height", "height", Math.ceil(agent.height / cell.height - ROUNDING)),
    radius: measure("radius", "size", Math.ceil(agent.radius / cell.size - ROUNDING)),
    maxClimb: measure("maxClimb", "height", Math.floor(agent.maxClimb / cell.height + ROUNDING)),
  };
}
