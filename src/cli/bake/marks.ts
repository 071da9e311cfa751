import type { NavRouteGroup } from "../../shared/nav/nav-contents.ts";
import type { Grid } from "./grid.ts";
import type { Settings } from "./sidecar.ts";
import type { Mark } from "./zones.ts";

/** Each is kept under the override or group that it came from. */
export function listMarks({ areaOverrides, routeGroups, areas }: Settings): Map<object, Mark> {
  const marks = new Map<object, Mark>();
  for (const override of areaOverrides) {
    const { bounds, walkable } = override;
    const area = walkable ? areas.findIndex(({ name }) => name === override.name) : undefined;
    if (bounds) marks.set(override, { bounds, area, isUsed: false });
  }
  for (const [index, group] of routeGroups.entries()) {
    if (group.bounds) marks.set(group, { bounds: group.bounds, group: index, isUsed: false });
  }
  return marks;
}

export function sortMarks(marks: Mark[], grid: Grid): Map<number, Mark[]> {
  const bySquare = new Map<number, Mark[]>();
  for (const mark of marks) {
    grid.forSquaresNear(
      mark.bounds,
      (square) => bySquare.get(square)?.push(mark) ?? bySquare.set(square, [mark]),
    );
  }
  return bySquare;
}

export function findUnused(
  groups: NavRouteGroup[],
  marks: Map<object, Mark>,
  { areaOverrides, offMeshLinks, areas }: Settings,
): string[] {
  const advice = "Check that its bounds hold the floor, in height too.";
  const overrides = areaOverrides.flatMap((override, index) =>
    marks.get(override)?.isUsed === false
      ? [`areaOverrides[${index}], "${override.name}", covers no floor. ${advice}`]
      : [],
  );
  const empty = groups.flatMap(({ name, bounds, polygons, linkIds }) => {
    if (polygons.length > 0 || (!bounds && linkIds.length > 0)) return [];
    const what = linkIds.length > 0 ? "no polygon, only links" : "nothing";
    return [
      `Route group "${name}" selects ${what}. ${bounds ? advice : "Give it bounds, or links that touch the mesh."}`,
    ];
  });
  const placed = new Set([
    ...areaOverrides.flatMap(({ name, bounds }) => (bounds ? [name] : [])),
    ...offMeshLinks.map(({ area }) => area),
  ]);
  const nowhere = areas
    .slice(1)
    .filter(({ name }) => !placed.has(name))
    .map(
      ({ name }) => `The area "${name}" is nowhere. Give its override bounds, or name it as a link's area.`,
    );
  return [...overrides, ...nowhere, ...empty];
}
