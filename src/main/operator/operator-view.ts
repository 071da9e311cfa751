import { type Camera, Vector3 } from "three/webgpu";
import { checkRange, SkeinError } from "../../shared/errors.ts";
import { MARKERS } from "../../shared/overlay-contract.ts";
import type { Zone } from "../net/zone.ts";
import { Pose } from "../poses/pose.ts";
import type { Runtime } from "../runtime.ts";
import type { Frame } from "../runtime-types.ts";
import { CameraRig, MIN_ZOOM, STANDARD_MAX_ZOOM } from "./camera-rig.ts";
import { bindInput } from "./input.ts";
import { type EntityReference, Inspector } from "./inspector.ts";
import { startLoadAlarm } from "./load-alarm.ts";
import { type OutlinedZone, Overlay } from "./overlay.ts";

/** For `createOperatorView`. */
export interface OperatorOptions {
  zones: readonly (Zone | OutlinedZone)[];
  /** The tallest view, in metres. Default 60. */
  maxZoom?: number;
  /** Default true: a chime every 30 seconds while a zone's load is red. */
  sound?: boolean;
  /** Starts the overlay worker, where a bundler does not find Skein's own. */
  worker?: () => Worker;
}

/** The scene's origin follows a pivot that strays this many metres, so that lighting stays precise. */
const ORIGIN_LEASH = 4000;

/** Takes over the runtime's camera, and adds the overlay and the inspector, until it is disposed. */
export async function createOperatorView(runtime: Runtime, options: OperatorOptions): Promise<OperatorView> {
  const { maxZoom = STANDARD_MAX_ZOOM, sound = true } = options;
  const zones = (options.zones ?? []).map((zone) => ("zone" in zone ? zone : { zone, outlines: [] }));
  let overlay: Overlay | undefined;
  try {
    if (zones.length === 0) {
      throw new SkeinError("bad-argument", "The operator view was given no zone.", "Pass { zones: [zone] }.");
    }
    const rig = new CameraRig(checkRange("maxZoom", maxZoom, MIN_ZOOM, 100_000));
    overlay = await Overlay.start(runtime, zones, options.worker);
    return new OperatorView(
      runtime,
      zones.map(({ zone }) => zone),
      rig,
      overlay,
      sound,
    );
  } catch (error) {
    overlay?.dispose();
    if (error instanceof SkeinError) runtime.report(error);
    throw error;
  }
}

/** A camera that looks down on zones, with their overlay and inspector. */
export class OperatorView {
  private readonly inspector: Inspector;
  private readonly pose = new Pose();
  private readonly stop = new AbortController();
  private readonly cleanups: (() => void)[];
  private readonly formerCamera: Camera;
  private readonly formerOrigin: Vector3;
  private target: EntityReference | null = null;

  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    private readonly zones: readonly Zone[],
    private readonly rig: CameraRig,
    private readonly overlay: Overlay,
    sound: boolean,
  ) {
    this.cleanups = [runtime.adopt(this), runtime.on("frame", (frame) => this.update(frame))];
    if (sound) this.cleanups.push(startLoadAlarm(zones));
    this.formerCamera = runtime.camera;
    this.formerOrigin = new Vector3().copy(runtime.origin);
    this.inspector = new Inspector(overlay.container, (entity) => this.follow(entity));
    rig.pivot.copy(runtime.origin);
    rig.placeCamera(runtime.origin, runtime.size);
    runtime.camera = rig.camera;
    this.listen();
  }

  /** What the camera looks at, in world coordinates. Set it to move the view. */
  get pivot(): Vector3 {
    return this.rig.pivot;
  }

  /** The view's height in metres. */
  get zoom(): number {
    return this.rig.zoom;
  }

  set zoom(metres: number) {
    this.rig.zoom = checkRange("zoom", metres, 0.01, 100_000);
  }

  /** The view's turn about Y, in whole turns from 0 to 1. */
  get twist(): number {
    return this.rig.twist;
  }

  get showOverlay(): boolean {
    return this.overlay.visible;
  }

  set showOverlay(show: boolean) {
    this.overlay.visible = show;
  }

  /** Null in survey mode. */
  get followed(): Readonly<EntityReference> | null {
    return this.target;
  }

  /** What the inspector shows. */
  get selected(): Readonly<EntityReference> | null {
    return this.inspector.selected;
  }

  /** Null returns to survey mode. */
  follow(entity: EntityReference | null): void {
    this.target = entity;
    this.rig.targetTwist = entity === null ? Math.round(4 * this.rig.twist) / 4 : this.rig.twist;
  }

  select(entity: EntityReference | null): void {
    this.inspector.select(entity);
  }

  /** Gives the runtime its former camera back. */
  dispose(): void {
    if (this.stop.signal.aborted) return;
    this.stop.abort();
    for (const cleanup of this.cleanups) cleanup();
    this.inspector.select(null);
    this.overlay.dispose();
    if (!this.formerOrigin.equals(this.runtime.origin)) this.runtime.setOrigin(this.formerOrigin);
    this.runtime.camera = this.formerCamera;
  }

  private update(frame: Frame): void {
    const { rig, runtime, pose } = this;
    if (this.target !== null && this.target.zone.pose(this.target.id, pose) === null) this.follow(null);
    if (this.target === null) rig.survey(frame);
    else rig.follow(pose.position, frame);

    if (rig.pivot.distanceToSquared(runtime.origin) > ORIGIN_LEASH ** 2)
      runtime.setOrigin(rig.pivot.clone().round());
    rig.placeCamera(runtime.origin, runtime.size);
    if (runtime.camera !== rig.camera) runtime.camera = rig.camera;
    if (this.target === null) this.overlay.update(rig.pivot, MARKERS.operator);
    else this.overlay.update(pose.position, MARKERS.followed);
  }

  private listen(): void {
    const { rig, runtime, stop } = this;
    // An answer, or a failure, that comes after `dispose` is of no interest.
    const settle = <Value>(answer: Promise<Value>, use: (value: Value) => void) =>
      answer.then(
        (value) => stop.signal.aborted || use(value),
        (error) => stop.signal.aborted || reportError(error),
      );

    bindInput(
      runtime.canvas,
      {
        turn: (quarters) => this.target === null && rig.turn(quarters),
        zoom: (direction) => rig.stepZoom(direction),
        pan: (right, forward) => Object.assign(rig.pan, { right, forward }),
        drag: (right, down) =>
          this.target === null && rig.drag(right / runtime.size.height, down / runtime.size.height),
        click: (x, y) =>
          settle(runtime.pick(x, y), (picked) => {
            const zone = this.zones.find((candidate) => candidate === picked?.source);
            this.select(picked && zone ? { zone, id: picked.id } : null);
          }),
        inspect: () => settle(this.overlay.nearest(rig.pivot), (entity) => this.select(entity)),
        follow: () => settle(this.overlay.nearest(rig.pivot), (entity) => this.follow(entity)),
        survey: () => (this.target === null ? this.select(null) : this.follow(null)),
        switchProjection() {
          rig.isPerspective = !rig.isPerspective;
        },
      },
      stop.signal,
    );
  }
}
