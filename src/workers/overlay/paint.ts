import {
  type LoadLevel,
  loadOf,
  MARKERS,
  type OverlayView,
  type OverlayZone,
} from "../../shared/overlay-contract.ts";
import type { Cluster } from "./core/clusters.ts";
import { project } from "./core/projection.ts";

export interface ShownZone extends OverlayZone {
  count: number;
  clusters: Cluster[];
}

type Pen = OffscreenCanvasRenderingContext2D;

const LEVEL_COLORS: Record<LoadLevel, string> = { green: "#46e08c", amber: "#ffb833", red: "#ff5a52" };
const OUTLINE_COLORS = ["#6cc4ff", "#ff8ad8", "#ffe27a", "#a99bff", "#7df0d4", "#ffa877"];
const INK = "#e8f4ff";
const PANEL = "#07111ed9";
const FONT = "system-ui, sans-serif";
const BAR = { width: 250, height: 46, margin: 16, gap: 6, padding: 12 };

const world = { x: 0, y: 0, z: 0 };
const point = { x: 0, y: 0 };

export function paint(pen: Pen, view: OverlayView, zones: readonly ShownZone[]): void {
  const [width = 0, height = 0, pixelRatio = 1] = view.screen;
  const { canvas } = pen;
  const [pixelsWide, pixelsHigh] = [Math.round(width * pixelRatio), Math.round(height * pixelRatio)];
  if (canvas.width !== pixelsWide || canvas.height !== pixelsHigh) {
    canvas.width = pixelsWide;
    canvas.height = pixelsHigh;
  }
  pen.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.textBaseline = "middle";

  for (const [index, zone] of zones.entries()) {
    paintOutlines(pen, view, zone, OUTLINE_COLORS[index % OUTLINE_COLORS.length]!);
    paintClusters(pen, view, zone);
  }
  paintMarker(pen, view);
  for (const [index, zone] of zones.entries()) {
    paintLoadBar(pen, zone, width - BAR.width - BAR.margin, BAR.margin + index * (BAR.height + BAR.gap));
  }
}

function paintOutlines(pen: Pen, view: OverlayView, { outlines }: ShownZone, color: string): void {
  pen.beginPath();
  for (const outline of outlines) {
    let isPenDown = false;
    for (const corner of [...outline, ...outline.slice(0, 1)]) {
      const isVisible = project(view, corner, point);
      if (isVisible && isPenDown) pen.lineTo(point.x, point.y);
      else if (isVisible) pen.moveTo(point.x, point.y);
      isPenDown = isVisible;
    }
  }
  pen.lineWidth = 2;
  pen.strokeStyle = color;
  pen.stroke();
}

function paintClusters(pen: Pen, view: OverlayView, zone: ShownZone): void {
  const color = LEVEL_COLORS[loadOf(zone.count, zone.capacity).level];
  pen.font = `600 10px ${FONT}`;
  pen.textAlign = "center";
  pen.lineWidth = 1.25;
  pen.strokeStyle = color;
  for (const cluster of zone.clusters) {
    cluster.getCentre(view, world);
    if (!project(view, world, point)) continue;
    const { count } = cluster;
    pen.beginPath();
    pen.arc(point.x, point.y, count === 1 ? 2.5 : Math.min(12, 7 + 2 * Math.log10(count)), 0, 2 * Math.PI);
    pen.fillStyle = count === 1 ? color : "#07111eb3";
    pen.fill();
    if (count === 1) continue;
    pen.stroke();
    pen.fillStyle = color;
    pen.fillText(count < 1000 ? `${count}` : `${Math.round(count / 1000)}k`, point.x, point.y + 0.5);
  }
}

function paintMarker(pen: Pen, view: OverlayView): void {
  const [x = 0, y = 0, z = 0, kind] = view.marker;
  if (!project(view, { x, y, z }, point)) return;
  pen.save();
  pen.translate(point.x, point.y);
  pen.beginPath();
  if (kind === MARKERS.followed) {
    pen.arc(0, 0, 18, 0, 2 * Math.PI);
    for (let arm = 0; arm < 4; arm++) {
      pen.rotate(Math.PI / 2);
      pen.moveTo(11, 0);
      pen.lineTo(27, 0);
    }
  } else {
    pen.rotate(Math.PI / 4);
    pen.rect(-6, -6, 12, 12);
  }
  pen.lineWidth = 2;
  pen.strokeStyle = INK;
  pen.stroke();
  pen.restore();
}

function paintLoadBar(pen: Pen, { name, count, capacity }: ShownZone, left: number, top: number): void {
  const { percent, level } = loadOf(count, capacity);
  const inner = BAR.width - 2 * BAR.padding;
  const fill = (color: string, x: number, y: number, width: number, height: number) => {
    pen.beginPath();
    pen.roundRect(left + x, top + y, width, height, Math.min(8, height / 2));
    pen.fillStyle = color;
    pen.fill();
  };
  fill(PANEL, 0, 0, BAR.width, BAR.height);
  fill("#ffffff26", BAR.padding, 30, inner, 6);
  fill(LEVEL_COLORS[level], BAR.padding, 30, inner * Math.min(1, count / capacity), 6);

  const figures = `${level === "red" ? "⚠ " : ""}${count.toLocaleString("en")} / ${capacity.toLocaleString("en")} · ${percent}%`;
  pen.font = `600 12px ${FONT}`;
  pen.textAlign = "right";
  pen.fillText(figures, left + BAR.width - BAR.padding, top + 17);
  pen.textAlign = "left";
  pen.fillStyle = INK;
  pen.fillText(
    shortened(pen, name, inner - pen.measureText(figures).width - 8),
    left + BAR.padding,
    top + 17,
  );
}

function shortened(pen: Pen, text: string, width: number): string {
  let shown = text;
  for (let length = text.length - 1; length > 0 && pen.measureText(shown).width > width; length--) {
    shown = `${text.slice(0, length)}…`;
  }
  return shown;
}
