import type { Runtime } from "skein3d";
import type { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Object3D, Plane, Ray, Raycaster, Vector2, Vector3 } from "three/webgpu";
import { axis, onKeys } from "../shared/keys.ts";
import { Flick } from "./flick.ts";
import { Grip } from "./grip.ts";
import { TABLE } from "./rules/table.ts";
import type { Table } from "./table.ts";

/** How near a grab must pass to a thing. A finger is blunter than a mouse, and keys blunter still. */
const [MOUSE_RADIUS, FINGER_RADIUS, KEY_RADIUS] = [0.04, 0.2, 0.6];
/** A flick of the wrist crosses the table faster than anyone means to throw. */
const THROW_STRENGTH = 0.7;
/** In metres a second. */
const [KEY_SPEED, KEY_THROW_SPEED] = [4, 9];
const DOWN = new Vector3(0, -1, 0);

export function addGrabbing(runtime: Runtime, table: Table, orbit: OrbitControls): void {
  const grip = new Grip(table, orbit);
  addPointer(runtime, grip, orbit);
  addKeys(runtime, grip, orbit);
}

/** The hand follows the pointer. A press on a thing grabs it, and a press on nothing is left to `orbit`. */
function addPointer(runtime: Runtime, grip: Grip, orbit: OrbitControls): void {
  const { canvas } = runtime;
  const raycaster = new Raycaster();
  let press: { pointerId: number; flick: Flick; isHolding: Promise<boolean> } | undefined;

  function aim({ offsetX, offsetY }: PointerEvent): void {
    const across = new Vector2(offsetX / canvas.clientWidth - 0.5, 0.5 - offsetY / canvas.clientHeight);
    raycaster.setFromCamera(across.multiplyScalar(2), runtime.camera);
    const place = raycaster.ray.intersectPlane(new Plane(DOWN, grip.height), new Vector3());
    if (place) grip.reach(place);
  }

  async function grab({ pointerType }: PointerEvent): Promise<boolean> {
    // The physics answers a moment later, and until then the view must not turn.
    orbit.rotateSpeed = 0;
    const isHolding = await grip.grab(raycaster.ray, pointerType === "touch" ? FINGER_RADIUS : MOUSE_RADIUS);
    if (!isHolding) orbit.rotateSpeed = 1;
    return canvas.classList.toggle("holding", isHolding);
  }

  async function letGo({ type, pointerId, timeStamp }: PointerEvent): Promise<void> {
    if (press?.pointerId !== pointerId) return;
    const { flick, isHolding } = press;
    const velocity = flick.velocity(timeStamp).multiplyScalar(type === "pointerup" ? THROW_STRENGTH : 0);
    if (await isHolding) grip.throw(velocity);
    press = undefined;
    orbit.rotateSpeed = 1;
    canvas.classList.remove("holding");
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (press || event.button !== 0 || !grip.canPlay) return;
    aim(event);
    press = { pointerId: event.pointerId, flick: new Flick(), isHolding: grab(event) };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (press && press.pointerId !== event.pointerId) return;
    aim(event);
    press?.flick.note(event.timeStamp, grip.goal);
  });
  addEventListener("pointerup", letGo);
  addEventListener("pointercancel", letGo);
}

/** Space takes what is under the hand, and then lets it go the way that the hand is moving. */
function addKeys(runtime: Runtime, grip: Grip, orbit: OrbitControls): void {
  const way = new Vector3();
  const readWay = () =>
    way
      .set(axis("KeyA", "KeyD"), 0, axis("KeyW", "KeyS"))
      .applyAxisAngle(Object3D.DEFAULT_UP, orbit.getAzimuthalAngle());
  runtime.on("frame", ({ delta }) => {
    if (readWay().lengthSq() === 0 || !grip.canPlay) return;
    grip.reach(
      way
        .setLength(KEY_SPEED * delta)
        .add(grip.goal)
        .setY(0)
        .clampLength(0, TABLE.radius),
    );
  });

  let isHolding = false;
  onKeys({
    async Space() {
      if (!grip.canPlay) return;
      if (isHolding) grip.throw(readWay().setLength(KEY_THROW_SPEED));
      isHolding = !isHolding && (await grip.grab(new Ray(grip.goal.clone().setY(8), DOWN), KEY_RADIUS));
    },
  });
}
