// A bake from above: the level in grey, and over it the highest storey of the mesh, its groups and its links.

import { DetourTile } from "../../../shared/nav/detour-tile.ts";
import type { Bounds, NavContents, NavLink } from "../../../shared/nav/nav-contents.ts";
import type { Triple } from "../../../shared/vectors.ts";
import { boundsOf, emptyBounds, faceNormal, type Level, sizeOf, TRIANGLE_FLOATS } from "../level.ts";
import { drawLegend, LEGEND_WIDTH, legendHeight, legendRows } from "./legend.ts";
import { areaColour, BACKGROUND, groupColour, LEVEL, LINK, striped, TEXT } from "./palette.ts";
import { type Colour, LETTER, mix, Picture, type Shader, type Spot } from "./picture.ts";

const MAP_PIXELS = 1100;
const MARGIN = 48;
/** More would hide the map. */
const MOST_LABELS = 60;
const ARROW_PIXELS = 12;

export function drawPreview(nav: NavContents, level: Level): Uint8Array {
  return new Preview(nav).draw(level);
}

class Preview {
  readonly #tiles: DetourTile[];
  readonly #bounds: Bounds = emptyBounds();
  readonly #pixelsPerMetre: number;
  readonly #legend;
  readonly #picture: Picture;

  constructor(private readonly nav: NavContents) {
    this.#tiles = nav.tiles.map((data) => new DetourTile(data));
    this.#forEachPolygon((tile, polygon) =>
      boundsOf(tile.cornersOf(polygon).flat(), 0, undefined, this.#bounds),
    );
    const [width, , depth] = sizeOf(this.#bounds);
    this.#pixelsPerMetre = MAP_PIXELS / Math.max(width, depth);
    this.#legend = legendRows(nav);
    const pixels = (metres: number) => Math.ceil(metres * this.#pixelsPerMetre) + 2 * MARGIN;
    const height = Math.max(pixels(depth), legendHeight(this.#legend));
    this.#picture = new Picture(pixels(width) + LEGEND_WIDTH, height, BACKGROUND);
  }

  draw(level: Level): Uint8Array {
    const { links, groups } = this.nav;
    this.#drawLevel(level);
    this.#picture.startLayer();
    this.#drawMesh();
    this.#picture.startLayer();
    for (const link of links) this.#drawLink(link);
    if (links.length <= MOST_LABELS) {
      for (const { id, start, end } of links) this.#label(`${id}`, [start, end], LINK);
    }
    if (groups.length <= MOST_LABELS) this.#labelGroups();
    drawLegend(this.#picture, this.#legend, this.#pixelsPerMetre);
    return this.#picture.toPng();
  }

  #drawLevel({ corners, triangleCount }: Level): void {
    const normal: Triple = [0, 0, 0];
    for (let triangle = 0; triangle < triangleCount; triangle++) {
      faceNormal(corners, triangle, normal);
      if (normal[1] <= 0) continue;
      const at = TRIANGLE_FLOATS * triangle;
      const spots = [at, at + 3, at + 6].map((corner) => this.#spot(corners.subarray(corner, corner + 3)));
      const colour = mix(BACKGROUND, LEVEL, 0.5 + (0.5 * normal[1]) / Math.hypot(...normal));
      this.#picture.triangle(spots, this.#byHeight(colour));
    }
  }

  #drawMesh(): void {
    const { groups, agent } = this.nav;
    const isOpen = new Map(this.#tiles.map((tile) => [tile, [] as (boolean | undefined)[]]));
    for (const { polygons, enabledByDefault } of groups) {
      for (const { tile, polygon } of polygons) {
        const states = isOpen.get(this.#tiles[tile]!)!;
        states[polygon] = enabledByDefault && states[polygon] !== false;
      }
    }
    this.#forEachPolygon((tile, polygon) => {
      const [plain, state] = [this.#byHeight(areaColour(tile.areaOf(polygon))), isOpen.get(tile)![polygon]];
      const shade = state === undefined ? plain : striped(plain, groupColour(state));
      for (const triangle of tile.surfaceOf(polygon)) {
        this.#picture.triangle(
          triangle.map((corner) => this.#spot(corner)),
          shade,
        );
      }
    });
    // Edges are straight where the ground is not, so they are lifted, though not as far as the next storey.
    this.#forEachPolygon((tile, polygon) => {
      const spots = tile.cornersOf(polygon).map(([x, y, z]) => this.#spot([x, y + 0.9 * agent.height, z]));
      const colour = mix(areaColour(tile.areaOf(polygon)), BACKGROUND, 0.6);
      for (const [index, spot] of spots.entries())
        this.#picture.line(spots.at(index - 1)!, spot, colour, 0.9);
    });
  }

  #drawLink({ start, end, bidirectional }: NavLink): void {
    const [from, to] = [this.#spot(start), this.#spot(end)];
    const strokes = [
      [from, to] as const,
      ...arrowhead(from, to),
      ...(bidirectional ? arrowhead(to, from) : []),
    ];
    for (const stroke of strokes) this.#picture.line(...stroke, BACKGROUND, 6);
    for (const stroke of strokes) this.#picture.line(...stroke, LINK, 3);
    if (!bidirectional) this.#picture.disc(from, 5, LINK);
  }

  #labelGroups(): void {
    for (const [index, { polygons, linkIds, enabledByDefault }] of this.nav.groups.entries()) {
      const corners = polygons.flatMap(({ tile, polygon }) => this.#tiles[tile]!.cornersOf(polygon));
      const link = this.nav.links.find(({ id }) => id === linkIds[0]);
      const points = corners.length > 0 || !link ? corners : [link.start];
      if (points.length > 0) this.#label(`G${index + 1}`, points, groupColour(enabledByDefault));
    }
  }

  /** Just above `points` in the picture. */
  #label(text: string, points: Triple[], colour: Colour): void {
    const { min, max } = boundsOf(points.flat());
    const [x, y] = this.#spot([(min[0] + max[0]) / 2, 0, min[2]]);
    const width = text.length * LETTER.width;
    const [left, top] = [x - width / 2, y - LETTER.height - 14];
    this.#picture.box(left - 5, top - 4, width + 8, LETTER.height + 8, () => BACKGROUND);
    this.#picture.text(left, top, text, colour);
  }

  /** Higher is lighter. */
  #byHeight(colour: Colour): Shader {
    const [low, range] = [this.#bounds.min[1], Math.max(sizeOf(this.#bounds)[1], this.nav.agent.height)];
    const [dark, light] = [mix(colour, BACKGROUND, 0.25), mix(colour, TEXT, 0.4)];
    return (_x, _y, height) => mix(dark, light, Math.min(1, Math.max(0, (height - low) / range)));
  }

  #spot(point: ArrayLike<number>): Spot {
    const place = (axis: 0 | 2) => MARGIN + (point[axis]! - this.#bounds.min[axis]) * this.#pixelsPerMetre;
    return [place(0), place(2), point[1]!];
  }

  #forEachPolygon(visit: (tile: DetourTile, polygon: number) => void): void {
    for (const tile of this.#tiles) {
      for (let polygon = 0; polygon < tile.groundPolygons; polygon++) visit(tile, polygon);
    }
  }
}

function arrowhead(from: Spot, tip: Spot): (readonly [Spot, Spot])[] {
  const back = Math.atan2(from[1] - tip[1], from[0] - tip[0]);
  return [back - 0.5, back + 0.5].map((angle) => [
    tip,
    [tip[0] + ARROW_PIXELS * Math.cos(angle), tip[1] + ARROW_PIXELS * Math.sin(angle), tip[2]],
  ]);
}
