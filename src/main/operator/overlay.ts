import { Matrix4 } from "three/webgpu";
import { type OverlayApi, OverlayView } from "../../shared/overlay-contract.ts";
import { asVec3, type Vec3, type VectorLike } from "../../shared/vectors.ts";
import { element } from "../dom.ts";
import type { Zone } from "../net/zone.ts";
import type { Runtime } from "../runtime.ts";
import { startWorker, type WorkerHandle } from "../workers/start-worker.ts";
import type { EntityReference } from "./inspector.ts";

/** A zone, and shapes that the overlay draws with it. */
export interface OutlinedZone {
  zone: Zone;
  /** Closed outlines to draw, such as booths, in world coordinates. */
  outlines: readonly (readonly VectorLike[])[];
}

type OverlayWorker = WorkerHandle<OverlayApi<OffscreenCanvas>>;

const createOverlayWorker = () =>
  new Worker(new URL("../../workers/overlay/entry.ts", import.meta.url), { type: "module", name: "overlay" });

/** The page's end of the 2D overlay: a canvas over the scene, which a worker paints. */
export class Overlay {
  /** Covers the scene's canvas, and lets the pointer through. */
  readonly container = element("div", "pointer-events:none;overflow:hidden");
  private readonly view = new OverlayView();
  private readonly viewProjection = new Matrix4();
  private readonly stopCovering: () => void;
  private canvas: HTMLCanvasElement | undefined;
  private shares: (() => void)[] = [];
  private isShown = true;

  static async start(
    runtime: Runtime,
    zones: readonly OutlinedZone[],
    create = createOverlayWorker,
  ): Promise<Overlay> {
    const worker: OverlayWorker = await startWorker({
      name: "overlay",
      create,
      runtime,
      onRestart: () => overlay.open(),
      onCrash: () => overlay.canvas?.remove(),
    });
    const overlay: Overlay = new Overlay(runtime, zones, worker);
    return overlay;
  }

  private constructor(
    private readonly runtime: Runtime,
    private readonly zones: readonly OutlinedZone[],
    private readonly worker: OverlayWorker,
  ) {
    this.open();
    this.stopCovering = runtime.on("resize", () => this.cover());
    runtime.canvas.after(this.container);
    this.cover();
  }

  get visible(): boolean {
    return this.isShown;
  }

  set visible(visible: boolean) {
    this.isShown = visible;
    this.canvas!.style.visibility = visible ? "" : "hidden";
  }

  /** Hands the worker this frame's camera. */
  update(marker: Vec3, markerKind: number): void {
    const { view } = this;
    const { camera, origin, size } = this.runtime;
    const { frame } = this.zones[0]!.zone.layer;
    this.viewProjection.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    view.toggleWriting();
    view.viewProjection.set(this.viewProjection.elements);
    putVector(view.origin, origin);
    putVector(view.marker, marker);
    view.marker[3] = markerKind;
    view.screen[0] = size.width;
    view.screen[1] = size.height;
    view.screen[2] = size.pixelRatio;
    view.screen[3] = this.isShown ? 1 : 0;
    view.time[0] = frame.now.value;
    view.time[1] = frame.horizonStamps;
    view.toggleWriting();
  }

  async nearest({ x, y, z }: Vec3): Promise<EntityReference | null> {
    const found = await this.worker.call("nearest", [{ x, y, z }]);
    if (found === null) return null;
    const { zone } = this.zones[found.zone]!;
    return { zone, id: zone.layer.shownId(found.id) };
  }

  dispose(): void {
    for (const stop of [...this.shares, this.stopCovering]) stop();
    this.worker.dispose();
    this.container.remove();
  }

  /** A canvas can be handed to a worker only once, so each worker gets a new one. */
  private open(): void {
    this.canvas?.remove();
    this.canvas = element("canvas", "position:absolute;inset:0;width:100%;height:100%;background:none");
    this.container.prepend(this.canvas);
    this.visible = this.isShown;
    const surface = this.canvas.transferControlToOffscreen();
    this.worker.tell("open", [surface, this.view.buffer], [surface]);
    for (const stop of this.shares) stop();
    this.shares = this.zones.flatMap((zone, index) => this.share(zone, index));
  }

  private share({ zone, outlines: given }: OutlinedZone, index: number): (() => void)[] {
    const outlines = given.map((outline) => outline.map((point) => asVec3(point)));
    const { worker } = this;
    const describe = () => {
      const { name, capacity, state } = zone.status;
      worker.tell("describeZone", [index, { name, capacity, outlines, isClosed: state === "closed" }]);
    };
    describe();
    for (const buffer of zone.layer.tableBuffers) worker.tell("attach", [index, buffer]);
    return [
      zone.on("status", describe),
      zone.layer.on("buffer", (buffer) => worker.tell("attach", [index, buffer])),
    ];
  }

  private cover(): void {
    const { canvas, size } = this.runtime;
    Object.assign(this.container.style, {
      display: canvas.clientWidth === 0 ? "none" : "",
      position: getComputedStyle(canvas).position === "fixed" ? "fixed" : "absolute",
      left: `${canvas.offsetLeft + canvas.clientLeft}px`,
      top: `${canvas.offsetTop + canvas.clientTop}px`,
      width: `${size.width}px`,
      height: `${size.height}px`,
    });
  }
}

function putVector(numbers: Float64Array, vector: Vec3): void {
  numbers[0] = vector.x;
  numbers[1] = vector.y;
  numbers[2] = vector.z;
}
