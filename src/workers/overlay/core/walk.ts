import { NO_KIND } from "../../../shared/channel/header.ts";
import { RECORD_WORDS } from "../../../shared/channel/record.ts";
import { PoseRow } from "../../../shared/channel/row.ts";
import { PAGE_WORDS } from "../../../shared/channel/segment.ts";
import type { PoseTable } from "../../../shared/channel/table.ts";
import type { Vec3 } from "../../../shared/vectors.ts";

const page = new PoseRow(new Int32Array(PAGE_WORDS));

/** Visits each live entity. A page that the writer keeps busy is left out; the next walk has it. */
export function walk(table: PoseTable, visit: (row: PoseRow) => void): void {
  for (let index = 0; index < table.pageCount; index++) {
    if (table.header!.kindOf(index) === NO_KIND || !table.tryCopyPage(index, page.words, 0)) continue;
    for (page.at = 0; page.at < PAGE_WORDS; page.at += 2 * RECORD_WORDS) if (page.alive) visit(page);
  }
}

export function nearestEntity(
  tables: readonly PoseTable[],
  point: Vec3,
): { zone: number; id: number } | null {
  const position = { x: 0, y: 0, z: 0 };
  const best = { distance: Number.POSITIVE_INFINITY, zone: 0, slot: -1 };
  tables.forEach((table, zone) => {
    walk(table, (row) => {
      row.getPosition(position);
      const distance =
        (position.x - point.x) ** 2 + (position.y - point.y) ** 2 + (position.z - point.z) ** 2;
      if (distance < best.distance) Object.assign(best, { distance, zone, slot: row.slot });
    });
  });
  const table = tables[best.zone];
  return table?.readSlot(best.slot) ? { zone: best.zone, id: table.id } : null;
}
