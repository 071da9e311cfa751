import { Group, type Object3D, Vector2 } from "three/webgpu";

/** Of the standard mapping. A controller with only a touchpad has it first. */
const STICK_AXIS = 2;

/** One controller, or one tracked hand. Both objects are children of the rig, and visible only while tracked. */
export class XrHand {
  /** Where it is held. Add what it carries. */
  readonly grip: Object3D = Object.assign(new Group(), { visible: false });
  /** It points along -Z. */
  readonly ray: Object3D = Object.assign(new Group(), { visible: false });
  /** x is right and y is forwards, each from -1 to 1. */
  readonly stick = new Vector2();
  /** @internal */
  source: XRInputSource | undefined;

  /** @internal */
  constructor(readonly side: "left" | "right") {}

  /** @internal */
  update(frame: XRFrame, space: XRReferenceSpace): void {
    const { source } = this;
    place(this.ray, source && frame.getPose(source.targetRaySpace, space));
    place(this.grip, source?.gripSpace && frame.getPose(source.gripSpace, space));
    const axes = source?.gamepad?.axes;
    const first = axes !== undefined && axes.length > STICK_AXIS ? STICK_AXIS : 0;
    this.stick.set(axes?.[first] ?? 0, -(axes?.[first + 1] ?? 0));
  }

  /** @internal */
  release(): void {
    this.source = undefined;
    this.grip.visible = this.ray.visible = false;
    this.stick.set(0, 0);
  }
}

function place(object: Object3D, pose: XRPose | null | undefined): void {
  object.visible = Boolean(pose);
  if (!pose) return;
  const { position, orientation } = pose.transform;
  object.position.copy(position);
  object.quaternion.copy(orientation);
}
