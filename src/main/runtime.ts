import {
  type Camera,
  type Plane,
  Ray,
  type Scene,
  Vector2,
  Vector3,
  type WebGPURenderer,
} from "three/webgpu";
import { SkeinError } from "../shared/errors.ts";
import { Span } from "../shared/trace/tracer.ts";
import { asVec3, type VectorLike } from "../shared/vectors.ts";
import { defaultCamera, defaultScene, lightIfUnlit } from "./default-stage.ts";
import { Emitter } from "./emitter.ts";
import { FrameMeter, type RuntimeStats } from "./frame-meter.ts";
import { FrozenView, type View } from "./frozen-view.ts";
import { type Backend, backendOf } from "./gpu/create-renderer.ts";
import { Viewport, type ViewportSize } from "./gpu/viewport.ts";
import type { MotionRule } from "./poses/motion.ts";
import { Picker } from "./poses/picker.ts";
import { PoseLayer } from "./poses/pose-layer.ts";
import { probe } from "./probe.ts";
import { QUALITIES, type Quality } from "./quality.ts";
import type { Headset, PickedEntity, PoseSource, RuntimeEvents, RuntimeParts } from "./runtime-types.ts";

const LONGEST_DELTA = 0.25;
const STALE_FRAME_MS = 100;
const FRAME = new Span("frame");
const LISTENERS = new Span("listeners");
const DRAIN = new Span("drain");
const RENDER = new Span("render");

const listed = new Vector3();

/** Draws a three.js scene together with the entities that workers produce. Made by `createRuntime`. */
export class Runtime extends Emitter<RuntimeEvents> {
  readonly scene: Scene;
  /** The world position of the scene's (0, 0, 0). Change it with `setOrigin`. */
  readonly origin: Readonly<Vector3> = new Vector3();
  /** Draws one frame. Replace it to add post-processing. */
  render = (): void => {
    this.renderer.render(this.scene, this.camera);
  };

  /** @internal */
  readonly meter = new FrameMeter();
  /** @internal */
  readonly parts: RuntimeParts;
  /** @internal */
  headset: Headset | undefined;
  private readonly viewport: Viewport;
  /** @internal */
  readonly frame = { time: 0, delta: 0, lastMainThreadMs: 0 };
  /** @internal */
  readonly viewpoint = new Vector3();
  private readonly frozen = new FrozenView();
  private readonly features = new Set<{ dispose(): void }>();
  private readonly layerOwners = new WeakMap<PoseLayer, PoseSource>();
  private readonly reported = new Map<unknown, string>();
  /** @internal */
  layers: readonly PoseLayer[] = [];
  private activeCamera: Camera;
  private picker: Picker | undefined;
  private hasUpdated = false;
  private isRunning = false;
  private isDisposed = false;

  /** @internal */
  constructor(parts: RuntimeParts) {
    super();
    this.parts = parts;
    this.scene = parts.scene ?? defaultScene();
    this.activeCamera = parts.camera ?? defaultCamera();
    this.viewport = new Viewport(this.canvas, parts.maxPixelRatio);
    this.resize();
    parts.gpu.listener = {
      onLost: (error) => this.report(error, parts.gpu),
      onRestored: (renderer) => this.moveTo(renderer),
    };
    probe?.watchRuntime(this);
  }

  get renderer(): WebGPURenderer {
    return this.parts.gpu.renderer;
  }

  get backend(): Backend {
    return backendOf(this.renderer);
  }

  get canvas(): HTMLCanvasElement {
    return this.parts.gpu.canvas;
  }

  get size(): ViewportSize {
    return this.viewport;
  }

  /** What is being drawn now, to hold the frame budget. */
  get quality(): Quality {
    return (this.headset ?? this.parts).governor?.quality ?? QUALITIES[0]!;
  }

  get camera(): Camera {
    return this.activeCamera;
  }

  set camera(camera: Camera) {
    this.activeCamera = camera;
    if (this.parts.gpu.isOwned) this.viewport.fitCamera(camera);
  }

