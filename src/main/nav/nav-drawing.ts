// Draws a nav mesh for debugging: its areas, route groups and links, and the paths of its agents.

import {
  BufferAttribute,
  BufferGeometry,
  Color,
  type ColorRepresentation,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  Vector3,
} from "three/webgpu";
import type { MeshPicture } from "../../shared/nav/nav-contract.ts";
import type { Path } from "../../shared/nav/nav-terms.ts";
import type { Triple } from "../../shared/vectors.ts";
import type { NavMesh } from "./nav-mesh.ts";

const COLORS = {
  open: 0x22e06a,
  closed: 0xff3030,
  wall: 0x06264d,
  seam: 0x0b4f8f,
  agent: 0xffe14d,
  path: 0xff3df2,
};
/** Areas take hues from cyan to violet, which leaves green and red to routes. The step keeps any few apart. */
const HUES = { first: 0.52, range: 0.28, step: 0.618 };
const LIFT = 0.05;
const REFRESH_MS = 200;
const MOST_SEGMENTS = 65_536;
const ARC_SEGMENTS = 12;

/** Adds a drawing of `mesh` to the scene. It follows the routes and agents while it is visible. */
export async function drawNavMesh(mesh: NavMesh): Promise<NavDrawing> {
  mesh.checkUsable();
  const drawing = new NavDrawing(mesh);
  await drawing.refresh();
  return drawing;
}

/** Set `visible` on it, or on one of its parts. */
export class NavDrawing extends Group {
  /** The ground by area, and route groups in green or red. */
  readonly surface = new Group();
  /** The bounds of each route group. */
  readonly groups = new Group();
  readonly links = new Group();
  /** The way that each agent has yet to go. */
  readonly agentPaths = new Group();
  private readonly givenPaths = new Group();
  private readonly traced = new Float32Array(new SharedArrayBuffer(4 * 6 * MOST_SEGMENTS));
  private readonly tracedLines = lines(new Float32Array(6 * MOST_SEGMENTS), COLORS.agent, 0.5);
  private readonly cleanups: (() => void)[];
  private revision = -1;
  private nextRefresh = Number.POSITIVE_INFINITY;

  /** @internal */
  constructor(private readonly mesh: NavMesh) {
    super();
    const { runtime } = mesh.navigation;
    this.name = "Skein nav mesh";
    this.agentPaths.add(this.tracedLines);
    this.showTraced(0);
    runtime.scene.add(this.add(this.surface, this.groups, this.links, this.agentPaths, this.givenPaths));
    mesh.parts.add(this);
    const stop = runtime.on("frame", ({ time }) => {
      this.position.copy(runtime.origin).negate().y += LIFT;
      // A refresh fails only when the worker ends, which is reported once, elsewhere.
      if (this.visible && time >= this.nextRefresh) this.refresh().catch(() => {});
    });
    this.cleanups = [stop, () => mesh.parts.delete(this)];
  }

  /** Draws these paths, in place of the last that were given. */
  showPaths(paths: readonly Pick<Path, "points">[]): void {
    replaceParts(this.givenPaths, [
      lines(
        paths.flatMap(({ points }) => segmentsThrough(points)),
        COLORS.path,
      ),
    ]);
  }

  override dispose(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    for (const part of this.children) replaceParts(part as Group, []);
    this.removeFromParent();
  }

  /** @internal */
  async refresh(): Promise<void> {
    const { mesh } = this;
    const { line } = mesh.navigation;
    const isCurrent = this.revision === mesh.revision;
    this.nextRefresh = Number.POSITIVE_INFINITY;
    this.revision = mesh.revision;
    const [picture, floats] = await Promise.all([
      isCurrent ? undefined : line.call("picture", mesh.number),
      this.agentPaths.visible ? line.call("tracePaths", mesh.number, this.traced) : 0,
    ]);
    if (this.cleanups.length === 0) return;
    if (picture) this.showPicture(picture);
    this.showTraced(floats);
    this.nextRefresh = performance.now() + REFRESH_MS;
  }

