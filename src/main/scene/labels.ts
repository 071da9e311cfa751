import { Vector2, Vector3 } from "three/webgpu";
import { checkRange } from "../../shared/errors.ts";
import { asVec3, type VectorLike } from "../../shared/vectors.ts";
import { element } from "../dom.ts";
import type { FrozenView } from "../frozen-view.ts";
import type { Runtime } from "../runtime.ts";
import { type LabelTarget, type Locate, locatorFor } from "./label-targets.ts";
import { SceneFeature } from "./scene-feature.ts";

/** For `labels.add`. */
export interface LabelOptions {
  /** From the target, in metres along the world's axes. */
  offset?: VectorLike;
  /** It is hidden further than this many metres from the camera. */
  maxDistance?: number;
  /** For your own CSS. The element has the class `skein-label` too. */
  className?: string;
}

// Labels inherit their look from here, so any rule of the page's overrides it.
const OVERLAY_STYLE = `position:absolute;left:0;top:0;overflow:hidden;contain:strict;pointer-events:none;
  font:600 13px system-ui,sans-serif;color:#fff;text-shadow:0 1px 3px #000;white-space:pre;text-align:center`;
const LABEL_STYLE = "position:absolute;left:0;top:0;translate:-50% -100%;will-change:transform;display:none";
/** A label whose point is this many pixels off the canvas may still reach into it. */
const MARGIN = 200;
/** Nothing announces that the canvas has moved on the page, and asking costs a layout. */
const ALIGN_EVERY_MS = 250;
const scratch = { world: new Vector3(), screen: new Vector2() };

/** Elements over the canvas that follow things in the world, in step with the picture. */
export function createLabels(runtime: Runtime): Labels {
  return new Labels(runtime);
}

/** A layer of labels over the canvas. */
export class Labels extends SceneFeature {
  /** Holds the labels, and lies over the canvas. */
  readonly element = element("div", OVERLAY_STYLE);
  private readonly labels: Label[] = [];
  private readonly corner = new Vector2();
  private nextAlign = 0;

  /** @internal */
  constructor(runtime: Runtime) {
    super(runtime);
    this.live(
      runtime.on("view", () => this.update()),
      runtime.on("resize", () => {
        this.nextAlign = 0;
      }),
      () => this.element.remove(),
    );
  }

  /** A string is shown as text, never read as HTML. The label's bottom middle lies on the target. */
  add(target: LabelTarget, content: string | Node, options: LabelOptions = {}): Label {
    const label = new Label(locatorFor(target, this.runtime), content, options, this.labels);
    this.labels.push(label);
    this.element.append(label.element);
    return label;
  }

  private update(): void {
    const { labels } = this;
    const { frame, frozenView } = this.runtime;
    if (labels.length > 0 && frame.time >= this.nextAlign) {
      this.nextAlign = frame.time + ALIGN_EVERY_MS;
      this.align();
    }
    for (let i = 0; i < labels.length; i++) labels[i]!.place(frozenView);
  }

  private align(): void {
    const { canvas } = this.runtime;
    const { element: overlay, corner } = this;
    const { style } = overlay;
    if (overlay.parentNode !== canvas.parentNode) canvas.after(overlay);
    const { position, zIndex } = getComputedStyle(canvas);
    Object.assign(style, { position: position === "fixed" ? "fixed" : "absolute", zIndex });
    const wanted = canvas.getBoundingClientRect();
    const found = overlay.getBoundingClientRect();
    // An ancestor's CSS transform scales both rectangles, but not the overlay's own offsets.
    const scale = wanted.width / canvas.offsetWidth || 1;
    corner.x += (wanted.left - found.left) / scale + canvas.clientLeft;
    corner.y += (wanted.top - found.top) / scale + canvas.clientTop;
    style.left = `${corner.x}px`;
    style.top = `${corner.y}px`;
    style.width = `${canvas.clientWidth}px`;
    style.height = `${canvas.clientHeight}px`;
  }
}

/** One element that follows its target. */
export class Label {
  readonly element: HTMLElement;
  /** From the target, in metres along the world's axes. */
  readonly offset = new Vector3();
  /** False hides it. True shows it whenever its target is in view. */
  visible = true;
  private readonly maxDistance: number;
  private isShown = false;
  /** In device pixels. */
  private x = 0;
  private y = 0;

  /** @internal */
  constructor(
    private readonly locate: Locate,
    content: string | Node,
    { offset, maxDistance = Number.POSITIVE_INFINITY, className = "" }: LabelOptions,
    private readonly siblings: Label[],
  ) {
    this.maxDistance = checkRange("maxDistance", maxDistance, 0, Number.POSITIVE_INFINITY);
    this.element = element("div", LABEL_STYLE, content);
    this.element.className = `skein-label ${className}`.trim();
    if (offset !== undefined) this.offset.copy(asVec3(offset));
  }

  get text(): string {
    return this.element.textContent ?? "";
  }

  set text(text: string) {
    if (text !== this.text) this.element.textContent = text;
  }

  dispose(): void {
    const index = this.siblings.indexOf(this);
    if (index !== -1) this.siblings.splice(index, 1);
    this.element.remove();
  }

  /** @internal It touches the element only when something has changed. */
  place(view: FrozenView): void {
    const { style } = this.element;
    const point = this.pointIn(view);
    const wasShown = this.isShown;
    this.isShown = point !== null;
    if (this.isShown !== wasShown) style.display = this.isShown ? "" : "none";
    if (point === null) return;
    // Whole device pixels keep text sharp.
    const x = Math.round(point.x * devicePixelRatio);
    const y = Math.round(point.y * devicePixelRatio);
    if (wasShown && x === this.x && y === this.y) return;
    this.x = x;
    this.y = y;
    style.transform = `translate(${x / devicePixelRatio}px,${y / devicePixelRatio}px)`;
  }

  private pointIn(view: FrozenView): Vector2 | null {
    const { world, screen } = scratch;
    // It is located even while hidden, since an entity's place on screen depends on its past.
    if (!this.locate(world) || !this.visible || view.toScreen(world.add(this.offset), screen) === null)
      return null;
    if (world.sub(view.origin).distanceTo(view.position) > this.maxDistance) return null;
    const { x, y } = screen;
    return x > -MARGIN && y > -MARGIN && x < view.width + MARGIN && y < view.height + MARGIN ? screen : null;
  }
}
