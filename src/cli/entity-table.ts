import { className, type ZoneEntity } from "../shared/zone-terms.ts";

const HEADINGS = ["id", "class", "owner", "position (m)", "velocity (m/s)"];

/** A line for each entity, under a line of headings. */
export function entityTable(entities: ZoneEntity[]): string[] {
  if (entities.length === 0) return [];
  const rows = [HEADINGS, ...entities.map(cellsOf)];
  const widths = HEADINGS.map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]!.length), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join("  ")
      .trimEnd(),
  );
}

function cellsOf(entity: ZoneEntity): string[] {
  const vector = (values: number[]) => values.map((value) => Number(value.toFixed(4))).join(", ");
  const name = className(entity.class) ?? `${entity.class}`;
  return [`${entity.id}`, name, `${entity.owner}`, vector(entity.position), vector(entity.velocity)];
}