  private showPicture({ areas, open, closed, walls, seams, linksOpen }: MeshPicture): void {
    const { groups, links } = this.mesh.summary;
    const hueOf = (area: number) =>
      new Color().setHSL(HUES.first + HUES.range * ((HUES.step * area) % 1), 0.9, 0.45);
    replaceParts(this.surface, [
      ...areas.map((triangles, area) => fill(triangles, hueOf(area), 0.45)),
      fill(open, COLORS.open, 0.7),
      fill(closed, COLORS.closed, 0.7),
      lines(seams, COLORS.seam, 0.4),
      lines(walls, COLORS.wall),
    ]);
    const boxes = groups.map(({ bounds }) => (bounds ? boxEdges(bounds.min, bounds.max) : []));
    replaceParts(
      this.groups,
      openAndClosed(
        boxes,
        groups.map(({ name }) => this.mesh.isRouteEnabled(name)),
      ),
    );
    replaceParts(
      this.links,
      openAndClosed(
        links.map(({ start, end }) => arc(start, end)),
        linksOpen,
      ),
    );
  }

  private showTraced(floats: number): void {
    const { geometry } = this.tracedLines;
    const positions = geometry.getAttribute("position") as BufferAttribute;
    this.tracedLines.visible = floats > 0;
    if (floats === 0) return;
    geometry.setDrawRange(0, floats / 3);
    positions.array.set(this.traced.subarray(0, floats));
    positions.clearUpdateRanges();
    positions.addUpdateRange(0, floats);
    positions.needsUpdate = true;
  }
}

type Part = Mesh<BufferGeometry, MeshBasicMaterial> | LineSegments<BufferGeometry, LineBasicMaterial>;

const OVERLAY = { transparent: true, depthWrite: false, fog: false, toneMapped: false };

function geometryOf(floats: Float32Array | number[]): BufferGeometry {
  return new BufferGeometry().setAttribute("position", new BufferAttribute(Float32Array.from(floats), 3));
}

function fill(triangles: Float32Array, color: ColorRepresentation, opacity: number): Part {
  return new Mesh(geometryOf(triangles), new MeshBasicMaterial({ ...OVERLAY, color, opacity }));
}

function lines(ends: Float32Array | number[], color: ColorRepresentation, opacity = 1): Part {
  const part = new LineSegments(geometryOf(ends), new LineBasicMaterial({ ...OVERLAY, color, opacity }));
  return Object.assign(part, { renderOrder: 1, frustumCulled: false });
}

function openAndClosed(shapes: number[][], areOpen: boolean[]): Part[] {
  const those = (isOpen: boolean) => shapes.filter((_, index) => areOpen[index] === isOpen).flat();
  return [lines(those(true), COLORS.open), lines(those(false), COLORS.closed)];
}

function replaceParts(group: Group, parts: Part[]): void {
  for (const { geometry, material } of group.children as Part[]) {
    geometry.dispose();
    material.dispose();
  }
  group.clear();
  for (const part of parts) if (part.geometry.getAttribute("position").count > 0) group.add(part);
}

function segmentsThrough(points: readonly Readonly<Triple>[]): number[] {
  return points.slice(1).flatMap((point, index) => [...points[index]!, ...point]);
}

function arc(start: Triple, end: Triple): number[] {
  const [from, to] = [new Vector3(...start), new Vector3(...end)];
  const points = Array.from({ length: ARC_SEGMENTS + 1 }, (_, step) => {
    const share = step / ARC_SEGMENTS;
    const point = from.clone().lerp(to, share);
    return point.setY(point.y + from.distanceTo(to) * share * (1 - share)).toArray();
  });
  return segmentsThrough(points);
}

/** A corner's three bits choose its side on each axis, and an edge joins two that differ in one. */
function boxEdges(min: Triple, max: Triple): number[] {
  const corner = (bits: number) => min.map((least, axis) => (bits & (1 << axis) ? max[axis]! : least));
  return [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
    [1, 2, 4].flatMap((axis) => (bits & axis ? [] : [...corner(bits), ...corner(bits | axis)])),
  );
}