  /** The camera as the picture on screen was drawn. Before the first frame, as it is now. */
  get view(): View {
    return this.frozenView;
  }

  /** @internal */
  get frozenView(): FrozenView {
    if (!this.hasUpdated) this.frozen.freeze(this.camera, this.size, this.origin);
    return this.frozen;
  }

  /** Draws on every animation frame. A scene of the runtime's own that has no light gets a sun and a sky. */
  start(): void {
    this.checkUsable();
    if (this.parts.scene === undefined) lightIfUnlit(this.scene);
    this.isRunning = true;
    // A renderer that replaces a lost one is started then. A headset's loop is three.js's, and must stay.
    if (!this.parts.gpu.isLost && !this.renderer.xr.isPresenting)
      void this.renderer.setAnimationLoop(this.drawFrame);
  }

  stop(): void {
    if (this.isRunning && !this.renderer.xr.isPresenting) void this.renderer.setAnimationLoop(null);
    this.isRunning = false;
  }

  /** Instead of `start`, for a loop of your own: call it once a frame, then render. */
  update(time: number = performance.now()): void {
    if (this.parts.gpu.isLost || this.isDisposed) return;
    const start = performance.now();
    this.advance(time);
    this.meterFrame(start);
  }

  private advance(time: number): void {
    const { frame, layers } = this;
    frame.delta = frame.time === 0 ? 0 : Math.max(0, Math.min(LONGEST_DELTA, (time - frame.time) / 1000));
    frame.time = time;
    const { resolution } = this.quality;
    (this.headset ?? this.parts).governor?.record(frame);
    if (this.viewport.isStale || this.quality.resolution !== resolution) this.resize();
    // So that listeners read poses of this frame.
    for (let i = 0; i < layers.length; i++) layers[i]!.frame.setTime(frame);
    this.headset?.update();
    LISTENERS.begin();
    this.emit("frame", frame);
    LISTENERS.end();

    this.frozen.freeze(this.camera, this.size, this.origin);
    this.hasUpdated = true;
    this.viewpoint.addVectors(this.frozen.position, this.origin);
    DRAIN.begin();
    for (let i = 0; i < layers.length; i++) layers[i]!.update(this);
    DRAIN.end();
    this.emit("view", this.frozen);
  }

  /**
   * Makes `world` the scene's (0, 0, 0), keeping the camera where it is in the world. Entities are placed
   * exactly at any distance without this; lights, shadows and your own objects need it beyond about 10 km.
   */
  setOrigin(world: VectorLike): void {
    const shift = this.origin.clone();
    shift.sub(this.origin.copy(asVec3(world)));
    if (this.camera.parent === null || this.camera.parent === this.scene) this.camera.position.add(shift);
    this.emit("origin", shift);
  }

  /** The ray through (x, y), in CSS pixels from the canvas's top left. It is in world coordinates. */
  screenPointToRay(x: number, y: number, out: Ray = new Ray()): Ray {
    return this.frozenView.toRay(x, y, out);
  }

  /** Where that ray meets `plane`. Null if it is parallel, or meets it behind the camera. */
  screenPointToPlane(x: number, y: number, plane: Plane, out: Vector3 = new Vector3()): Vector3 | null {
    return this.frozenView.toPlane(x, y, plane, out);
  }

  /** In CSS pixels from the canvas's top left, which may lie outside it. Null behind the camera. */
  projectWorldToScreen(point: VectorLike, out: Vector2 = new Vector2()): Vector2 | null {
    return this.frozenView.toScreen(asVec3(point, listed), out);
  }

  /** The entity drawn at or within a few pixels of (x, y), in CSS pixels from the canvas's top left. */
  pick(x: number, y: number): Promise<PickedEntity | null> {
    return this.pickThrough(this, x, y);
  }

