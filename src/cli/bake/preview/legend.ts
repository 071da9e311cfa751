import type { NavContents } from "../../../shared/nav/nav-contents.ts";
import { areaColour, FAINT_TEXT, groupColour, LEVEL, LINK, PANEL, striped, TEXT } from "./palette.ts";
import { LETTER, type Picture, type Shader } from "./picture.ts";

export const LEGEND_WIDTH = 340;
const [PADDING, ROW, SWATCH] = [24, 26, 18];
const LONGEST_LABEL = Math.floor((LEGEND_WIDTH - 2 * PADDING - ROW) / LETTER.width);
const MOST_LISTED = 10;

/** A row with no swatch is a heading. */
type Row = [label: string, swatch?: Shader];

export function legendRows({ areas, groups, links }: NavContents): Row[] {
  const section = (heading: string, rows: Row[]): Row[] => {
    const rest: Row[] = rows.length > MOST_LISTED ? [[`and ${rows.length - MOST_LISTED} more`]] : [];
    return rows.length > 0 ? [[heading], ...rows.slice(0, MOST_LISTED), ...rest, [""]] : [];
  };
  const groupRows = (isOpen: boolean) =>
    groups.flatMap(({ name, enabledByDefault }, index): Row[] =>
      enabledByDefault === isOpen
        ? [[`G${index + 1} ${name}`, striped(() => PANEL, groupColour(isOpen))]]
        : [],
    );
  return [
    ...section(
      "Areas and costs",
      areas.map(({ name, cost }, area) => [`${name}: ${cost}`, () => areaColour(area)]),
    ),
    ...section("Open groups", groupRows(true)),
    ...section("Closed groups", groupRows(false)),
    ...(links.length > 0 ? [["Links, by id", () => LINK] satisfies Row] : []),
    ["Not walkable", () => LEVEL],
  ];
}

/** With room for the scale below the rows. */
export const legendHeight = (rows: Row[]): number => 2 * PADDING + ROW * (rows.length + 4);

export function drawLegend(picture: Picture, rows: Row[], pixelsPerMetre: number): void {
  const left = picture.width - LEGEND_WIDTH + PADDING;
  picture.box(left - PADDING, 0, LEGEND_WIDTH, picture.height, () => PANEL);
  for (const [index, [label, swatch]] of rows.entries()) {
    const top = PADDING + ROW * index;
    const shown = label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 2)}..` : label;
    if (swatch) picture.box(left, top - (SWATCH - LETTER.height) / 2, SWATCH, SWATCH, swatch);
    picture.text(swatch ? left + ROW : left, top, shown, swatch ? TEXT : FAINT_TEXT);
  }

  const longest = LEGEND_WIDTH / 2 / pixelsPerMetre;
  const unit = 10 ** Math.floor(Math.log10(longest));
  const metres = Number((unit * ([5, 2].find((times) => times * unit <= longest) ?? 1)).toPrecision(1));
  const bottom = picture.height - PADDING - LETTER.height;
  picture.box(left, bottom - ROW + 5, metres * pixelsPerMetre, 4, () => TEXT);
  picture.text(left + metres * pixelsPerMetre + LETTER.width, bottom - ROW, `${metres} m`, TEXT);
  picture.text(left, bottom, "+X right, +Z down", FAINT_TEXT);
}
