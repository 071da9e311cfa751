import {
  BufferAttribute,
  BufferGeometry,
  Group,
  Line,
  LineBasicNodeMaterial,
  Mesh,
  MeshBasicNodeMaterial,
  RingGeometry,
  Vector3,
} from "three/webgpu";
import type { XrHand } from "./hand.ts";

/** The ground's height at a place in the world, or null where nobody may stand. */
export type Ground = (x: number, z: number) => number | null;

interface LocomotionRules {
  /** Undefined turns teleporting off. */
  ground: Ground | undefined;
  origin: Readonly<Vector3>;
  /** -1 is to the left, and 1 to the right. */
  turn(direction: number): void;
  /** In world coordinates. */
  teleport(destination: Vector3): void;
}

/** A stick acts once past the first, and must come back within the second before it acts again. */
const [PUSHED, RELEASED] = [0.7, 0.3];
const THROW_SPEED = 12;
const GRAVITY = 9.8;
const ARC_STEPS = 48;
const STEP_SECONDS = 0.07;
const [OPEN, BARRED] = [0x7fe8ff, 0xff5a4a];

const point = new Vector3();
const velocity = new Vector3();

/** A stick pushed sideways turns; one pushed forwards aims an arc, and jumps to its end when let go. */
export class Locomotion {
  /** In the scene's coordinates. */
  readonly marks = Object.assign(new Group(), { visible: false });
  private readonly points = new BufferAttribute(new Float32Array(3 * (ARC_STEPS + 1)), 3);
  private readonly arc = new Line(
    new BufferGeometry().setAttribute("position", this.points),
    new LineBasicNodeMaterial({ fog: false }),
  );
  private readonly ring = new Mesh(
    new RingGeometry(0.25, 0.35, 32).rotateX(-Math.PI / 2).translate(0, 0.02, 0),
    new MeshBasicNodeMaterial({ color: OPEN, fog: false }),
  );
  /** The hand whose stick is pushed. The other's is ignored meanwhile. */
  private busy: XrHand | undefined;

  constructor(private readonly rules: LocomotionRules) {
    this.arc.frustumCulled = false;
    this.marks.add(this.arc, this.ring);
  }

  /** Once a frame for each hand. */
  update(hand: XrHand): void {
    const { rules, marks, ring } = this;
    const { stick, ray } = hand;
    if (this.busy === undefined && stick.length() > PUSHED) {
      this.busy = hand;
      if (Math.abs(stick.x) > Math.abs(stick.y)) rules.turn(Math.sign(stick.x));
      else marks.visible = stick.y > 0 && rules.ground !== undefined;
    }
    if (this.busy !== hand) return;
    if (stick.length() >= RELEASED && ray.visible) {
      if (marks.visible) this.aim(hand, rules.ground!);
      return;
    }
    // A controller that is lost while aiming has not asked to go.
    const isAsked = marks.visible && ring.visible && ray.visible;
    marks.visible = false;
    if (stick.length() < RELEASED) this.busy = undefined;
    if (isAsked) rules.teleport(ring.position.clone().add(rules.origin));
  }

  cancel(): void {
    this.marks.visible = false;
    this.busy = undefined;
  }

  dispose(): void {
    for (const { geometry, material } of [this.arc, this.ring]) {
      geometry.dispose();
      material.dispose();
    }
  }

  private aim({ ray }: XrHand, ground: Ground): void {
    const { points, ring, arc } = this;
    const { origin } = this.rules;
    ray.getWorldPosition(point);
    ray.getWorldDirection(velocity).multiplyScalar(-THROW_SPEED * STEP_SECONDS);
    ring.visible = false;
    let steps = 0;
    for (; steps < ARC_STEPS && !ring.visible; steps++) {
      points.setXYZ(steps, point.x, point.y, point.z);
      velocity.y -= GRAVITY * STEP_SECONDS ** 2;
      point.add(velocity);
      const height = ground(point.x + origin.x, point.z + origin.z) ?? Number.NaN;
      const depth = height - origin.y - point.y;
      // Any deeper, it has come in from the side.
      if (!(depth >= 0 && depth <= -velocity.y)) continue;
      const landing = ring.position.copy(point).addScaledVector(velocity, depth / velocity.y);
      if (ground(landing.x + origin.x, landing.z + origin.z) === null)
        landing.copy(point).setY(height - origin.y);
      point.copy(landing);
      ring.visible = true;
    }
    points.setXYZ(steps, point.x, point.y, point.z);
    points.needsUpdate = true;
    arc.geometry.setDrawRange(0, steps + 1);
    arc.material.color.setHex(ring.visible ? OPEN : BARRED);
  }
}