  /** @internal */
  async pickThrough(
    { camera, size }: { camera: Camera; size: ViewportSize },
    x: number,
    y: number,
  ): Promise<PickedEntity | null> {
    this.checkUsable();
    if (this.parts.gpu.isLost) return null;
    this.picker ??= new Picker();
    const { renderer, layers } = this;
    const hit = await this.picker.pick({ renderer, camera, size, layers }, x, y).catch((error) => {
      // Reading back is cut short when the GPU goes.
      if (this.isDisposed || this.parts.gpu.isLost || renderer !== this.renderer) return null;
      throw error;
    });
    return hit && { id: hit.id, class: hit.kind, source: this.layerOwners.get(hit.layer)! };
  }

  /** Figures for the last two seconds. In a loop of your own, main's time is that of `update`. */
  stats(): RuntimeStats {
    return this.meter.read();
  }

  /** Ends every worker, and frees all that the runtime made. Your own objects are left to you. */
  async dispose(): Promise<void> {
    if (this.isDisposed) return;
    this.stop();
    this.isDisposed = true;
    for (const feature of [...this.features].reverse()) feature.dispose();
    this.picker?.dispose();
    this.viewport.dispose();
    this.parts.notices?.dispose();
    this.removeListeners();
    await this.parts.gpu.dispose();
  }

  /** @internal Disposes `feature` with the runtime. Returns a function that lets go of it. */
  adopt(feature: { dispose(): void }): () => void {
    this.checkUsable();
    this.features.add(feature);
    return () => this.features.delete(feature);
  }

  /** @internal */
  addLayer(rule: MotionRule, owner: PoseSource): PoseLayer {
    const layer = new PoseLayer(this.renderer, rule, (error) => this.report(error));
    this.layers = [...this.layers, layer];
    this.layerOwners.set(layer, owner);
    this.scene.add(layer.group);
    return layer;
  }

  /** @internal */
  removeLayer(layer: PoseLayer): void {
    this.layers = this.layers.filter((other) => other !== layer);
    layer.dispose();
  }

  /** @internal Tells the page and the game, unless it only repeats the last error on `topic`. */
  report(error: SkeinError, topic: unknown = error.code): void {
    if (this.isDisposed || this.reported.get(topic) === error.message) return;
    this.reported.set(topic, error.message);
    this.parts.notices?.show(error, topic);
    probe?.hear(error);
    if (this.hasListeners("error")) this.emit("error", error);
    else console.warn(error);
  }

  /** @internal The trouble on `topic` is over. */
  withdraw(topic: unknown): void {
    this.reported.delete(topic);
    this.parts.notices?.hide(topic);
  }

  /** @internal */
  drawFrameAt(time: number): void {
    if (this.parts.gpu.isLost || this.isDisposed) return;
    const start = performance.now();
    this.advance(time);
    if (this.isDisposed) return;
    RENDER.begin();
    this.render();
    RENDER.end();
    this.meterFrame(start);
  }

  private meterFrame(start: number): void {
    this.frame.lastMainThreadMs = performance.now() - start;
    FRAME.add(start, this.frame.lastMainThreadMs);
    this.meter.record(this.frame);
  }

  private readonly drawFrame = (time: number): void => {
    if (!this.isRunning) return;
    // After a long task, the browser may hand over the time at which the frame was first due.
    const now = performance.now();
    this.drawFrameAt(now - time > STALE_FRAME_MS ? now : time);
  };

  /** @internal */
  resize(): void {
    this.viewport.measure();
    if (this.parts.gpu.isOwned) {
      this.viewport.fitRenderer(this.renderer, this.quality.resolution);
      this.viewport.fitCamera(this.camera);
    }
    this.emit("resize", this.viewport);
  }

  private moveTo(renderer: WebGPURenderer): void {
    this.picker = undefined;
    this.resize();
    for (const layer of this.layers) layer.restore(renderer);
    this.withdraw(this.parts.gpu);
    this.emit("renderer", renderer);
    if (this.isRunning) this.start();
  }

  private checkUsable(): void {
    if (this.isDisposed) throw new SkeinError("disposed", "This runtime was disposed.", "Create a new one.");
  }
}
